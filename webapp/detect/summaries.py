"""Proposes for a summary the word replacements that a correction makes in its memory's text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from webapp.decay.credentials import MASK
from webapp.detect.language.terms import is_content
from webapp.domain import Span
from webapp.text.diff import WORD, changed_ranges
from webapp.text.tokens import tokens

_LONGEST_SWAP, _FEWEST_ANCHORS, _SHORTEST_NAME = 4, 2, 3
_DIVIDERS = frozenset(".,;!?。，；！？")


@dataclass(frozen=True)
class _Swap:
    old: Sequence[str]
    """In lower case, as are the words on either side."""
    before: str
    after: str
    new: str
    is_distinct: bool
    """Whether the old words mean the same wherever they stand. "5" and "on" do not."""
    opens_sentence: bool


def mended(summary: str, old_text: str, new_text: str) -> str:
    """The texts have their secrets masked, and no secret is copied into the summary."""
    spans, words = _words(summary)
    fitting: dict[Span, set[str]] = {}
    for swap in _swaps(old_text, new_text):
        for at in _occurrences(swap.old, words):
            end = at + len(swap.old)
            sides = (swap.before, _nearest(words[:at][::-1])), (swap.after, _nearest(words[end:]))
            if swap.is_distinct or any(ours and ours == theirs for ours, theirs in sides):
                span = spans[at][0], spans[end - 1][1]
                fitting.setdefault(span, set()).add(_cased(swap, summary[slice(*span)]))
    limit = len(summary)
    for (start, end), values in sorted(fitting.items(), reverse=True):
        if len(values) == 1 and end <= limit:
            summary, limit = summary[:start] + values.pop() + summary[end:], start
    return summary


def _swaps(old_text: str, new_text: str) -> Iterator[_Swap]:
    (old_spans, olds), (new_spans, news) = _words(old_text), _words(new_text)
    for (first, end), (new_first, new_end), anchors in _changes(olds, news):
        old, added = olds[first:end], news[new_first:new_end]
        if not (_said(old) and _said(added)):
            continue
        new = new_text[new_spans[new_first][0] : new_spans[new_end - 1][1]]
        # In a text that was written anew, words fall opposite each other by chance.
        is_anchored = anchors >= min(_FEWEST_ANCHORS, _said(olds) - _said(old))
        is_in_proportion = _said(added) <= max(_LONGEST_SWAP, 2 * _said(old))
        if is_anchored and is_in_proportion and MASK[0] not in new + "".join(old) and "\n" not in new:
            written = old_text[old_spans[first][0] : old_spans[end - 1][1]]
            is_named = any(is_content(token) for token in tokens(written, (0, len(written))))
            is_gone = not any(True for _ in _occurrences(old, news))
            yield _Swap(
                old,
                _nearest(olds[:first][::-1]),
                _nearest(olds[end:]),
                new,
                is_distinct=is_gone and is_named and len(written) >= _SHORTEST_NAME,
                opens_sentence=written[0].isupper() and (not first or olds[first - 1] in ".!?"),
            )


def _changes(olds: list[str], news: list[str]) -> Iterator[tuple[Span, Span, int]]:
    """The old and the new range of each change, and how many unchanged words adjoin it.

    A value often changes just where a sentence is added or dropped, so a change is cut at its clauses.
    """
    changes = changed_ranges(olds, news)
    edges = [0, *(edge for change in changes for edge in change[:2]), len(olds)]
    for number, (first, end, new_first, new_end) in enumerate(changes):
        before, after = _said(olds[edges[2 * number] : first]), _said(olds[end : edges[2 * number + 3]])
        ours, theirs = _clauses(olds, first, end), _clauses(news, new_first, new_end)
        if len(ours) == len(theirs) == 1:
            yield ours[0], theirs[0], before + after
            continue
        if first and olds[first - 1] not in _DIVIDERS:
            yield ours[0], theirs[0], before
        if end < len(olds) and olds[end] not in _DIVIDERS:
            yield ours[-1], theirs[-1], after


def _clauses(words: Sequence[str], first: int, end: int) -> list[Span]:
    dividers = [first - 1, *(at for at in range(first, end) if words[at] in _DIVIDERS), end]
    return [(start + 1, stop) for start, stop in pairwise(dividers)]


def _words(text: str) -> tuple[list[Span], list[str]]:
    """With punctuation, and in lower case."""
    found = [word for word in WORD.finditer(text) if not word[0].isspace()]
    return [word.span() for word in found], [word[0].lower() for word in found]


def _said(words: Sequence[str]) -> int:
    return sum(word[0].isalnum() for word in words)


def _nearest(words: Sequence[str]) -> str:
    return next((word for word in words if word[0].isalnum()), "")


def _occurrences(phrase: Sequence[str], words: Sequence[str]) -> Iterator[int]:
    return (at for at in range(len(words)) if words[at : at + len(phrase)] == phrase)


def _cased(swap: _Swap, replaced: str) -> str:
    """A capital that only opened a sentence is not carried into the middle of the summary."""
    is_plain = swap.new.split()[0].istitle()
    if swap.opens_sentence and is_plain and replaced[0].islower():
        return swap.new[0].lower() + swap.new[1:]
    return swap.new
