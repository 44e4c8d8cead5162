"""The parts of a long text that stay in view: the words that matter, and enough to place them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from webapp.domain import Span

_CONTEXT = 110
_SHORTEST_FOLD = 120  # A shorter one saves less room than its button takes.
_SENTENCE_ENDS = re.compile(r"\n+|(?<!\d)[.!?;] +|[。！？；]")
_WORD_ENDS = re.compile(r"\s+|[，、：]")


def in_view(text: str, spans: Sequence[Span], room: int) -> list[Span]:
    """In order and apart. With no `spans`, about `room` characters from the start."""
    if len(text) < room + _SHORTEST_FOLD:
        return [(0, len(text))]
    cuts = Cuts(text)
    parts = [(0, 0 if spans else cuts.after(room - _CONTEXT, _CONTEXT))]
    for start, end in sorted(spans):
        first, last = cuts.before(start, _CONTEXT), cuts.after(end, _CONTEXT)
        if first - parts[-1][1] < _SHORTEST_FOLD:
            parts[-1] = parts[-1][0], max(last, parts[-1][1])
        else:
            parts.append((first, last))
    if len(text) - parts[-1][1] < _SHORTEST_FOLD:
        parts[-1] = parts[-1][0], len(text)
    return [(start, end) for start, end in parts if start < end]


class Cuts:
    """Where to cut a text: at a sentence's edge within reach, or else at a word's."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        self._edges = [
            [0, *(found.end() for found in pattern.finditer(text)), len(text)]
            for pattern in (_SENTENCE_ENDS, _WORD_ENDS)
        ]

    def before(self, at: int, reach: int) -> int:
        furthest = max(at - reach, 0)
        found = (edges[bisect_left(edges, furthest)] for edges in self._edges)
        return next((edge for edge in found if edge <= at), furthest)

    def after(self, at: int, reach: int) -> int:
        furthest = min(at + reach, self._length)
        found = (edges[bisect_right(edges, furthest) - 1] for edges in self._edges)
        return next((edge for edge in found if edge >= at), furthest)
