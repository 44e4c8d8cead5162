"""The patterns by which one statement replaces another. Each returns nothing when in doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment, share, topical
from webapp.detect.language.lexicon import Role
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.slots import same_measure, value_slot
from webapp.detect.language.terms import Kind, Term

_PAST_YEAR = re.compile(r"before |(back )?in (19|20)\d\d|до |в (19|20)\d\d", re.IGNORECASE)
_PREDICATE_ENDS = ("and", "but", "after", "for", "и")
_LIFE_FACTS = [
    re.compile(pattern)
    for pattern in (
        r"(?:lives?|living|based|moved|relocated|settled) (?:in|to)"
        r"|住在|搬到|搬去|(?:живет|живу|переехала?) в",
        r"(?:works?|working|job|employed) (?:at|for|by)|joined|(?:работает|работаю|устроил(?:ся|ась)) в",
        r"works? as|working as",
        r"drives? an?|driving an?",
    )
]


@dataclass(frozen=True)
class Change:
    """The terms of the old statement that are outdated, and those of the new one that replace them."""

    score: float
    removed: Sequence[Term]
    added: Sequence[Term]
    """Empty where the old statement is withdrawn and nothing takes its place."""
    is_reworded: bool = False
    """The change cannot be pinned to a few words, so whole phrases are highlighted."""
    is_mention: bool = False
    """The outdated word is a name that is only mentioned, so the words after it are no separate fact."""


def _named_replacement(pair: Alignment) -> Change | None:
    """ "Moved from X to Y", where the old statement has X and not Y."""
    former = {term.stem for term in pair.new.former}
    removed = [term for term in pair.removed if term.stem in former and term.stem not in lexicon.UNITS]
    if (
        not removed
        or not pair.added
        or not (pair.new.has(Role.CHANGE) or pair.new.is_correction)
        or pair.old.is_negated_in(removed[0].clause)
        or share(pair.new.former, pair.old.stems) < 0.6
    ):
        return None
    after = [term for term in pair.added if term.index > pair.new.former[0].index]
    options = [term for term in after + pair.added if term.stem not in lexicon.VAGUE_VERBS] or pair.added
    is_plain = removed[0].kind is Kind.WORD
    added = leading_run([term for term in options if is_plain or term.kind is removed[0].kind] or options)
    others = [term for term in topical(pair.old.current) if term not in removed]
    # "Switched from coffee to tea" names no subject, so it applies to any short statement about coffee.
    is_general = (
        not removed[0].kind.is_value
        and len(others) <= 3
        and all(t in added or t.index > added[0].index for t in topical(pair.added))
    )
    is_unrelated = others and share(others, pair.new.stems) < (0.25 if len(others) <= 4 else 0.5)
    if is_unrelated and not (pair.replaces_list_member or is_general):
        return None
    return None if pair.has_substituted_words([*removed, *added]) else Change(0.92, removed, added)


def _changed_value(pair: Alignment) -> Change | None:
    """The same thing with another number, day or address."""
    competing = [(was, now) for was in pair.removed for now in pair.added if same_measure(pair, was, now)]
    if not competing:
        return None
    removed = [term for term in pair.removed if term.kind.is_value and term.index >= competing[0][0].index]
    added = [term for term in pair.added if term.kind.is_value and term.index >= competing[0][1].index]
    old_topic, new_topic = topical(pair.old.current), topical(pair.new.current)
    if not pair.shared or pair.has_substituted_words() or pair.old.is_past_event:
        return None
    if pair.new.has(Role.CHANGE):
        clause = [term for term in old_topic if term.clause == removed[0].clause] or old_topic
        said = [term for term in new_topic if term.index < added[0].index] or new_topic
        fits = share(clause, pair.new.stems) >= 0.5 and share(said, pair.old.stems | pair.old.subject) > 0.8
        # "Raised from 8 to 15" does not outdate a statement whose value is 5.
        fits = fits and not any(
            term.kind.is_value and term.stem not in pair.old.stems for term in pair.new.former
        )
        fits = fits and (len(pair.shared) > 1 or len(clause) == 1 or len(said) == 1)
        # The same things counted again, as in "three bedrooms" and "now five bedrooms".
        counted = pair.old.word_at(removed[0].index + 1)
        is_shared = any(term.token.word == counted for term in pair.shared)
        is_recount = is_shared and counted == pair.new.word_at(added[0].index + 1)
        fits = fits or (is_recount and len(old_topic) <= 3 and not pair.new.former)
        return Change(0.88, leading_run(removed), leading_run(added)) if fits else None
    if pair.new.is_past_event or pair.old.is_negated != pair.new.is_negated:
        return None
    changed = [(old, new) for old, new in pair.differences if old and new]
    if topical(pair.added) or not changed or any(topical(old + new) for old, new in changed):
        return None
    if any(term.clause == removed[0].clause for term in topical(pair.removed)):
        return None
    slot = value_slot(pair)
    return Change(0.86, *slot) if slot else None


def _reversal(pair: Alignment) -> Change | None:
    """The same statement denied, or with one word turned into its opposite."""
    removed, added = pair.removed, pair.added
    flipped = pair.old.is_negated != pair.new.is_negated
    if flipped and not topical(removed) and not added and pair.old.terms and not pair.old.has(Role.END):
        return Change(0.9, pair.old.current, [])
    for one, other in lexicon.OPPOSITES:
        for was, now in ((one, other), (other, one)):
            before, after = [t for t in removed if t.stem in was], [t for t in added if t.stem in now]
            rest = [term for term in topical(removed + added) if term not in before + after]
            if before and after and pair.shared and not flipped and len(rest) <= pair.new.has(Role.CHANGE):
                return Change(0.86, before, after)
    return None


def _ending(pair: Alignment) -> Change | None:
    """ "Stopped", "cancelled" or "no longer", said of what the old statement is about."""
    cue = pair.new.first(Role.END)
    if cue is None and pair.new.has(Role.CHANGE):
        cue = pair.new.first(Role.NEGATION)
    if cue is None or pair.old.has(Role.END, Role.NEGATION) or pair.old.is_past_event:
        return None
    ended = topical(_predicate_around(pair.new, cue))
    topic = topical(pair.old.current)
    covered, about = share(topic, pair.new.stems), share(ended, pair.old.stems)
    least_covered = 0.25 if about == 1 and len(topic) <= 4 else 0.5
    if about < 0.75 or covered < least_covered or pair.has_substituted_words():
        return None
    return Change(0.84, [term for term in topic if term.stem in pair.new.stems], [])


def _predicate_around(parsed: ParsedStatement, cue: int) -> list[Term]:
    """The terms of the cue's clause, up to an "and" that starts something else."""
    joins = (at for at, word in enumerate(parsed.words) if at > cue + 1 and word in _PREDICATE_ENDS)
    end = next(joins, len(parsed.words))
    return [term for term in parsed.terms if term.clause == parsed.clauses[cue] and term.index < end]


def _swapped_word(pair: Alignment) -> Change | None:
    """The same sentence with another name or word."""
    changed = [(old, new) for old, new in pair.differences if topical(old) and topical(new)]
    if len(changed) != 1 or pair.old.is_negated != pair.new.is_negated or pair.old.is_past_event:
        return None
    removed, added = changed[0]
    extra = [term for term in topical(pair.removed + pair.added) if term not in removed + added]
    prefix = [term for term in pair.old.current if term.index < removed[0].index]
    if (
        not prefix
        or max(len(removed), len(added)) > 4
        or any(term.clause == removed[0].clause for term in extra)
    ):
        return None
    if pair.old.opens_in_the_past or tasks.is_open(pair.old) or not _is_same_sort(removed, added):
        return None
    # If a verb or preposition interrupts the differing words, the subject differs as well as the value.
    if leading_run(removed) != removed or leading_run(added) != added:
        return None
    stems = {term.stem for term in prefix}
    both_names = removed[0].kind is added[0].kind is Kind.NAME
    is_last = removed[-1] is [term for term in pair.old.current if term.clause == removed[0].clause][-1]
    if stems & lexicon.ONE_VALUED and is_last and len(removed) + len(added) <= 4 + both_names * 2:
        is_scope = pair.old.word_before(removed[0]) in ("for", "of", "для")
        is_bare = _same_preposition(pair, removed, added) and not extra and value_slot(pair)
        fits = pair.new.has(Role.CHANGE) or is_bare
        return Change(0.82, removed, added) if fits and not is_scope else None
    if stems & lexicon.MANY_VALUED and lexicon.EXCLUSIVE.isdisjoint(pair.new.words):
        return None
    cue = pair.new.first(Role.CHANGE)
    announced = (
        cue is not None
        and (cue < added[0].index or cue == added[-1].index + 1)
        and all(t.clause != added[0].clause for t in extra if t in pair.added)
    )
    only_names = all(term.kind is not Kind.WORD for term in (*removed, *added))
    is_short = len(removed) + len(added) <= 3 and _same_preposition(pair, removed, added)
    return Change(0.8, removed, added) if announced and pair.shared and (only_names or is_short) else None


def _is_same_sort(removed: Sequence[Term], added: Sequence[Term]) -> bool:
    """Only a name replaces a name, and only plain words replace plain words."""
    return len({any(term.kind is not Kind.WORD for term in side) for side in (removed, added)}) == 1


def _life_fact(pair: Alignment) -> Change | None:
    """Home, employer, role or car, which change with no word in common."""
    for pattern in _LIFE_FACTS:
        old, new = _fact(pair.old, pattern), _fact(pair.new, pattern)
        if not (old and new and old[0] == new[0] and all(term in pair.removed for term in old[1])):
            continue
        # Require two place names. "Lives in a flat" can be true along with "lives in Porto".
        if old[1][0].kind is new[1][0].kind is Kind.NAME or (
            pair.new.has(Role.CHANGE) and pattern is not _LIFE_FACTS[0]
        ):
            return Change(0.8, old[1], new[1])
    return None


def _fact(parsed: ParsedStatement, pattern: re.Pattern[str]) -> tuple[set[str], list[Term]] | None:
    """Whose fact it is, and its value."""
    start = parsed.tokens[0].start
    found = pattern.search(parsed.statement.plain[start : parsed.tokens[-1].end].lower().replace("ё", "е"))
    if not found or parsed.has(Role.NEGATION, Role.ADDITION):
        return None
    owner = {term.stem for term in parsed.terms if term.token.end <= start + found.start()}
    value = leading_run([term for term in parsed.terms if term.token.start >= start + found.end()])
    if value and value[0].kind is Kind.NAME:
        value = leading_run([term for term in value if term.kind is Kind.NAME])
    is_plain = len(owner) <= 1 and value and not value[0].kind.is_value
    return (owner, value) if is_plain else None


def _same_preposition(pair: Alignment, removed: Sequence[Term], added: Sequence[Term]) -> bool:
    """ "Hosted in X" and "hosted by Y" say different things."""
    articles = ("a", "an", "the")
    before, after = pair.old.word_before(removed[0]), pair.new.word_before(added[0])
    return before == after or before in articles or after in articles


def leading_run(terms: Sequence[Term]) -> list[Term]:
    """The first of the terms and those that follow it directly."""
    return [term for offset, term in enumerate(terms) if term.index == terms[0].index + offset]


def find_change(pair: Alignment) -> Change | None:
    old, new = pair.old, pair.new
    if not (old.terms and new.terms) or new.has(Role.MAYBE, Role.ADDITION) or old.has(Role.HISTORY):
        return None
    is_history = new.has(Role.HISTORY) and not new.announces_change
    if is_history or _PAST_YEAR.match(new.statement.plain, new.tokens[0].start):
        return None
    if not pair.has_other_subject:
        for pattern in (_named_replacement, _changed_value, _reversal, _ending, _swapped_word):
            if change := pattern(pair):
                return change
    return _life_fact(pair)
