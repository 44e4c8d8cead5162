"""What each word of a statement is: a term of some kind, or a word with a role such as negation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from webapp.detect.language import lexicon
from webapp.detect.language.lexicon import Role
from webapp.text.tokens import Token, is_cyrillic, is_han, is_proper_noun

_HAN_NUMBER = re.compile(r"[一二两三四五六七八九十百半]+(个?[月天周年点次岁]半?|分钟|个?小时)?")
_HAN_DAY = re.compile(r"每?(周|星期)[一二三四五六日天]")
_IDENTIFIER = re.compile(r"#\d+|[a-z]{2,}-\d{2}[\d-]*|(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}")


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

    @property
    def is_identifier(self) -> bool:
        """Of a ticket, an advisory or a commit."""
        return bool(_IDENTIFIER.fullmatch(self.token.word))


def kind_of(token: Token, first: bool, in_latin_text: bool) -> Kind:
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


def is_content(token: Token) -> bool:
    """A word that says something by itself."""
    has_no_role = (token.word,) not in lexicon.ROLES and token.stem not in lexicon.LABELS
    return has_no_role and any(map(str.isalnum, token.word))


def roles_of(tokens: Sequence[Token]) -> list[Role | None]:
    roles: list[Role | None] = []
    while len(roles) < len(tokens):
        ahead = tuple(token.word for token in tokens[len(roles) : len(roles) + 3])
        size = next((size for size in (3, 2, 1) if size <= len(ahead) and ahead[:size] in lexicon.ROLES), 0)
        if size:
            roles += [lexicon.ROLES[ahead[:size]]] * size
        else:
            roles.append(None if any(char.isalnum() for char in ahead[0]) else Role.FILLER)
    return roles
