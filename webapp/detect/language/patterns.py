"""The ways in which one statement replaces another. Each would rather miss than guess."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from webapp.detect.language import lexicon, tasks
from webapp.detect.language.alignment import Alignment, share, topical
from webapp.detect.language.lexicon import Role
from webapp.detect.language.reading import Reading
from webapp.detect.language.slots import same_measure, value_slot
from webapp.detect.language.terms import Kind, Term

_PAST_YEAR = re.compile(r"before |(back )?in (19|20)\d\d|до |в (19|20)\d\d", re.IGNORECASE)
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
    score: float
    gone: Sequence[Term]
    came: Sequence[Term]
    """Empty where the old statement is withdrawn and nothing takes its place."""
    is_reworded: bool = False
    """No few words stand for the change, so whole phrases are highlighted."""
    is_in_passing: bool = False
    """The outdated word is only mentioned, and its phrase goes on after it."""


def named_replacement(pair: Alignment) -> Change | None:
    """ "Moved from X to Y", where the old statement has X and not Y."""
    retired = {term.stem for term in pair.new.retired}
    gone = [term for term in pair.gone if term.stem in retired and term.stem not in lexicon.UNITS]
    if (
        not gone
        or not pair.came
        or not (pair.new.has(Role.CHANGE) or pair.new.is_correction)
        or pair.old.is_negated_in(gone[0].clause)
        or share(pair.new.retired, pair.old.stems) < 0.6
    ):
        return None
    after = [term for term in pair.came if term.index > pair.new.retired[0].index]
    options = [term for term in after + pair.came if term.stem not in lexicon.VAGUE_VERBS] or pair.came
    is_plain = gone[0].kind is Kind.WORD
    came = run_of([term for term in options if is_plain or term.kind is gone[0].kind] or options)
    others = [term for term in topical(pair.old.current) if term not in gone]
    # "Switched from coffee to tea" names no subject, so it speaks of wherever the old value stood.
    is_general = (
        not gone[0].kind.is_value
        and len(others) <= 3
        and all(t in came or t.index > came[0].index for t in topical(pair.came))
    )
    if (
        others
        and share(others, pair.new.stems) < (0.25 if len(others) <= 4 else 0.5)
        and not (pair.replaces_list_member or is_general)
    ):
        return None
    return None if pair.has_rival_words([*gone, *came]) else Change(0.92, gone, came)


def _changed_value(pair: Alignment) -> Change | None:
    """The same thing with another number, day or address."""
    rivals = [(was, now) for was in pair.gone for now in pair.came if same_measure(pair, was, now)]
    if not rivals:
        return None
    gone = [term for term in pair.gone if term.kind.is_value and term.index >= rivals[0][0].index]
    came = [term for term in pair.came if term.kind.is_value and term.index >= rivals[0][1].index]
    old_topic, new_topic = topical(pair.old.current), topical(pair.new.current)
    if not pair.shared or pair.has_rival_words([]) or pair.old.is_record:
        return None
    if pair.new.has(Role.CHANGE):
        clause = [term for term in old_topic if term.clause == gone[0].clause] or old_topic
        said = [term for term in new_topic if term.index < came[0].index] or new_topic
        fits = share(clause, pair.new.stems) >= 0.5 and share(said, pair.old.stems | pair.old.subject) > 0.8
        # "From 8 to 15" says nothing against a 5.
        fits = fits and not any(
            term.kind.is_value and term.stem not in pair.old.stems for term in pair.new.retired
        )
        fits = fits and (len(pair.shared) > 1 or len(clause) == 1 or len(said) == 1)
        # The same things counted again, as in "three bedrooms" and "now five bedrooms".
        counted = [side.word_at(terms[0].index + 1) for side, terms in ((pair.old, gone), (pair.new, came))]
        is_recount = counted[0] == counted[1] and any(t.token.word == counted[0] for t in pair.shared)
        fits = fits or (is_recount and len(old_topic) <= 3 and not pair.new.retired)
        return Change(0.88, run_of(gone), run_of(came)) if fits else None
    if pair.new.is_record or pair.old.is_negated != pair.new.is_negated:
        return None
    changed = [(old, new) for old, new in pair.differences if old and new]
    if topical(pair.came) or not changed or any(topical(old + new) for old, new in changed):
        return None
    if any(term.clause == gone[0].clause for term in topical(pair.gone)):
        return None
    slot = value_slot(pair)
    return Change(0.86, *slot) if slot else None


def _reversal(pair: Alignment) -> Change | None:
    """The same statement denied, or with one word turned into its opposite."""
    gone, came = pair.gone, pair.came
    flipped = pair.old.is_negated != pair.new.is_negated
    if flipped and not topical(gone) and not came and pair.old.terms and not pair.old.has(Role.END):
        return Change(0.9, pair.old.current, [])
    for one, other in lexicon.OPPOSITES:
        for was, now in ((one, other), (other, one)):
            before, after = [t for t in gone if t.stem in was], [t for t in came if t.stem in now]
            rest = [term for term in topical(gone + came) if term not in before + after]
            if before and after and pair.shared and not flipped and len(rest) <= pair.new.has(Role.CHANGE):
                return Change(0.86, before, after)
    return None


def _ending(pair: Alignment) -> Change | None:
    """ "Stopped", "cancelled" or "no longer", said of what the old statement is about."""
    cue = pair.new.first(Role.END)
    if cue is None and pair.new.has(Role.CHANGE):
        cue = pair.new.first(Role.NEGATION)
    if cue is None or pair.old.has(Role.END, Role.NEGATION) or pair.old.is_record:
        return None
    ended = topical(_predicate_around(pair.new, cue))
    topic = topical(pair.old.current)
    covered, about = share(topic, pair.new.stems), share(ended, pair.old.stems)
    if (
        about < 0.75
        or covered < (0.25 if about == 1 and len(topic) <= 4 else 0.5)
        or pair.has_rival_words([])
    ):
        return None
    return Change(0.84, [term for term in topic if term.stem in pair.new.stems], [])


def _predicate_around(reading: Reading, cue: int) -> list[Term]:
    """The terms of the cue's clause, up to an "and" that starts something else."""
    joins = [
        i
        for i, token in enumerate(reading.tokens)
        if i > cue + 1 and token.word in ("and", "but", "after", "for", "и")
    ]
    end = min(joins, default=len(reading.tokens))
    return [term for term in reading.terms if term.clause == reading.clauses[cue] and term.index < end]


def _swapped_word(pair: Alignment) -> Change | None:
    """The same frame around another name or word."""
    changed = [(old, new) for old, new in pair.differences if topical(old) and topical(new)]
    if len(changed) != 1 or pair.old.is_negated != pair.new.is_negated or pair.old.is_record:
        return None
    gone, came = changed[0]
    extra = [term for term in topical(pair.gone + pair.came) if term not in gone + came]
    frame = [term for term in pair.old.current if term.index < gone[0].index]
    if not frame or max(len(gone), len(came)) > 4 or any(term.clause == gone[0].clause for term in extra):
        return None
    if pair.old.opens_in_the_past or tasks.is_open(pair.old) or not _is_same_sort(gone, came):
        return None
    # A stretch with a verb or preposition inside holds a subject as well as a value.
    if run_of(gone) != gone or run_of(came) != came:
        return None
    stems = {term.stem for term in frame}
    both_names = gone[0].kind is came[0].kind is Kind.NAME
    is_last = gone[-1] is [term for term in pair.old.current if term.clause == gone[0].clause][-1]
    if stems & lexicon.ONE_VALUED and is_last and len(gone) + len(came) <= 4 + both_names * 2:
        is_scope = pair.old.word_before(gone[0]) in ("for", "of", "для")
        is_bare = _same_link(pair, gone, came) and not extra and value_slot(pair)
        fits = pair.new.has(Role.CHANGE) or is_bare
        return Change(0.82, gone, came) if fits and not is_scope else None
    is_exclusive = any(token.word in lexicon.EXCLUSIVE for token in pair.new.tokens)
    if stems & lexicon.MANY_VALUED and not is_exclusive:
        return None
    cue = pair.new.first(Role.CHANGE)
    announced = (
        cue is not None
        and (cue < came[0].index or cue == came[-1].index + 1)
        and all(t.clause != came[0].clause for t in extra if t in pair.came)
    )
    only_names = all(term.kind is not Kind.WORD for term in (*gone, *came))
    if (
        announced
        and pair.shared
        and (only_names or (len(gone) + len(came) <= 3 and _same_link(pair, gone, came)))
    ):
        return Change(0.8, gone, came)
    return None


def _is_same_sort(gone: Sequence[Term], came: Sequence[Term]) -> bool:
    """A name gives way to a name, and plain words to plain words."""
    return len({any(term.kind is not Kind.WORD for term in side) for side in (gone, came)}) == 1


def _life_fact(pair: Alignment) -> Change | None:
    """Home, employer, role or car, which change with no word in common."""
    for pattern in _LIFE_FACTS:
        old, new = _fact(pair.old, pattern), _fact(pair.new, pattern)
        if not (old and new and old[0] == new[0] and all(term in pair.gone for term in old[1])):
            continue
        # "Lives in a flat" and "lives in Porto" go together, and so does "the party moved to Porto".
        if old[1][0].kind is new[1][0].kind is Kind.NAME or (
            pair.new.has(Role.CHANGE) and pattern is not _LIFE_FACTS[0]
        ):
            return Change(0.8, old[1], new[1])
    return None


def _fact(reading: Reading, pattern: re.Pattern[str]) -> tuple[set[str], list[Term]] | None:
    """Whose fact it is, and its value."""
    start = reading.tokens[0].start
    found = pattern.search(reading.statement.plain[start : reading.tokens[-1].end].lower().replace("ё", "е"))
    if not found or reading.has(Role.NEGATION, Role.ADDITION):
        return None
    owner = {term.stem for term in reading.terms if term.token.end <= start + found.start()}
    value = run_of([term for term in reading.terms if term.token.start >= start + found.end()])
    if value and value[0].kind is Kind.NAME:
        value = run_of([term for term in value if term.kind is Kind.NAME])
    is_plain = len(owner) <= 1 and value and not value[0].kind.is_value
    return (owner, value) if is_plain else None


def _same_link(pair: Alignment, gone: Sequence[Term], came: Sequence[Term]) -> bool:
    """ "Hosted in X" and "hosted by Y" say different things."""
    articles = ("a", "an", "the")
    before, after = pair.old.word_before(gone[0]), pair.new.word_before(came[0])
    return before == after or before in articles or after in articles


def run_of(terms: Sequence[Term]) -> list[Term]:
    """The first of the terms and those that follow it directly."""
    return [term for offset, term in enumerate(terms) if term.index == terms[0].index + offset]


_PATTERNS: Sequence[Callable[[Alignment], Change | None]] = (
    named_replacement,
    _changed_value,
    _reversal,
    _ending,
    _swapped_word,
)


def find_change(pair: Alignment) -> Change | None:
    old, new = pair.old, pair.new
    if not (old.terms and new.terms) or new.has(Role.MAYBE, Role.ADDITION) or old.has(Role.HISTORY):
        return None
    if _PAST_YEAR.match(new.statement.plain, new.tokens[0].start) or (
        new.has(Role.HISTORY) and not new.announces_change
    ):
        return None
    if not pair.has_other_subject:
        for pattern in _PATTERNS:
            if change := pattern(pair):
                return change
    return _life_fact(pair)
