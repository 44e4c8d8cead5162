"""Finding what a person typed, in texts and among ids. Both sides are folded as the tokeniser folds them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from webapp.domain import Span
from webapp.text.tokens import fold

_MOST_PLACES = 50  # For each word. A page shows far fewer.
_NEAR = 120


def search_words(typed: str) -> list[str]:
    return list(dict.fromkeys(fold(typed).split()))


def has_phrase(text: str, typed: str) -> bool:
    """Whether it has these words in this order, however they are spaced."""
    return " ".join(fold(typed).split()) in " ".join(fold(text).split())


def fitting_ids(typed: str, ids: Iterable[str]) -> list[str]:
    """The ids that start with it, or only the one that it spells out: `M_1` does not mean `m_10`."""
    prefix = fold(typed).strip()
    fitting = [each for each in ids if prefix and fold(each).startswith(prefix)]
    return [each for each in fitting if fold(each) == prefix] or fitting


def matches(text: str, words: Sequence[str]) -> list[Span]:
    """Where the search words stand in the stored text, from the place where most of them are together."""
    found = sorted((span, word) for word in words for span in islice(_places(text, word), _MOST_PLACES))
    starts = [start for (start, _), _ in found]

    def words_near(index: int) -> int:
        return len({word for _, word in found[index : bisect_right(starts, starts[index] + _NEAR)]})

    best = max(range(len(found)), key=words_near, default=0)
    return [span for span, _ in found[best:]]


def _places(text: str, word: str) -> Iterator[Span]:
    for run in re.finditer(r"\S+", text):
        folded = fold(run[0])
        at = folded.find(word)
        while at >= 0:
            start, end = _before_folding(run[0], at, at + len(word))
            yield run.start() + start, run.start() + end
            at = folded.find(word, at + len(word))


def _before_folding(text: str, start: int, end: int) -> Span:
    """Folding moves what follows it: "ß" grows to two letters, and a letter and its accent shrink to one."""

    def folded_length(length: int) -> int:
        return len(fold(text[:length]))

    lengths = range(len(text) + 1)
    whole_end = folded_length(bisect_left(lengths, end, key=folded_length))
    first, last = (bisect_right(lengths, edge, key=folded_length) - 1 for edge in (start, whole_end))
    return first, last
