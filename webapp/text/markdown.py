"""The blocks of a Markdown text, each with its place in that text and the headings above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from webapp.domain import Span

# In a memory, "[note]: x" is no link definition, and "---" under a line is a rule rather than an underline.
PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "normalize", "reference", "lheading"])
_FRONT_MATTER = re.compile(r" ?---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_BOLD_LINE = re.compile(r"\*\*[^*\n]{1,60}\*\*[:：]?")


class Kind(Enum):
    TEXT = auto()
    ROW = auto()
    HEADING = auto()
    """Also a table's header row."""
    CODE = auto()
    """Anything that is not prose: code, HTML and front matter."""


@dataclass(frozen=True, slots=True)
class Block:
    span: Span
    kind: Kind
    above: tuple[Span, ...] = ()
    """Its headings and the list items or lead-in that it hangs from, outermost first."""
    header: Span | None = None
    """For a row, the header row of its table."""


def normalised(text: str) -> str:
    """Replaces CR and byte order marks without changing the length, so that offsets stay valid."""
    return text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")


def blocks(source: str) -> list[Block]:
    """The blocks of a normalised text, in order. Every line that has a word is in one of them."""
    found = []
    if front := _FRONT_MATTER.match(source):
        found.append(Block((0, len(front[0].rstrip())), Kind.CODE))
        source = re.sub(r"[^\n]", " ", front[0]) + source[front.end() :]
    return found + list(_Outline(source).read(PARSER.parse(source)))


def _is_indented_like_code(paragraph: str) -> bool:
    """Code that was pasted without a fence: a line that ends in a colon or brace opens a deeper one."""
    lines = paragraph.split("\n")
    depths = [len(line) - len(line.lstrip()) for line in lines]
    return any(
        line.rstrip().endswith((":", "{")) and depths[at + 1] > depths[at] and depths[at + 1] >= 2
        for at, line in enumerate(lines[:-1])
    )


class _Outline:
    """Walks the parser's tokens, and keeps track of what each block stands under."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._headings: list[tuple[int, Span]] = []
        self._parents: list[Span | None] = []
        self._previous: Span | None = None
        self._header: Span | None = None

    def read(self, tokens: Sequence[Token]) -> Iterator[Block]:
        line = 0
        for at, token in enumerate(tokens):
            if token.type.endswith("list_open"):
                self._parents.append(self._lead_in())
            elif token.type.endswith("list_close"):
                self._parents.pop()
                self._previous = None
            elif token.map and (block := self._block(token, token.map, tokens[at - 1])):
                yield from self._skipped_lines(line, token.map[0])
                yield block
                line = token.map[1]
        yield from self._skipped_lines(line, len(self._starts) - 1)

    def _block(self, token: Token, lines: Sequence[int], opener: Token) -> Block | None:
        span = self._span(*lines)
        if token.type in ("fence", "code_block", "html_block"):
            return Block((self._starts[lines[0]], span[1]), Kind.CODE, self._above())
        if token.type == "tr_open":
            if opener.type == "thead_open":
                self._header = span
                return Block(span, Kind.HEADING, self._above())
            return Block(span, Kind.ROW, self._above(), self._header)
        if token.type != "inline" or opener.type not in ("paragraph_open", "heading_open"):
            return None
        first_line = token.content.partition("\n")[0].strip()
        line_end = self._starts[lines[0] + 1]
        span = max(self._source.rfind(first_line, span[0], line_end), span[0]), span[1]
        if opener.type == "heading_open":
            return self._heading(span, int(opener.tag[1]))
        if not self._parents and _BOLD_LINE.fullmatch(token.content) and ":" in token.content[-3:]:
            return self._heading(span, 7)
        self._previous = span
        return Block(span, Kind.CODE if _is_indented_like_code(token.content) else Kind.TEXT, self._above())

    def _heading(self, span: Span, level: int) -> Block:
        self._headings = [heading for heading in self._headings if heading[0] < level]
        block = Block(span, Kind.HEADING, self._above())
        self._headings.append((level, span))
        self._previous = None
        return block

    def _lead_in(self) -> Span | None:
        """The item that a list is nested in, or the paragraph that announces it with a colon."""
        ends_in_colon = self._previous and self._source[slice(*self._previous)].rstrip("*")[-1:] in ":："
        return self._previous if self._parents or ends_in_colon else None

    def _above(self) -> tuple[Span, ...]:
        return (*(span for _, span in self._headings), *filter(None, self._parents))

    def _span(self, first: int, end: int) -> Span:
        start = self._starts[first]
        piece = self._source[start : self._starts[end]]
        return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())

    def _skipped_lines(self, first: int, end: int) -> Iterator[Block]:
        """The parser silently skips what is nested too deeply, and a purge must still count it."""
        if first < end and any(map(str.isalpha, self._source[slice(*(span := self._span(first, end)))])):
            yield Block(span, Kind.CODE)
