"""A sentence, read for what it is about and for its words of change, doubt and denial."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from webapp.detect.basic import lexicon
from webapp.detect.basic.lexicon import Role
from webapp.text.tokens import Token, is_cyrillic, is_han, is_proper_noun

_HAN_NUMBER = re.compile(r"[一二两三四五六七八九十百半]+(个?[月天周年点次岁]半?|分钟|个?小时)?")
_HAN_DAY = re.compile(r"每?(周|星期)[一二三四五六日天]")
_CLAUSE_ENDS = frozenset(",;:()—–")
_FROM, _TO = lexicon.words("from 从 由 с со из"), lexicon.words("to into onto 到 为 成 至 на в до")
_REPLACED = lexicon.words("replaced swapped заменили заменил заменила 把 将")
_NOW = lexicon.words("now nowadays currently current these days new")
_WITH = lexicon.words("with by for на")
_INSTEAD = lexicon.words("instead rather replaces replacing вместо 取代 代替")


class Kind(Enum):
    WORD = auto()
    NAME = auto()
    NUMBER = auto()
    DAY = auto()
    MONTH = auto()
    FREQUENCY = auto()
    ADDRESS = auto()

    @property
    def is_value(self) -> bool:
        return self not in (Kind.WORD, Kind.NAME)


@dataclass(frozen=True, slots=True)
class Term:
    """A token that carries meaning."""

    token: Token
    kind: Kind
    index: int
    clause: int

    @property
    def stem(self) -> str:
        return self.token.stem


def _kind(token: Token, first: bool, in_latin_text: bool) -> Kind:
    word = token.word
    if "://" in word or "@" in word or word.startswith(("/", "~/", "./")):
        return Kind.ADDRESS
    if re.match(r"[$€£¥v-]?\d", word) or word in lexicon.NUMBERS or _HAN_NUMBER.fullmatch(word):
        return Kind.NUMBER
    if token.stem in lexicon.DAYS or _HAN_DAY.fullmatch(word):
        return Kind.DAY
    if token.stem in lexicon.MONTHS and (token.text[0].isupper() or is_cyrillic(word)):
        return Kind.MONTH
    if token.stem in lexicon.FREQUENCIES:
        return Kind.FREQUENCY
    if is_han(word) and is_proper_noun(word):
        return Kind.NAME
    has_capital = any(char.isupper() for char in token.text[first:])
    is_code = bool(re.search(r"[\d_./#]", word)) or (word.isascii() and not in_latin_text)
    return Kind.NAME if has_capital or is_code else Kind.WORD


def _roles(tokens: Sequence[Token]) -> list[Role | None]:
    roles: list[Role | None] = []
    while len(roles) < len(tokens):
        ahead = tuple(token.word for token in tokens[len(roles) : len(roles) + 3])
        size = next((size for size in (3, 2, 1) if size <= len(ahead) and ahead[:size] in lexicon.ROLES), 0)
        if size:
            roles += [lexicon.ROLES[ahead[:size]]] * size
        else:
            roles.append(None if any(char.isalnum() for char in ahead[0]) else Role.FILLER)
    return roles


class Statement:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self.text = text
        roles = _roles(tokens)
        # Why it is so is no part of what is so.
        cause = next((i for i, role in enumerate(roles) if role is Role.CAUSE and i > 2), len(roles))
        self.tokens, self.roles = tokens[:cause], roles[:cause]
        in_latin_text = not any(is_han(token.word) or is_cyrillic(token.word) for token in tokens)
        self.clauses: list[int] = []
        self.terms: list[Term] = []
        clause = 0
        for index, (token, role) in enumerate(zip(self.tokens, self.roles, strict=True)):
            clause += token.word in _CLAUSE_ENDS
            self.clauses.append(clause)
            if role is None:
                self.terms.append(Term(token, _kind(token, index == 0, in_latin_text), index, clause))
        self.stems = {term.stem for term in self.terms}

    def has(self, *roles: Role) -> bool:
        return any(role in roles for role in self.roles)

    def first(self, *roles: Role) -> int | None:
        return next((index for index, role in enumerate(self.roles) if role in roles), None)

    def word_before(self, term: Term) -> str:
        return self.tokens[term.index - 1].word if term.index else ""

    @property
    def announces_change(self) -> bool:
        return self.has(Role.CHANGE, Role.END)

    @cached_property
    def retired(self) -> list[Term]:
        """What the sentence itself names as the former value: the X of "from X to Y" or "instead of X"."""
        found: list[Term] = []
        for index, token in enumerate(self.tokens):
            if token.word in _INSTEAD:
                found += self._phrase_after(index, frozenset())[:3]
            elif token.word in _FROM and self.has(Role.CHANGE) and self._leads_on(index):
                found += self._phrase_after(index, _TO)
            elif token.word in _REPLACED and self.has(Role.CHANGE) and self.word_at(index + 1) not in _WITH:
                found += self._phrase_after(index, _WITH | _TO)
            elif token.word in ("not", "不是") and self.word_at(index - 1) == ",":
                found += self._phrase_after(index, frozenset())[:3]
        return found

    @cached_property
    def current(self) -> list[Term]:
        return [term for term in self.terms if term not in self.retired]

    @cached_property
    def listed(self) -> list[Term]:
        """The members of a list, as in "Flask + PostgreSQL + Redis"."""
        names = [term for term in self.terms if term.kind is Kind.NAME]
        return [
            term for term in names if {"+", "、"} & {self.word_before(term), self.word_at(term.index + 1)}
        ]

    def _leads_on(self, index: int) -> bool:
        """Whether a "from" names what was left. It may name a source, and Russian «с» also means "with"."""
        if self.word_at(index) == "from":
            before = zip(self.tokens[:index], self.roles[:index], strict=True)
            phrase = self._phrase_after(index, _TO)
            has_its_to = bool(phrase) and self.word_at(phrase[-1].index + 1) in _TO
            return has_its_to or any(role is Role.CHANGE and token.word not in _NOW for token, role in before)
        return not is_cyrillic(self.word_at(index)) or any(token.word in _TO for token in self.tokens[index:])

    def word_at(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _phrase_after(self, index: int, closers: frozenset[str]) -> list[Term]:
        end = index + 1
        while (
            end < len(self.tokens)
            and self.clauses[end] == self.clauses[index]
            and self.tokens[end].word not in closers | {"for", "in", "для"}
            and self.roles[end] is not Role.CHANGE
        ):
            end += 1
        return [term for term in self.terms if index < term.index < end]
