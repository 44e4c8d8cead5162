"""The pieces of memories that are searched and judged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webapp.detect.shortlist import MOST_SENTENCES, Sentence
from webapp.model import Memory, Span
from webapp.text.tokens import is_han, sentences

_LONGEST = 260
"""In Latin letters. Two passages this long fit in the judge together."""
_PAUSE = re.compile(r"[;；]|[,，、:：—]|\s")


@dataclass(frozen=True, slots=True)
class Passage(Sentence):
    judged: Span
    """A sentence of a short memory is searched by itself, but judged with the rest around it."""


def _width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * sum(map(is_han, text))


def _cut(text: str, span: Span) -> Iterator[Span]:
    """A sentence in pieces that the judge can read to their end."""
    start, end = span
    while _width(text[start : min(end, start + _LONGEST + 1)]) > _LONGEST:
        reach = _LONGEST * _LONGEST // max(_width(text[start : start + _LONGEST]), _LONGEST)
        pauses = list(_PAUSE.finditer(text, start + reach // 3, start + reach))
        marks = [pause for pause in pauses if not pause[0].isspace()] or pauses
        cut = marks[-1].end() if marks else start + reach
        yield start, cut
        start = cut
    if text[start:end].strip():
        yield start, end


def passages(memories: Sequence[Memory]) -> list[Passage]:
    found = []
    for place, memory in enumerate(memories):
        text, whole = memory.text, (0, len(memory.text))
        spans = sentences(text)
        if _width(text) > _LONGEST:
            pieces = [(piece, piece) for span in spans for piece in _cut(text, span)][:MOST_SENTENCES]
        else:
            pieces = [(span, whole) for span in ([whole, *spans] if len(spans) > 1 else spans)]
        found += [Passage(place, span, text[slice(*span)], judged) for span, judged in pieces]
    return found
