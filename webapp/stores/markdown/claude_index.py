"""Claude Code's MEMORY.md: its index lines, and how much of it is loaded."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import unquote

from webapp.domain import Span
from webapp.stores.markdown.outline import LINE_END, Block, Shape, outline

NAME, LOADED_LINES, LOADED_CHARACTERS = "MEMORY.md", 200, 25_000
_INDEX_LINE = re.compile(
    r"""\s*(?:[-*+]\s+)? \** \[(?P<title>[^\r\n]{0,300}?)\] \( <?(?P<target>[^)>\r\n]+)>? \) \**
    (?: \s*(?:[—–:：]+|-+\s|(?=\())\s* (?P<hook>.*) )?""",
    re.VERBOSE | re.DOTALL,
)
_CHILD = re.compile(r"[\r\n]\s*(?:[-*+]|\d+\.)\s|\n\s*\n")
_NOT_LOCAL = re.compile(r"[a-z][\w+.-]*:|[/\\#]", re.IGNORECASE)
_FILE_OR_FOLDER = re.compile(r"\]\(<?([^)>\r\n]+)|([\w./-]{1,200}\.md)\b")


@dataclass(frozen=True)
class IndexLine:
    block: Block
    target: str
    title: Span
    hook: Span | None


@dataclass(frozen=True)
class Index:
    source: str

    @cached_property
    def lines(self) -> Sequence[IndexLine]:
        return list(filter(None, map(_index_line, outline(self.source))))

    def lines_for(self, name: str) -> list[IndexLine]:
        return [line for line in self.lines if line.target == name]

    @cached_property
    def mentions(self) -> dict[str, int]:
        """Where each file or folder is first named, in an index line or in any other way."""
        found = reversed(list(_FILE_OR_FOLDER.finditer(self.source)))
        return {_name_of(match[1] or match[2]): match.start() for match in found}

    @cached_property
    def line_count(self) -> int:
        return len(list(self._counted_lines()))

    @cached_property
    def loaded_until(self) -> int:
        """The offset of the first line that is not loaded."""
        characters = 0
        for number, (start, end) in enumerate(self._counted_lines()):
            characters += end - start
            if number >= LOADED_LINES or characters > LOADED_CHARACTERS:
                return start
        return len(self.source)

    def _counted_lines(self) -> Iterator[Span]:
        """Claude Code removes block comments before it counts."""
        comments = [b for b in outline(self.source) if b.shape is Shape.MARKUP and "<!--" in b.written]
        edges = [
            0,
            *(edge for block in comments for edge in (block.start, block.end)),
            len(self.source.rstrip()),
        ]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            ends = [found.end() for found in LINE_END.finditer(self.source, start, end)]
            yield from (span for span in zip([start, *ends], [*ends, end], strict=True) if span[0] < span[1])


index_of = lru_cache(maxsize=4)(Index)  # Every topic file asks for the same index.


def _index_line(block: Block) -> IndexLine | None:
    written = block.written.rstrip()
    is_one_item = block.shape is Shape.BULLET and not _CHILD.search(written)
    is_one_line = block.shape is Shape.PARAGRAPH and not LINE_END.search(written)
    found = _INDEX_LINE.fullmatch(written) if is_one_item or is_one_line else None
    if not found or _NOT_LOCAL.match(found["target"]):
        return None
    title, hook = (
        (block.start + found.start(part), block.start + found.end(part)) for part in ("title", "hook")
    )
    return IndexLine(block, _name_of(found["target"]), title, hook if found["hook"] else None)


def _name_of(target: str) -> str:
    return posixpath.normpath(unquote(re.split(r'#| "', target)[0]).strip())
