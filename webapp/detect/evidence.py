"""What two statements must show before the older can be called outdated.

The judge is asked only about pairs that have evidence here, so its score alone never makes a claim.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment, Rarity, coverage, mentioned_in
from webapp.detect.language.lexicon import Role
from webapp.detect.language.patterns import Change, find_change, leading_run
from webapp.detect.language.slots import is_narrower, same_measure, value_slot
from webapp.detect.language.terms import Kind, Term
from webapp.text.tokens import is_latin

# To mean the same thing, two statements must share two rare words, or more common ones. The shares are
# low because a report of finished work seldom repeats more than half the words of its to-do.
_MIN_SHARED_RARITY, _SHARE_OF_AN_ITEM, _SHARE_OF_A_DENIAL = 2.0, 0.38, 0.6
_SHORT_ITEM = 5
"""In a to-do of at most this many words, one different word makes it another task."""
_MOST_TERMS = 24
"""A longer statement often has a word of change and a different number by chance."""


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
    """An account of a past event may keep the name that was right at the time."""
    uses = [term for term in pair.old.terms if term.token.text == was.token.text]
    if not uses or pair.old.is_past_event or pair.old.has(Role.HISTORY):
        return None
    return Evidence(Basis.RENAME, pair, Change(0.75, uses[:1], [was, now], is_mention=True))


def closing(pair: Alignment, rarity: Rarity) -> Evidence | None:
    if not (tasks.is_open(pair.old) and tasks.is_done(pair.new)) or _in_other_scopes(pair):
        return None
    item = tasks.item_terms(pair.old)
    named = mentioned_in(item, pair.new)
    weight, share = coverage(item, named, rarity)
    if not (
        (weight >= _MIN_SHARED_RARITY and share >= _SHARE_OF_AN_ITEM)
        or (share == 1 and (len(named) > 1 or tasks.is_ticked(pair.new)))
        or any(term.is_identifier for term in named)
    ):
        return None
    if len(item) <= _SHORT_ITEM and any(pair.has_substitute(term) for term in item if term not in named):
        return None  # The same work on another thing: the users table, and not the orders table.
    return Evidence(Basis.CLOSING, pair, Change(0.5 + 0.4 * share, named, [], is_reworded=True))


def denial(pair: Alignment, rarity: Rarity) -> Evidence | None:
    old, new = pair.old, pair.new
    if not new.announces_change or bool(old.denied) == bool(new.denied) or new.has(Role.MAYBE):
        return None
    if old.is_past_event or old.has(Role.END) or _in_other_scopes(pair) or tasks.is_open(new):
        return None
    denied, other = (old.denied, new) if old.denied else (new.denied, old)
    named = mentioned_in(denied, other)
    weight, share = coverage(denied, named, rarity)
    if weight < _MIN_SHARED_RARITY or share < _SHARE_OF_A_DENIAL:
        return None
    removed = named if old.denied else mentioned_in(old.terms, new)
    return Evidence(Basis.DENIAL, pair, Change(0.5 + 0.3 * share, removed, [], is_reworded=True))


def pattern(pair: Alignment) -> Evidence | None:
    if _in_other_scopes(pair) or _under_other_subjects(pair) or not (change := find_change(pair)):
        return None
    is_announced = pair.new.announces_change or bool(pair.new.former)
    if not is_announced and not (_under_one_subject(pair) and pair.old.condition == pair.new.condition):
        return None
    return _unless_narrower(Evidence(Basis.PATTERN, pair, change, is_announced))


def swap(pair: Alignment) -> Evidence | None:
    old, new = pair.old, pair.new
    if new.announces_change or old.is_past_event or new.is_past_event or not _under_one_subject(pair):
        return None
    if not (slot := value_slot(pair)):
        return None
    return _unless_narrower(Evidence(Basis.SWAP, pair, Change(0, *slot), is_announced=False))


def rewording(pair: Alignment) -> Evidence | None:
    old, new = pair.old, pair.new
    if not _is_plain_prose(pair) or not pair.differences or tasks.is_open(new) or _in_other_scopes(pair):
        return None
    competing = _competing_values(pair)
    is_one_script = is_latin(old.statement.text) == is_latin(new.statement.text)
    if competing and competing[0][0].kind.is_value and is_one_script and not pair.shared:
        return None
    is_announced = new.announces_change or new.hints_at_change
    if tasks.is_open(old):
        change = Change(0, tasks.open_terms(old), [], is_reworded=True)
        return Evidence(Basis.REWORDING, pair, change, is_announced)
    if old.is_past_event and (old.is_logged or not (competing and new.announces_change)):
        return None
    # Statements that differ in two ways are more often two facts than one fact that changed twice.
    disagreements = len({was for was, _ in competing}) + (old.is_negated != new.is_negated)
    disagrees = pair.shared and disagreements == 1 and not pair.opens_with_other_name
    if not (is_announced or new.opens_in_the_past or disagrees) or _can_coexist(pair):
        return None
    change = Change(0, pair.removed or old.terms, pair.added, is_reworded=True)
    if len(competing) == 1 and pair.shared:
        was, now = competing[0]
        change = Change(0, _value_at(was, pair.removed), _value_at(now, pair.added))
    elif not pair.removed:
        change = Change(0, old.terms, [], is_reworded=True)
    return _unless_narrower(Evidence(Basis.REWORDING, pair, change, is_announced))


def _unless_narrower(found: Evidence) -> Evidence | None:
    """Drops evidence in which the new statement only adds an exception, such as "at 11:00 on Fridays"."""
    new, change = found.pair.new, found.change
    is_comparable = not (change.is_reworded and change.added)
    if not (is_comparable and is_narrower(found.pair, change.removed, change.added)):
        return found
    # After a word of change, "on Friday" may be the date of the change. Keep it, but never suggest it.
    is_changed = found.is_announced and bool(change.added) and new.word_at(0) not in ("in", "on", "for")
    return replace(found, may_be_narrower=True) if is_changed else None


def _is_plain_prose(pair: Alignment) -> bool:
    """The judge was trained on short notes. In a document it takes any nearby sentence for a change."""
    return pair.old.is_brief and all(
        0 < len(side.terms) <= _MOST_TERMS and not side.statement.is_in_a_document
        for side in (pair.old, pair.new)
    )


def _can_coexist(pair: Alignment) -> bool:
    """The new statement agrees with the old, or has a condition, label or subject of its own."""
    old, new = pair.old, pair.new
    if old.is_negated and any(term.stem in old.stems for term in new.former):
        return True  # "Never rebase", and "Merge instead of rebasing".
    has_own_condition = new.condition and not old.condition and not new.condition & old.stems
    has_own_label = old.label and new.label and not _under_one_subject(pair)
    is_hinted = new.hints_at_change and not old.hints_at_change
    is_another_case = (
        has_own_condition or new.is_one_of_many or has_own_label or (pair.slot and not is_hinted)
    )
    return bool(is_another_case) and not new.announces_change


def _competing_values(pair: Alignment) -> list[tuple[Term, Term]]:
    """Two values of one measure, or two names after the same word."""

    def in_one_place(was: Term, now: Term) -> bool:
        before = pair.old.word_before(was)
        is_same_link = before == pair.new.word_before(now) and before not in ("", "the")
        return was.kind is now.kind is Kind.NAME and is_same_link

    pairs = ((was, now) for was in pair.removed for now in pair.added)
    return [(was, now) for was, now in pairs if same_measure(pair, was, now) or in_one_place(was, now)]


def _value_at(first: Term, terms: list[Term]) -> list[Term]:
    return leading_run([term for term in terms if term.index >= first.index and term.kind is first.kind])


def _in_other_scopes(pair: Alignment) -> bool:
    """Whether one is about staging and the other about production, or the like."""
    old, new = ((side.subject | side.stems) & lexicon.SCOPES for side in (pair.old, pair.new))
    return bool(old and new and not old & new)


def _under_other_subjects(pair: Alignment) -> bool:
    old, new = pair.old, pair.new
    is_linked = old.subject & (new.subject | new.stems) or new.subject & old.stems
    return bool(old.subject and new.subject and not is_linked)


def _under_one_subject(pair: Alignment) -> bool:
    old, new = pair.old, pair.new
    return old.subject <= new.subject | new.stems and new.subject <= old.subject | old.stems
