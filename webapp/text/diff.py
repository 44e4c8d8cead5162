"""The words in which two versions of a text differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq

from webapp.domain import Span

WORD = re.compile(r"[^\W\u3040-\u9fff]+(?:[.:/-][^\W\u3040-\u9fff]+)*|\s+|.", re.DOTALL)
_MOST_COMPARISONS = 1_000_000


def changed_spans(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What was removed from `old`, and what was added in `new`."""
    olds, news = WORD.findall(old), WORD.findall(new)
    changes = changed_ranges(olds, news)
    return _spans(olds, [change[:2] for change in changes]), _spans(news, [change[2:] for change in changes])


def place_of_change(old: str, new: str) -> list[Span]:
    """As an empty span, where two texts first differ. A text from which nothing was removed has no other."""
    at = common_length(old, new)
    return [(at, at)] if old != new else []


def changed_ranges(olds: list[str], news: list[str]) -> list[tuple[int, int, int, int]]:
    """For each change, its range in `olds` and then its range in `news`."""
    head = common_length(olds, news)
    tail = common_length(olds[head:][::-1], news[head:][::-1])
    ours, theirs = olds[head : len(olds) - tail], news[head : len(news) - tail]
    changes = [(0, len(ours), 0, len(theirs))]
    if len(ours) * len(theirs) <= _MOST_COMPARISONS:  # The matcher is quadratic.
        steps = SequenceMatcher(str.isspace, ours, theirs, autojunk=False).get_opcodes()
        changes = [step[1:] for step in steps if step[0] != "equal"]
    return [(head + first, head + end, head + start, head + stop) for first, end, start, stop in changes]


def common_length(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _spans(words: list[str], ranges: list[Span]) -> list[Span]:
    """Without the spaces at their edges, unless those are all that changed."""
    starts = [0, *accumulate(map(len, words))]
    spans = []
    for first, end in (each for each in ranges if each[0] < each[1]):
        if end - first > 1:
            first, end = first + words[first].isspace(), end - words[end - 1].isspace()
        spans.append((starts[first], starts[end]))
    return spans
