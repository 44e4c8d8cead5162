"""Tokens for English, Chinese and Russian, with their places in the text."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from Stemmer import Stemmer

from webapp.domain import Span

_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_WORD = rf"[^\W{_HAN}]"
_TOKEN = re.compile(
    rf"""(?P<han>[{_HAN}]+)
    | [a-z]+://[^\s{_HAN}，。；）]*[^\s{_HAN}，。；）.,;:!?)'"]
    | (?:(?<!\w)(?:[~.]?/|[$€£¥#.]|--?))? {_WORD}+
      (?:(?:[-./\\@'’]|(?<=\d)[:,](?=\d)|(?<=\d)[ \u00a0](?=\d{{3}}\b)){_WORD}+)*
      (?:%|\+\+|\#)?
    | \S""",
    re.VERBOSE,
)
_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)
_STEMMERS = {language: Stemmer(language) for language in ("english", "russian")}
_stemming = threading.Lock()  # A stemmer is not thread-safe.


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    word: str
    """Folded for case and width."""
    stem: str
    start: int
    end: int


def is_han(text: str) -> bool:
    return "\u3400" <= text[:1] <= "\u9fff"


def is_proper_noun(han_word: str) -> bool:
    """Whether the dictionary lists it as a place or an organisation. Chinese has no capitals to go by."""
    import rjieba

    return rjieba.tag(han_word, False)[0][1] in ("ns", "nt")


def is_cyrillic(text: str) -> bool:
    return bool(_CYRILLIC.match(text))


def fold(text: str) -> str:
    """The form in which the detector and every search compare texts."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("ё", "е").replace("’", "'")


def stem(word: str) -> str:
    word = word.removesuffix("'s") or word
    if not word.isalpha() or is_han(word):
        return word
    with _stemming:
        return str(_STEMMERS["russian" if is_cyrillic(word) else "english"].stemWord(word))


def tokens(text: str, span: Span | None = None) -> list[Token]:
    """Words, values such as `03:30` and `/var/log`, and single punctuation marks."""
    spans = _spans(text, span or (0, len(text)))
    return [Token(*_forms(text[start:end]), start, end) for start, end in spans]


@lru_cache(maxsize=100_000)
def _forms(text: str) -> tuple[str, str, str]:
    """Cached for speed, and so that a large store holds each word once."""
    word = fold(text)
    return text, word, stem(word)


def _spans(text: str, span: Span) -> Iterator[Span]:
    for match in _TOKEN.finditer(text, *span):
        if match["han"]:
            import rjieba  # Its dictionary takes a quarter of a second to load.

            start = match.start()
            for word in rjieba.cut(match["han"], False):
                yield start, start + len(word)
                start += len(word)
        else:
            yield match.span()


def is_latin(text: str) -> bool:
    """Whether it is written in Latin script, a foreign name or two aside."""
    if text.isascii():
        return True
    letters = [char for char in text if char.isalpha()]
    # A Chinese character says about as much as three letters.
    foreign = sum(
        3 if is_han(char) else char > "\u036f" and not "\u1e00" <= char <= "\u1eff" for char in letters
    )
    return foreign <= 0.2 * len(letters)
