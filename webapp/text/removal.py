"""Takes words out of a text, with the punctuation, list marker or line that they would leave behind."""

import re
from collections.abc import Iterable

from webapp.domain import Span, words_of

_JOINER = r"(?:\b(?:and|but|or|so|while|и|а|но)\s+|并且|而且|但是)"
_LINE_START = re.compile(r"[ \t>]*(?:(?:[-*+•]|\d\d?[.)])[ \t]+)?(?:\[[ xX]\][ \t]+)?")
_JOINED_BEFORE = re.compile(rf"(?:[ ]*[,;，；、][ ]*|[ ]+(?:--|[—–-])[ ]+|[ ]+(?=\w)){_JOINER}?\Z")
_JOINED_AFTER = re.compile(rf"(?:[ ]*[,;，；、][ ]*|[ ]+(?:--|[—–-])[ ]+|[ ]*){_JOINER}?")
_STOP = re.compile(r"[.!?。！？]*[ \t]*")
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\]]\**[ \t]|[。！？：])[ \t]*\Z")
_BRACKETS = {"(": ")", "（": "）"}
_LABEL_ITEM = re.compile(r"[ \t]*[-*+•][ \t]+[^:：]{1,30}[:：]\**[ \t]*")
_NEARBY = 20
# A line end divides clauses unless it only wraps one.
_DIVIDER = re.compile(r"[,;:.!?](?=\s|\Z)|[，；：。！？|(（\]）)]|[ ](?:--|[—–])[ ]|\n(?![ ]*[a-zа-я])")
_ASIDE = re.compile(
    rf"(?s)[ ]*(?:[(（][^()（）]{{0,200}}[)）]|,\s+(?:which|котор)(?:(?!{_DIVIDER.pattern}).)*)"
)
_MOST_WORDS_ABSORBED, _FARTHEST = 2, 300


def as_clause(text: str, span: Span) -> tuple[Span, bool]:
    """The span with its aside and any stray words of its clause, and whether that makes a whole clause."""
    start, end = span
    end = aside.end() if (aside := _ASIDE.match(text, end)) else end
    before = _DIVIDER.split(text[max(start - _FARTHEST, 0) : start])[-1]
    before = before[marker.end() :] if (marker := _LINE_START.match(before)) else before
    after = _DIVIDER.split(text[end : end + _FARTHEST], maxsplit=1)[0]
    opens, closes = (
        len(words_of(side)) <= _MOST_WORDS_ABSORBED for side in (re.sub(_JOINER, "", before), after)
    )
    start -= len(before.lstrip(" *")) * opens
    end += len(after.rstrip()) * closes
    is_joined_before, is_joined_after = re.search(rf"{_JOINER}\Z", before), re.match(rf"\s*{_JOINER}", after)
    return (start, end), bool((opens or is_joined_before) and (closes or is_joined_after))


def without(text: str, spans: Iterable[Span]) -> str:
    limit = len(text)
    for start, end in sorted(spans, reverse=True):
        if start < (end := min(end, limit)):
            before, after = _closed_up(text[:start], text[start:end], text[end:])
            text, limit = before + after, len(before)
    return text.strip()


def _closed_up(before: str, removed: str, after: str) -> tuple[str, str]:
    """What remains on each side of the removed words."""
    if before[-1:] in _BRACKETS and after.startswith(_BRACKETS[before[-1]]):
        return before[:-1].rstrip(" "), after[1:]
    line = before.rpartition("\n")[2]
    opens_line = bool(_LINE_START.fullmatch(line))
    opens_sentence = opens_line or bool(_SENTENCE_START.search(line[-_NEARBY:]) or before[-1] in _BRACKETS)
    if not opens_sentence:
        joint = _JOINED_BEFORE.search(before, max(len(before) - _NEARBY, 0))
        stop = removed[-1] if removed[-1] in ".。" else ""
        return (before[: joint.start()] if joint else before.rstrip(" ")), stop + after
    after = _after(_JOINED_AFTER, _after(_STOP, after))
    if after[:1] not in ("", "\r", "\n"):
        is_plain_word = re.match(r"[^\W\d_]+[ ,]", after) and removed[0].isupper()
        return before, after[0].upper() + after[1:] if is_plain_word else after
    if not (opens_line or _LABEL_ITEM.fullmatch(line)):
        return before.rstrip(" \t"), after
    before, after = before[: len(before) - len(line)], after.partition("\n")[2]
    return before, after.lstrip("\r\n") if before.endswith(("\n\n", "\n\r\n")) else after


def _after(pattern: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := pattern.match(text)) else text
