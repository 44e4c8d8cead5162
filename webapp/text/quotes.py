"""Finds a model's quotation in the text that it claims to quote."""

import re

from webapp.domain import Span

_MARKUP = r"(?<!\S)(?:[-+•]|\d\d?[.)])(?=\s)|[\s*_~`#>|\\\[\]\ufeff]"
# Link targets are dropped only on a second try, so that an address can be quoted too.
_IGNORED = (re.compile(r"\s"), re.compile(_MARKUP), re.compile(rf"\]\([^()\s]*\)|{_MARKUP}"))
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def locate(quote: str, text: str) -> Span | None:
    """Where the text first has these whole words, apart from spacing, Markdown and curly quotes."""
    if not any(map(str.isalnum, quote)):
        return None
    for ignored in _IGNORED:
        (wanted, _), (searched, offsets) = _without(ignored, quote), _without(ignored, text)
        at = searched.find(wanted) if any(map(str.isalnum, wanted)) else -1
        while at >= 0:
            start, end = offsets[at], offsets[at + len(wanted) - 1] + 1
            if not (_splits_a_word(text, start) or _splits_a_word(text, end)):
                return _with_closing_marks(text, start, end)
            at = searched.find(wanted, at + 1)
    return None


def _with_closing_marks(text: str, start: int, end: int) -> Span:
    """Widens a span that has only one of a pair of marks, so that cutting it out leaves sound Markdown."""
    for mark in ("`", "**"):
        if text.count(mark, start, end) % 2:
            if text.startswith(mark, end):
                end += len(mark)
            elif text.endswith(mark, 0, start):
                start -= len(mark)
    return start, end


def _without(ignored: re.Pattern[str], text: str) -> tuple[str, list[int]]:
    """The characters that are left, and the offset of each in the text."""
    dropped = {at for match in ignored.finditer(text) for at in range(*match.span())}
    offsets = [at for at in range(len(text)) if at not in dropped]
    return "".join(text[at] for at in offsets).translate(_STRAIGHT_QUOTES), offsets


def _splits_a_word(text: str, at: int) -> bool:
    """Only in scripts that put spaces between words: Korean joins particles on, and Chinese has none."""
    around = text[max(at - 1, 0) : at + 1]
    return len(around) == 2 and all(char.isalnum() and char < "\u0e00" for char in around)
