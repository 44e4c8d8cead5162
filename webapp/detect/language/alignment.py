"""Two statements side by side: what they share, what differs, and whether they are about the same thing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile

from webapp.detect.language import lexicon
from webapp.detect.language.lexicon import Role
from webapp.detect.language.reading import Reading
from webapp.detect.language.terms import Kind, Term
from webapp.text.tokens import fold, stem

Rarity = Callable[[str], float]
"""Of a stem in its store, from 0 to 1."""

_NO_TOPIC = lexicon.UNITS | lexicon.VAGUE_VERBS
_OPPOSED = frozenset().union(*(one | other for one, other in lexicon.OPPOSITES))
_PARTS = re.compile(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])|[^\W_]+")
_SPEAKERS = ("i", "we", "i've", "we've")
_LONGEST_NAME = 2


def topical(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if not term.kind.is_value and term.stem not in _NO_TOPIC]


def share(terms: Sequence[Term], stems: set[str]) -> float:
    """How much of the terms is among the stems."""
    return sum(term.stem in stems for term in terms) / len(terms) if terms else 0.0


def named_again(terms: Sequence[Term], other: Reading) -> list[Term]:
    """Those that the other statement has too, if only inside a longer name or path."""
    said = {part for token in other.all_tokens for part in _parts(token.text)}
    return [term for term in terms if term.stem in other.stems or _parts(term.token.text) <= said]


def _parts(word: str) -> set[str]:
    return {stem(fold(part)) for part in _PARTS.findall(word)}


def coverage(terms: Sequence[Term], named: Sequence[Term], rarity: Rarity) -> tuple[float, float]:
    """The weight of the named terms, in which a rare word counts most, and their share of all the terms'."""
    part, whole = (sum(map(rarity, sorted({term.stem for term in each}))) for each in (named, terms))
    return part, part / whole if whole else 0.0


@dataclass(frozen=True)
class Alignment:
    old: Reading
    new: Reading

    @cached_property
    def gone(self) -> list[Term]:
        current = {term.stem for term in self.new.current}
        return [term for term in self.old.current if term.stem not in current]

    @cached_property
    def came(self) -> list[Term]:
        current = {term.stem for term in self.old.current}
        return [term for term in self.new.current if term.stem not in current]

    @cached_property
    def shared(self) -> list[Term]:
        """The old statement's terms that name what both are about."""
        current = {term.stem for term in self.new.current}
        return [term for term in topical(self.old.current) if term.stem in current]

    @cached_property
    def differences(self) -> list[tuple[list[Term], list[Term]]]:
        """The stretches that differ, in order, as (old, new)."""
        old, new = self.old.current, self.new.current
        matcher = SequenceMatcher(None, [t.stem for t in old], [t.stem for t in new], autojunk=False)
        return [(old[a:b], new[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]

    @cached_property
    def slot(self) -> tuple[range, range] | None:
        """Where each differs, if the two are one frame: mostly the same words before and after that place."""
        old, new = (
            [at for at, t in enumerate(side.tokens) if t.word not in ".。!"] for side in (self.old, self.new)
        )
        before, after = self._alike(old, new), self._alike(old[::-1], new[::-1])
        if before + after >= min(len(old), len(new)):
            return None
        was, now = (range(each[before], each[len(each) - after - 1] + 1) for each in (old, new))
        inside = self.old.terms_in(was) + self.new.terms_in(now)
        least = 1 if all(term.kind.is_value for term in inside) else 2
        return (was, now) if before + after >= max(least, sum(t.kind is Kind.WORD for t in inside)) else None

    def _alike(self, old: Sequence[int], new: Sequence[int]) -> int:
        """How many of these positions, from the first on, hold the same word."""
        same = (
            self.old.word_at(one) == self.new.word_at(other) for one, other in zip(old, new, strict=False)
        )
        return sum(takewhile(bool, same))

    @cached_property
    def has_other_subject(self) -> bool:
        """Another person, environment, numbered thing or leading name."""
        differing = {term.stem for term in self.gone + self.came}
        if differing & lexicon.RELATIONS or {term.stem for term in self.came} & lexicon.SCOPES:
            return True
        if (
            _identifiers(self.old)
            and _identifiers(self.new)
            and _identifiers(self.old) != _identifiers(self.new)
        ):
            return True
        old_lead, new_lead = (
            _lead(self.old, self.new.stems),
            _lead(self.new, self.old.stems | self.old.subject),
        )
        if self.replaces_list_member or (self.new.word_at(0) in _SPEAKERS and self.new.announces_change):
            return False
        if any(term.token.word.endswith("'s") for term in new_lead):
            return True
        return bool(new_lead) and (
            bool(old_lead) or not self.new.announces_change or new_lead[0].kind is Kind.NAME
        )

    @cached_property
    def has_common_subject(self) -> bool:
        """Both name one thing, or both speak of the person whose memory it is."""
        sides = self.old, self.new
        return bool(self.shared) or all(any(t.word in lexicon.PERSONS for t in s.all_tokens) for s in sides)

    @cached_property
    def has_rival_openings(self) -> bool:
        """Each opens with a name of its own, and then they go on alike: "Lyon is in", "Paris is in"."""

        def words_after_name(reading: Reading, other: Reading) -> list[str]:
            size = sum(term.index == at for at, term in enumerate(_lead(reading, other.stems)))
            return [reading.word_at(size), reading.word_at(size + 1)] if 0 < size <= _LONGEST_NAME else []

        following = words_after_name(self.old, self.new)
        return bool(following) and following == words_after_name(self.new, self.old)

    @cached_property
    def replaces_list_member(self) -> bool:
        retired = {term.stem for term in self.new.retired}
        return any(term.stem in retired for term in self.old.listed)

    def is_rivalled(self, term: Term) -> bool:
        """The old word describes one that both have, and the new statement has another word in its place."""
        if term.kind is Kind.NUMBER:  # A number follows what it names: "order 5521".
            before = self.old.word_before(term)
            return any(t.kind is Kind.NUMBER and self.new.word_before(t) == before for t in self.came)
        following = self.old.word_at(term.index + 1)
        is_shared = any(other.token.word == following for other in self.shared)
        return is_shared and any(self.new.word_at(other.index + 1) == following for other in self.came)

    def has_rival_words(self, besides: Sequence[Term]) -> bool:
        """Different words in one slot, as in "public API" and "admin API", other than the change itself."""
        old_slots = {
            slot for term in topical(self.gone) if term not in besides for slot in _slots(self.old, term)
        }
        new_slots = {
            slot for term in topical(self.came) if term not in besides for slot in _slots(self.new, term)
        }
        return bool(old_slots & new_slots)


def _lead(reading: Reading, others: set[str]) -> list[Term]:
    """The opening terms that the other statement lacks, up to the first word of change."""
    cue = reading.first(Role.CHANGE, Role.END)
    lead = []
    for term in reading.terms:
        if term.stem in others or (cue is not None and term.index > cue):
            break
        if term.stem not in _NO_TOPIC | _OPPOSED:
            lead.append(term)
    return lead


def _slots(reading: Reading, term: Term) -> list[tuple[str, str]]:
    before, after = reading.word_before(term), reading.word_at(term.index + 1)
    slots = [("before", t.stem) for t in reading.terms if t.index == term.index + 1 + (after == "的")]
    slots += [("after", t.stem) for t in reading.terms if t.index == term.index - 1]
    if before == "the":
        before = reading.word_at(term.index - 2)
    if before in ("for", "in", "of", "on", "для", "в"):
        slots.append(("under", before))
    return slots


def _identifiers(reading: Reading) -> set[str]:
    numbered = {term.index + 1 for term in reading.terms if term.stem in lexicon.NUMBERED}
    return {
        term.stem
        for term in reading.terms
        if (term.kind is Kind.NUMBER and term.index in numbered and term.stem.isdigit())
        or term.stem[0] == "#"
    }
