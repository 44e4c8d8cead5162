"""The top-level blocks of a Markdown file, with their places in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from markdown_it.token import Token

from webapp.domain import Span, digest
from webapp.stores.markdown import front_matter
from webapp.text.markdown import PARSER, normalised

LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = r"<!--(?:(?!-->|<!--).)*+-->"
# Code comes first, so that a comment inside it stays. The last two are OpenClaw's suffixes.
_HIDDEN = re.compile(
    rf"""(?P<code> (?<!`)(?P<ticks>`++).{{1,20000}}?(?P=ticks) | ~~~.{{1,20000}}?~~~ )
    | (?<![^\r\n]) [ \t]*+ {_COMMENT} [ \t]*+ (?:\r\n?|\n)
    | [ ]? {_COMMENT}
    | [ ]? \[(?:(?:score|recalls|signals|avg|source)=[^\s\]]+[ ]?){{2,}}\]
    | [ ]? Source:[ ]\S+\#L\d+(?:-L\d+)?""",
    re.VERBOSE | re.DOTALL,
)
_MAY_HIDE = re.compile(r"<!--|\[(?:score|recalls|signals|avg|source)=|Source: ")
# Notes also put "---" under a sentence as a rule, so only a short label with a longer line counts.
_UNDERLINED = re.compile(
    r"(?:\A|(?<=\n\n)|(?<=\n \n))([^\W_][^\n.。|]{0,60})\n(?:(={3,})|-{4,}) *$", re.MULTILINE
)
_DREAM = re.compile(r"<!-- openclaw:dreaming:[\w-]+:(start|end) -->")


class Shape(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    BULLET = auto()
    """With its children."""
    NUMBERED = auto()
    """A whole numbered list, since its items are usually steps."""
    VERBATIM = auto()
    """A table, code or a quotation."""
    MARKUP = auto()
    """A comment or a rule."""
    LINK = auto()
    """A line of an index, which is always an entry by itself."""
    FOREIGN = auto()
    """Words that are no memory, and that no entry may take with it."""


_SHAPES = {
    "heading_open": Shape.HEADING,
    "paragraph_open": Shape.PARAGRAPH,
    "html_block": Shape.PARAGRAPH,
    "list_item_open": Shape.BULLET,
    "ordered_list_open": Shape.NUMBERED,
    "hr": Shape.MARKUP,
}


@dataclass(frozen=True)
class Block:
    shape: Shape
    start: int
    written: str
    """Whole lines, with no blank one at either end."""
    above: tuple["Block", ...]
    """The headings that it stands under, outermost first."""
    level: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @cached_property
    def text(self) -> str:
        return visible(self.written)

    @cached_property
    def key(self) -> str:
        """Finds the block again after other edits, without keeping its words."""
        return digest(" ".join(self.written.split()))[:8]


def hidden_spans(written: str) -> list[Span]:
    """Comments and score suffixes, which state no facts."""
    found = _HIDDEN.finditer(written) if _MAY_HIDE.search(written) else ()
    return [match.span() for match in found if not match["code"]]


def visible(written: str) -> str:
    edges = [0, *(edge for span in hidden_spans(written) for edge in span), len(written)]
    shown = "".join(written[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n".join(line.rstrip(" \t") for line in LINE_END.split(shown)).strip()


@lru_cache(maxsize=32)  # A write asks about the same file once for every memory.
def outline(source: str) -> Sequence[Block]:
    blocks: list[Block] = []
    above: tuple[Block, ...] = ()
    is_dream = False
    for token, start, written in _top_level(source):
        shape, level = _SHAPES.get(token.type, Shape.VERBATIM), 0
        if token.type == "html_block" and not visible(written):
            shape = Shape.MARKUP
            is_dream = dream[1] == "start" if (dream := _DREAM.search(written)) else is_dream
        if is_dream:
            shape = Shape.FOREIGN
        if shape is Shape.HEADING:
            level = int(token.tag[1])
            above = tuple(heading for heading in above if heading.level < level)
        blocks.append(Block(shape, start, written, above, level))
        above += (blocks[-1],) if level else ()
    return blocks


def _top_level(source: str) -> Iterator[tuple[Token, int, str]]:
    first = front_matter.end_of(source)
    starts = [first, *(end.end() for end in LINE_END.finditer(source, first)), len(source)]
    in_bullets = False
    # Text that was pasted from a web page has no-break spaces after its markers.
    text = normalised(source[first:]).replace("\xa0", " ")
    for token in PARSER.parse(_UNDERLINED.sub(lambda m: f"{'#' if m[2] else '##'} {m[1]}\n", text)):
        if token.level == 0:
            in_bullets = token.type == "bullet_list_open"
        if token.map and token.level == in_bullets:
            line, end = token.map
            while end > line + 1 and not source[starts[end - 1] : starts[end]].strip():
                end -= 1
            end += token.type == "heading_open" and source[starts[line]].isalnum()  # Its underline.
            yield token, starts[line], source[starts[line] : starts[end]]
