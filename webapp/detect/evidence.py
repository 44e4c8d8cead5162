"""What two statements must show before the older can be called outdated.

The judge is asked only about pairs that have evidence here, so its score alone never makes a claim.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment, Rarity, coverage, named_again
from webapp.detect.language.lexicon import Role
from webapp.detect.language.patterns import Change, find_change, run_of
from webapp.detect.language.slots import is_narrower, same_measure, value_slot
from webapp.detect.language.terms import Kind, Term
from webapp.text.tokens import is_latin

# Two rare words, or more common ones, name a thing. An item is seldom reported in more than half its words.
_NAMING_WEIGHT, _SHARE_OF_AN_ITEM, _SHARE_OF_A_DENIAL = 2.0, 0.38, 0.6
_SHORT_ITEM = 5
"""In an item of so few words, each one counts."""
_MOST_TERMS = 24
"""A longer statement has a word of change and a rival number by chance."""


class Basis(Enum):
    RENAME = auto()
    """The old statement uses an identifier that the new one renames."""
    CLOSING = auto()
    """The old statement is an open item, and the new one reports it done in the same rare words."""
    DENIAL = auto()
    """One denies what the other says, in the same rare words, and the new one tells of a change."""
    PATTERN = auto()
    """The words alone show another value, an opposite or an end."""
    SWAP = auto()
    """The same sentence with another value. Only the judge can tell whether both may hold."""
    REWORDING = auto()
    """The new statement tells of a change in other words. Only the judge can tell of what."""


@dataclass(frozen=True)
class Evidence:
    basis: Basis
    pair: Alignment
    change: Change
    is_announced: bool = True
    """The new statement says that something changed, rather than merely differing."""
    may_be_narrower: bool = False


def rename(pair: Alignment, was: Term, now: Term) -> Evidence | None:
    """An account of what once happened may keep the name that things had then."""
    uses = [term for term in pair.old.terms if term.token.text == was.token.text]
    if not uses or pair.old.is_record or pair.old.has(Role.HISTORY):
        return None
    return Evidence(Basis.RENAME, pair, Change(0.75, uses[:1], [was, now], is_in_passing=True))


def closing(pair: Alignment, rarity: Rarity) -> Evidence | None:
    if not (tasks.is_open(pair.old) and tasks.is_done(pair.new)) or _in_other_scopes(pair):
        return None
    item = tasks.item_terms(pair.old)
    named = named_again(item, pair.new)
    weight, share = coverage(item, named, rarity)
    if not (
        (weight >= _NAMING_WEIGHT and share >= _SHARE_OF_AN_ITEM)
        or (share == 1 and (len(named) > 1 or tasks.is_ticked(pair.new)))
        or any(term.is_identifier for term in named)
    ):
        return None
    if len(item) <= _SHORT_ITEM and any(pair.is_rivalled(term) for term in item if term not in named):
        return None  # The same work on another thing: the users table, and not the orders table.
    return Evidence(Basis.CLOSING, pair, Change(0.5 + 0.4 * share, named, [], is_reworded=True))


def denial(pair: Alignment, rarity: Rarity) -> Evidence | None:
    old, new = pair.old, pair.new
    if not new.announces_change or bool(old.denied) == bool(new.denied) or new.has(Role.MAYBE):
        return None
    if old.is_record or old.has(Role.END) or _in_other_scopes(pair) or tasks.is_open(new):
        return None
    denied, other = (old.denied, new) if old.denied else (new.denied, old)
    named = named_again(denied, other)
    weight, share = coverage(denied, named, rarity)
    if weight < _NAMING_WEIGHT or share < _SHARE_OF_A_DENIAL:
        return None
    gone = named if old.denied else named_again(old.terms, new)
    return Evidence(Basis.DENIAL, pair, Change(0.5 + 0.3 * share, gone, [], is_reworded=True))


def pattern(pair: Alignment) -> Evidence | None:
    if _in_other_scopes(pair) or _under_other_subjects(pair) or not (change := find_change(pair)):
        return None
    is_announced = pair.new.announces_change or bool(pair.new.retired)
    if not is_announced and not (_under_one_subject(pair) and pair.old.condition == pair.new.condition):
        return None
    return _unless_narrower(Evidence(Basis.PATTERN, pair, change, is_announced))


def swap(pair: Alignment) -> Evidence | None:
    old, new = pair.old, pair.new
    if new.announces_change or old.is_record or new.is_record or not _under_one_subject(pair):
        return None
    slot = value_slot(pair)
    return (
        _unless_narrower(Evidence(Basis.SWAP, pair, Change(0, *slot), is_announced=False)) if slot else None
    )


def rewording(pair: Alignment) -> Evidence | None:
    old, new = pair.old, pair.new
    if not _is_plain_prose(pair) or not pair.differences or tasks.is_open(new) or _in_other_scopes(pair):
        return None
    rivals = _rivals(pair)
    is_one_script = is_latin(old.statement.text) == is_latin(new.statement.text)
    if rivals and rivals[0][0].kind.is_value and is_one_script and not pair.shared:
        return None
    is_announced = new.announces_change or new.hints_at_change
    if tasks.is_open(old):
        change = Change(0, tasks.open_terms(old), [], is_reworded=True)
        return Evidence(Basis.REWORDING, pair, change, is_announced)
    if old.is_record and (old.is_logged or not (rivals and new.announces_change)):
        return None
    # Two disagreements are more often two facts than one that changed twice.
    disagreements = len({was for was, _ in rivals}) + (old.is_negated != new.is_negated)
    disagrees = pair.shared and disagreements == 1 and not pair.has_rival_openings
    if not (is_announced or new.opens_in_the_past or disagrees) or _goes_beside(pair):
        return None
    change = Change(0, pair.gone or old.terms, pair.came, is_reworded=True)
    if len(rivals) == 1 and pair.shared:
        change = Change(0, _value_at(rivals[0][0], pair.gone), _value_at(rivals[0][1], pair.came))
    elif not pair.gone:
        change = Change(0, old.terms, [], is_reworded=True)
    return _unless_narrower(Evidence(Basis.REWORDING, pair, change, is_announced))


def _unless_narrower(found: Evidence) -> Evidence | None:
    """An exception, such as "at 11:00 on Fridays", leaves the rule standing."""
    new, change = found.pair.new, found.change
    is_comparable = not (change.is_reworded and change.came)
    if not (is_comparable and is_narrower(found.pair, change.gone, change.came)):
        return found
    # After a word of change, such a phrase is as often the reason or the date of it.
    is_changed = found.is_announced and bool(change.came) and new.word_at(0) not in ("in", "on", "for")
    return replace(found, may_be_narrower=True) if is_changed else None


def _is_plain_prose(pair: Alignment) -> bool:
    """The judge learned on short notes. In a document it takes any neighbouring sentence for a change."""
    return pair.old.is_brief and all(
        0 < len(side.terms) <= _MOST_TERMS and not side.statement.is_in_a_document
        for side in (pair.old, pair.new)
    )


def _goes_beside(pair: Alignment) -> bool:
    """The new statement agrees with the old, or has a condition, label or subject of its own."""
    old, new = pair.old, pair.new
    if old.is_negated and any(term.stem in old.stems for term in new.retired):
        return True  # "Never rebase", and "Merge instead of rebasing".
    has_own_condition = new.condition and not old.condition and not new.condition & old.stems
    has_own_label = old.label and new.label and not _under_one_subject(pair)
    is_hinted = new.hints_at_change and not old.hints_at_change
    is_other_case = has_own_condition or new.is_one_of_many or has_own_label or (pair.slot and not is_hinted)
    return bool(is_other_case) and not new.announces_change


def _rivals(pair: Alignment) -> list[tuple[Term, Term]]:
    """Two values of one measure, or two names after the same word."""

    def in_one_place(was: Term, now: Term) -> bool:
        link = pair.old.word_before(was)
        return (
            was.kind is now.kind is Kind.NAME
            and link == pair.new.word_before(now)
            and link not in ("", "the")
        )

    pairs = ((was, now) for was in pair.gone for now in pair.came)
    return [(was, now) for was, now in pairs if same_measure(pair, was, now) or in_one_place(was, now)]


def _value_at(first: Term, terms: list[Term]) -> list[Term]:
    return run_of([term for term in terms if term.index >= first.index and term.kind is first.kind])


def _in_other_scopes(pair: Alignment) -> bool:
    """Such as staging and production."""
    old, new = ((side.subject | side.stems) & lexicon.SCOPES for side in (pair.old, pair.new))
    return bool(old and new and not old & new)


def _under_other_subjects(pair: Alignment) -> bool:
    old, new = pair.old, pair.new
    is_linked = old.subject & (new.subject | new.stems) or new.subject & old.stems
    return bool(old.subject and new.subject and not is_linked)


def _under_one_subject(pair: Alignment) -> bool:
    old, new = pair.old, pair.new
    return old.subject <= new.subject | new.stems and new.subject <= old.subject | old.stems
