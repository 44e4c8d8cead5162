"""The parts of a long text that stay in view: the words that matter, and enough to place them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from webapp.domain import Span

_CONTEXT = 110
_SHORTEST_FOLD = 120  # A shorter one saves less room than its button takes.
_SHORTEST_OPENING = 20
_SHORTEST_WRAPPED = 50
_GOES_ON = re.compile(r"(?<![.:|。：])\r?\n[ \t]*(?![\s#>|]|[-*+] |\d+[.)] |```|\*\*|[A-Z][\w ]{1,20}:)")
_SENTENCE_ENDS = re.compile(r"\r?\n|(?<!\d)[.!?;] +|[。！？；]")
_PARAGRAPH_ENDS = re.compile(r"\n[ \t\r]*\n")
_WORD_ENDS = re.compile(r"\s+|[，、：]")


def is_wrapped(text: str, line_end: int) -> bool:
    """Whether a line ends only because its writer keeps lines short."""
    line = text[max(line_end - _SHORTEST_WRAPPED, 0) : line_end]
    return len(line) == _SHORTEST_WRAPPED and "\n" not in line and bool(_GOES_ON.match(text, line_end))


def in_view(text: str, spans: Sequence[Span], room: int) -> list[Span]:
    """In order and apart. With no `spans`, or with little else, about `room` characters from the start."""
    if len(text) < room + _SHORTEST_FOLD:
        return [(0, len(text))]
    if len(text) - sum(end - start for start, end in spans) < _SHORTEST_FOLD:
        spans = ()
    cuts = Cuts(text)
    parts = [(0, cuts.after(_SHORTEST_OPENING if spans else room - _CONTEXT, _CONTEXT))]
    for start, end in sorted(spans):
        first, last = cuts.around(start, end)
        if first - parts[-1][1] < _SHORTEST_FOLD:
            parts[-1] = parts[-1][0], max(last, parts[-1][1])
        else:
            parts.append((first, last))
    if len(text) - parts[-1][1] < _SHORTEST_FOLD:
        parts[-1] = parts[-1][0], len(text)
    return parts


class Cuts:
    """Where to cut a text: at a sentence's edge within reach, or else at a word's."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        self._paragraphs = [0, *(end.end() for end in _PARAGRAPH_ENDS.finditer(text)), len(text)]
        sentences = (end.end() for end in _SENTENCE_ENDS.finditer(text) if not is_wrapped(text, end.start()))
        words = (end.end() for end in _WORD_ENDS.finditer(text))
        self._edges = [[0, *ends, len(text)] for ends in (sentences, words)]

    def around(self, start: int, end: int) -> Span:
        """The neighbouring sentences, but nothing of another paragraph."""
        opens, closes = self._paragraphs[bisect_right(self._paragraphs, start) - 1], self._paragraph_end(end)
        return max(self.before(start, _CONTEXT), opens), min(self.after(end, _CONTEXT), closes)

    def _paragraph_end(self, at: int) -> int:
        return self._paragraphs[min(bisect_left(self._paragraphs, at), len(self._paragraphs) - 1)]

    def before(self, at: int, reach: int) -> int:
        furthest = max(at - reach, 0)
        found = (edges[bisect_left(edges, furthest)] for edges in self._edges)
        return next((edge for edge in found if edge <= at), furthest)

    def after(self, at: int, reach: int) -> int:
        furthest = min(at + reach, self._length)
        found = (edges[bisect_right(edges, furthest) - 1] for edges in self._edges)
        return next((edge for edge in found if edge >= at), furthest)
