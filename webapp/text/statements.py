"""Splits a memory into statements, each with its subject. Detection and `would_lose` both read these."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest
from textwrap import dedent

from webapp.domain import Span
from webapp.text.markdown import Block, Kind, blocks, normalised
from webapp.text.tokens import Token, tokens

_HIDDEN = "\x1f"
"""Replaces markup, so that offsets stay valid. Python counts it as white space."""
_INLINE = re.compile(r"(?<!`)(`{1,3})(?P<code>[^`]{1,400})\1|~~[^~]{1,400}~~|\*\*|(?<=\n)(?: {0,8}>)+")
# Suffixes that OpenClaw and Hindsight add. Scores are dropped. Fields are kept, as they tell events apart.
_SCORES = re.compile(r"\[(?:(?:score|recalls|signals|avg|source)=[^\s\]]+ ?){2,}\]\Z")
_FIELDS = re.compile(r" \| (?:When|Involving|Where): ")
_LABEL = re.compile(r"((?:[^:：\n。]|(?<=\d):(?=\d)){1,120}?)(?::[\s\x1f]|：)[\s\x1f]*")
_DATE = re.compile(r"[\[(]?\d{4}[-/年]\d\d?[-/月]\d\d?日?(?:[T ]\d\d:[\d:]+Z?)?[\])]?")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d\d?[.)]|\(\d\d?\))(?:\s+|\Z)")
_PUNCTUATION = re.compile(
    r"""(?P<open>[(（\[“「]) | (?P<close>[)）\]”」]) | (?P<semicolon>[;；]) | (?P<line>\n)
    | (?P<stop>[。！？]+ | (?<![.!?])[.!?]+["']?(?=\s))""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:(?<![\w/-])(?:[^\W\d]|mrs?|dr|st|vs|etc|approx|incl|excl|cf|ca|fig"
    r"|ул|им|тыс|руб|см|напр)|/ \d\d?)\Z",
    re.IGNORECASE,
)
_LONG_SENTENCE, _LONGEST_BRACKET, _NARROWEST_WRAP, _LONGEST_SUBJECT = 260, 300, 55, 160
_LONGEST_COMPARED, _OPENING = 600, 50


@dataclass(frozen=True, slots=True)
class Statement:
    source: str
    """The whole memory."""
    plain: str
    """The same, with its inline markup hidden."""
    code: Set[int]
    """The offsets that lie in inline code."""
    span: Span
    kind: Kind
    subject: tuple[str, ...] = ()
    """The headings, labels and lead-ins that it stands under, outermost first."""
    header: Span | None = None

    @property
    def is_lead_in(self) -> bool:
        """It ends in a colon, so what it says is in the lines below it."""
        return self.plain[self.span[1] - 1] in ":："

    @property
    def is_in_a_document(self) -> bool:
        """Whether its memory has several lines."""
        return self.source.find("\n", 0, -2) >= 0

    @property
    def text(self) -> str:
        """Prose on one line and without markup, a row with its columns, or code as it was indented."""
        if self.kind is Kind.CODE:
            return dedent("\n".join(map(str.rstrip, self.source[slice(*self.span)].splitlines())))
        if self.header:
            columns, cells = (self.words(span).strip("|").split("|") for span in (self.header, self.span))
            named = zip_longest(columns, cells, fillvalue="")
            return "; ".join(f"{name.strip()}: {cell.strip()}" for name, cell in named if cell.strip())
        return self.words(self.span)

    @property
    def is_dated(self) -> bool:
        """Whether it stands under a date, or in a memory that opens with one, as the entries of a log do."""
        return any(_DATE.search(name) for name in (*self.subject, self.source[:_OPENING]))

    def words(self, span: Span) -> str:
        return _words(self.plain, span)

    def excerpt(self, span: Span) -> str:
        """As it was written, with the backticks and stars at its edges."""
        return self.source[slice(*with_markup(self.plain, span))]

    def tokens(self) -> list[Token]:
        return tokens(self.plain, self.span)


@lru_cache(maxsize=2048)  # Flags and the detector read each memory three times between them.
def statements(text: str) -> list[Statement]:
    """The statements in order. Every word is in one of them, other than list numbers and scores."""
    source = normalised(text)
    parsed = blocks(source)
    plain, code = _without_markup(source, parsed)
    found: list[Statement] = []
    title: tuple[str, ...] = ()
    for block in parsed:
        above = tuple(_subject(plain, span) for span in block.above)
        for span, kind in _pieces(plain, code, block):
            if not any(map(str.isalnum, plain[slice(*span)])) and kind is not Kind.CODE:
                continue
            subject = tuple(name for name in title if not any(name in other for other in above)) + above
            span = _trimmed(plain, span, kind)
            found.append(Statement(text, plain, code, span, kind, subject, block.header))
            if len(found) == 1 and block.kind is Kind.TEXT:
                title = _title(found[0])
    return found


def comparable(parsed: Sequence[Statement]) -> list[Statement]:
    """The statements to search for changes. An overlong one is pasted data, and aligning it is quadratic."""
    prose = (each for each in parsed if each.kind in (Kind.TEXT, Kind.ROW))
    return [each for each in prose if each.span[1] - each.span[0] <= _LONGEST_COMPARED]


def with_markup(plain: str, span: Span) -> Span:
    start, end = span
    before, after = plain[max(start - 3, 0) : start], plain[end : end + 3]
    return start - len(before) + len(before.rstrip(_HIDDEN)), end + len(after) - len(after.lstrip(_HIDDEN))


def _words(plain: str, span: Span) -> str:
    return " ".join(plain[slice(*span)].replace(_HIDDEN, "").split())


def _subject(plain: str, span: Span) -> str:
    return _words(plain, (max(span[0], span[1] - _LONGEST_SUBJECT), span[1])).rstrip(":：")


def _title(first: Statement) -> tuple[str, ...]:
    """A label that opens a memory, as in "billing: ...", is the subject of all of it."""
    if first.kind is Kind.HEADING:
        return (first.text.rstrip(":："),)
    label = _LABEL.match(first.plain, *first.span)
    return (first.words(label.span(1)),) if label and len(label[1].split()) <= 6 else ()


def _without_markup(text: str, parsed: list[Block]) -> tuple[str, set[int]]:
    """The text with markup and struck-out words hidden, and the offsets that lie in inline code."""
    plain, code = list(text), set[int]()
    for block in parsed:
        for match in _INLINE.finditer(text, *block.span) if block.kind is not Kind.CODE else ():
            kept = range(*match.span("code"))
            code.update(kept)
            for at in range(*match.span()):
                plain[at] = plain[at] if at in kept else _HIDDEN
    return "".join(plain), code


def _trimmed(plain: str, span: Span, kind: Kind) -> Span:
    piece = plain[slice(*span)]
    start = span[0] if kind is Kind.CODE else span[1] - len(piece.lstrip())
    return start, span[0] + len(piece.rstrip())


def _pieces(plain: str, code: set[int], block: Block) -> Iterator[tuple[Span, Kind]]:
    if block.kind is not Kind.TEXT:
        yield block.span, block.kind
        return
    start, end = block.span
    if scores := _SCORES.search(plain, start, end):
        end = scores.start()
    fields = _FIELDS.search(plain, start, end)
    # A heading is often run into the line below it: "2026-03-15 Release: - Tagged v2".
    if (label := _LABEL.match(plain, start, end)) and not code.intersection([label.end(1)]):
        item = _ITEM.match(plain, label.end(), end)
        if label.end() < end and (item or _DATE.search(label[1])):
            yield (start, label.end()), Kind.HEADING
            start = label.end()
    if (date := _DATE.match(plain, start, end)) and date[0].endswith(("]", ")")) and date.end() < end:
        yield date.span(), Kind.HEADING
        start = date.end()
    for first, last in _sentences(plain, code, (start, fields.start() if fields else end)):
        # The parser can leave list items inside the paragraph before them, so drop their markers here.
        item = _ITEM.match(plain, first, last)
        yield (item.end() if item else first, last), Kind.TEXT
    if fields:
        yield (fields.start(), end), Kind.CODE


def _sentences(plain: str, code: set[int], span: Span) -> Iterator[Span]:
    """Nothing is cut inside brackets or inline code. A semicolon ends a statement only in a long one."""
    start, end = span
    marks: list[re.Match[str]] = []
    opened: list[int] = []
    for mark in (mark for mark in _PUNCTUATION.finditer(plain, start, end) if mark.start() not in code):
        if mark["open"]:
            opened.append(len(marks))
        if not mark["close"]:
            marks.append(mark)
        elif opened and mark.start() - marks[(first := opened.pop())].start() <= _LONGEST_BRACKET:
            del marks[first:]
    semicolons: list[int] = []
    for mark in marks:
        if mark["semicolon"]:
            semicolons.append(mark.end())
        elif _ends_sentence(plain, mark):
            yield from _cut_if_long(start, semicolons, mark.end())
            start, semicolons = mark.end(), []
    yield from _cut_if_long(start, semicolons, end)


def _cut_if_long(start: int, semicolons: Sequence[int], end: int) -> Iterator[Span]:
    return pairwise([start, *(semicolons if end - start > _LONG_SENTENCE else ()), end])


def ends_short_line(text: str, at: int) -> bool:
    """Whether a line ends here, and is too short to be the result of word wrapping."""
    is_short = at < _NARROWEST_WRAP or "\n" in text[at - _NARROWEST_WRAP : at]
    return is_short and text[at : at + 4].lstrip(" ").startswith("\n")


def _ends_sentence(plain: str, mark: re.Match[str]) -> bool:
    at = mark.start()
    if mark["stop"]:
        return mark[0] != "." or not _ABBREVIATION.search(plain, max(at - 8, 0), at)
    if not mark["line"]:
        return False
    # Markdown joins the lines of a paragraph, but people also write one fact to a line.
    line, following = plain[max(at - 4, 0) : at], plain[at : at + 80].lstrip()
    if _ITEM.match(following):
        return True
    if line.rstrip().endswith((",", "，", "、", ":", "：")) or following[:1].islower():
        return False
    label = _LABEL.match(following)
    return ends_short_line(plain, at) or bool(label and len(label[1].split()) <= 3)
