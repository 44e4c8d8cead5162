"""The words in which two versions of a text differ."""

import re
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq

from webapp.domain import Span

_WORD = re.compile(r"[^\W\u3040-\u9fff]+(?:[.:/-][^\W\u3040-\u9fff]+)*|\s+|.", re.DOTALL)
_MOST_COMPARISONS = 1_000_000


def changed_spans(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What was removed from `old`, and what was added in `new`."""
    olds, news = _WORD.findall(old), _WORD.findall(new)
    head = _common_length(olds, news)
    tail = _common_length(olds[head:][::-1], news[head:][::-1])
    ours, theirs = olds[head : len(olds) - tail], news[head : len(news) - tail]
    changes = [(0, len(ours), 0, len(theirs))]
    if len(ours) * len(theirs) <= _MOST_COMPARISONS:  # The matcher is quadratic.
        steps = SequenceMatcher(str.isspace, ours, theirs, autojunk=False).get_opcodes()
        changes = [step[1:] for step in steps if step[0] != "equal"]
    return (
        _spans(olds, [(head + change[0], head + change[1]) for change in changes]),
        _spans(news, [(head + change[2], head + change[3]) for change in changes]),
    )


def _common_length(one: list[str], other: list[str]) -> int:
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
