"""Two statements side by side: what they share, what differs, and whether they are about the same thing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import takewhile

from webapp.detect.language import lexicon
from webapp.detect.language.lexicon import Role
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.language.terms import Kind, Term
from webapp.text.tokens import fold, stem

Rarity = Callable[[str], float]
"""How rare a stem is in its store, from 0 to 1."""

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


def mentioned_in(terms: Sequence[Term], other: ParsedStatement) -> list[Term]:
    """The terms that the other statement has too, if only inside a longer name or path."""
    said = {part for token in other.all_tokens for part in _parts(token.text)}
    return [term for term in terms if term.stem in other.stems or _parts(term.token.text) <= said]


def _parts(word: str) -> set[str]:
    return {stem(fold(part)) for part in _PARTS.findall(word)}


def coverage(terms: Sequence[Term], named: Sequence[Term], rarity: Rarity) -> tuple[float, float]:
    """The summed rarity of the `named` terms, and its share of that of all the terms."""
    part, whole = (sum(map(rarity, sorted({term.stem for term in each}))) for each in (named, terms))
    return part, part / whole if whole else 0.0


@dataclass(frozen=True)
class Alignment:
    old: ParsedStatement
    new: ParsedStatement

    @cached_property
    def removed(self) -> list[Term]:
        current = {term.stem for term in self.new.current}
        return [term for term in self.old.current if term.stem not in current]

    @cached_property
    def added(self) -> list[Term]:
        current = {term.stem for term in self.old.current}
        return [term for term in self.new.current if term.stem not in current]

    @property
    def shared(self) -> list[Term]:
        """The old statement's terms that name what both are about."""
        current = {term.stem for term in self.new.current}
        return [term for term in topical(self.old.current) if term.stem in current]

    @property
    def differences(self) -> list[tuple[list[Term], list[Term]]]:
        """The stretches that differ, in order, as (old, new)."""
        old, new = self.old.current, self.new.current
        matcher = SequenceMatcher(None, [t.stem for t in old], [t.stem for t in new], autojunk=False)
        return [(old[a:b], new[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]

    @property
    def slot(self) -> tuple[range, range] | None:
        """The tokens of each that differ, if the two are otherwise mostly the same sentence."""
        old, new = ([at for at, w in enumerate(s.words) if w not in ".。!"] for s in (self.old, self.new))
        before, after = self._common_length(old, new), self._common_length(old[::-1], new[::-1])
        if before + after >= min(len(old), len(new)):
            return None
        was, now = (range(each[before], each[len(each) - after - 1] + 1) for each in (old, new))
        inside = self.old.terms_in(was) + self.new.terms_in(now)
        least = 1 if all(term.kind.is_value for term in inside) else 2
        return (was, now) if before + after >= max(least, sum(t.kind is Kind.WORD for t in inside)) else None

    def _common_length(self, old: Sequence[int], new: Sequence[int]) -> int:
        """How many of these positions, from the first on, hold the same word."""
        same = (self.old.words[one] == self.new.words[other] for one, other in zip(old, new, strict=False))
        return sum(takewhile(bool, same))

    @property
    def has_other_subject(self) -> bool:
        """Another person, environment, numbered thing or leading name."""
        differing = {term.stem for term in self.removed + self.added}
        if differing & lexicon.RELATIONS or {term.stem for term in self.added} & lexicon.SCOPES:
            return True
        old_ids, new_ids = _identifiers(self.old), _identifiers(self.new)
        if old_ids and new_ids and old_ids != new_ids:
            return True
        if self.replaces_list_member or (self.new.word_at(0) in _SPEAKERS and self.new.announces_change):
            return False
        new_opening = _opening_terms(self.new, self.old.stems | self.old.subject)
        if not new_opening:
            return False
        is_named = new_opening[0].kind is Kind.NAME or any(t.token.word.endswith("'s") for t in new_opening)
        return is_named or not self.new.announces_change or bool(_opening_terms(self.old, self.new.stems))

    @property
    def has_common_subject(self) -> bool:
        """Both name one thing, or both speak of the person whose memory it is."""
        sides = self.old, self.new
        return bool(self.shared) or all(any(t.word in lexicon.PERSONS for t in s.all_tokens) for s in sides)

    @property
    def opens_with_other_name(self) -> bool:
        """Each opens with a name of its own, and then they go on alike: "Lyon is in", "Paris is in"."""

        def words_after_name(parsed: ParsedStatement, other: ParsedStatement) -> list[str]:
            size = sum(term.index == at for at, term in enumerate(_opening_terms(parsed, other.stems)))
            return [parsed.word_at(size), parsed.word_at(size + 1)] if 0 < size <= _LONGEST_NAME else []

        following = words_after_name(self.old, self.new)
        return bool(following) and following == words_after_name(self.new, self.old)

    @property
    def replaces_list_member(self) -> bool:
        """The new statement names a member of a list such as "Flask + Redis" as the former value."""
        old, former = self.old, {term.stem for term in self.new.former}
        names = [term for term in old.terms if term.kind is Kind.NAME and term.stem in former]
        return any({"+", "、"} & {old.word_before(term), old.word_at(term.index + 1)} for term in names)

    def has_substitute(self, term: Term) -> bool:
        """Whether the new statement has another word in its place, as in "users table" and "orders table"."""
        if term.kind is Kind.NUMBER:  # A number follows what it names: "order 5521".
            before = self.old.word_before(term)
            return any(t.kind is Kind.NUMBER and self.new.word_before(t) == before for t in self.added)
        following = self.old.word_at(term.index + 1)
        is_shared = any(other.token.word == following for other in self.shared)
        return is_shared and any(self.new.word_at(other.index + 1) == following for other in self.added)

    def has_substituted_words(self, besides: Sequence[Term] = ()) -> bool:
        """Different words in one slot, as in "public API" and "admin API", other than the change itself."""
        old, new = ([t for t in topical(terms) if t not in besides] for terms in (self.removed, self.added))
        return not _contexts(self.old, old).isdisjoint(_contexts(self.new, new))


def _opening_terms(parsed: ParsedStatement, others: set[str]) -> list[Term]:
    """The opening terms that the other statement lacks, up to the first word of change."""
    cue = parsed.first(Role.CHANGE, Role.END)
    lead = []
    for term in parsed.terms:
        if term.stem in others or (cue is not None and term.index > cue):
            break
        if term.stem not in _NO_TOPIC | _OPPOSED:
            lead.append(term)
    return lead


def _contexts(parsed: ParsedStatement, terms: Sequence[Term]) -> set[tuple[str, str]]:
    """The terms that these stand before or after, and the prepositions that they come under."""
    found = set()
    for term in terms:
        following = term.index + 1 + (parsed.word_at(term.index + 1) == "的")
        found |= {("before", other.stem) for other in parsed.terms if other.index == following}
        found |= {("after", other.stem) for other in parsed.terms if other.index == term.index - 1}
        before = parsed.word_at(term.index - 1 - (parsed.word_before(term) == "the"))
        if before in ("for", "in", "of", "on", "для", "в"):
            found.add(("under", before))
    return found


def _identifiers(parsed: ParsedStatement) -> set[str]:
    numbered = {term.index + 1 for term in parsed.terms if term.stem in lexicon.NUMBERED}
    return {
        term.stem
        for term in parsed.terms
        if (term.kind is Kind.NUMBER and term.index in numbered and term.stem.isdigit())
        or term.stem[0] == "#"
    }
