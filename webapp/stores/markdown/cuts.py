"""Takes blocks out of a file's text, and puts them back: exactly, or after other edits in their old place."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypedDict

from webapp.domain import digest
from webapp.stores.markdown import front_matter
from webapp.stores.markdown.outline import LINE_END, Block, Shape, outline

_NEIGHBOURS = 20
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")


class Cut(TypedDict):
    written: str
    offset: int
    left: str
    """A digest of the text that the cut left. In that text, `offset` is still right."""
    gap: int
    """The number of blank lines before it."""
    level: int
    """That of the heading that it starts with, or 0."""
    headings: list[tuple[str, str]]
    """The key and the line of each heading that it stands under."""
    keys: list[str]
    """Those of its own blocks."""
    after: list[str]
    before: list[str]
    """The keys of its neighbours, both nearest first."""


def line_end_of(source: str) -> str:
    found = LINE_END.search(source)
    return found[0] if found else os.linesep


class Cutter:
    """Makes several cuts in one text. Undoing them in reverse gives back every character."""

    def __init__(self, source: str) -> None:
        self.left = self._source = source
        self._blocks = outline(source)
        self._index = {block.start: at for at, block in enumerate(self._blocks)}
        keys = _landmarks(self._blocks)
        copies = Counter(keys.values())
        # A repeated line could lead to the wrong place.
        self._keys = {start: key if copies[key] == 1 else "" for start, key in keys.items()}
        self._made: list[tuple[int, int]] = []

    def cut(self, blocks: Sequence[Block]) -> Cut:
        first, source = blocks[0], self._source
        earlier = self._blocks[: self._index[first.start]][::-1][:_NEIGHBOURS]
        later = self._blocks[self._index[blocks[-1].start] + 1 :][:_NEIGHBOURS]
        gap = len(
            LINE_END.findall(source, earlier[0].end if earlier else front_matter.end_of(source), first.start)
        )
        # The blank lines below go too if there are some above, so that none pile up.
        end = _past_blank_lines(source, blocks[-1].end) if gap or not earlier else blocks[-1].end
        offset = first.start - sum(length for start, length in self._made if start < first.start)
        self.left = self.left[:offset] + self.left[offset + end - first.start :]
        self._made.append((first.start, end - first.start))
        if not first.level:
            earlier, later = (
                [b for b in side if _starts(_inside(b)) == _starts(first.above)] for side in (earlier, later)
            )
        return Cut(
            written=source[first.start : end],
            offset=offset,
            left=digest(self.left),
            gap=gap,
            level=first.level,
            headings=[(heading.key, heading.written) for heading in first.above],
            keys=[key for block in blocks if (key := self._keys[block.start])] or [first.key],
            after=[self._keys[block.start] for block in earlier],
            before=[self._keys[block.start] for block in later],
        )


def with_cut_undone(source: str, cut: Cut) -> str:
    if digest(source) == cut["left"]:
        return source[: cut["offset"]] + cut["written"] + source[cut["offset"] :]
    blocks, wanted = outline(source), [key for key, _ in cut["headings"]]
    places = list(_beside_neighbours(blocks, cut))
    for at in places:
        if _keys_above(blocks, at, cut["level"]) == wanted:
            return _inserted(source, blocks, at, cut["written"], cut["gap"])
    paths = [[heading.key for heading in _inside(block)] for block in blocks]
    depth = next((n for n in range(len(wanted), 0, -1) if wanted[:n] in paths), 0)
    if depth < len(wanted) and places:  # Its heading was reworded.
        return _inserted(source, blocks, places[0], cut["written"], cut["gap"])
    missing = "".join(f"{line.rstrip()}\n\n" for _, line in cut["headings"][depth:])
    if missing or cut["level"]:
        inside = [at + 1 for at, path in enumerate(paths) if path[:depth] == wanted[:depth]]
        return _inserted(source, blocks, max(inside, default=0), missing + cut["written"], 1)
    own = [at + 1 for at, path in enumerate(paths) if path == wanted]
    return _inserted(source, blocks, max(own, default=0), cut["written"], cut["gap"])


def _landmarks(blocks: Sequence[Block]) -> dict[int, str]:
    """A key for each block, by its start. Rules and comments are never purged, so they can be counted."""
    seen: Counter[str] = Counter()
    keys = {}
    for block in blocks:
        seen[block.key] += 1
        keys[block.start] = f"{block.key} {seen[block.key]}" if block.shape is Shape.MARKUP else block.key
    return keys


def _beside_neighbours(blocks: Sequence[Block], cut: Cut) -> Iterator[int]:
    """Indexes into `blocks`, the likeliest first."""
    indexes = defaultdict(list)
    for at, key in enumerate(_landmarks(blocks).values()):
        indexes[key].append(at)
    for after, before in zip_longest(cut["after"], cut["before"]):
        for places in ([at + 1 for at in indexes[after]], indexes[before]):
            if not cut["level"]:
                yield from places
            elif len(places) == 1:
                yield _end_of_section(blocks, places[0], cut["level"])


def _end_of_section(blocks: Sequence[Block], at: int, level: int) -> int:
    """A returning heading must not come to stand over another section's last words."""
    end = next((n for n in range(at, len(blocks)) if 0 < blocks[n].level <= level), len(blocks))
    return max((n + 1 for n in range(at, end) if blocks[n].shape is not Shape.MARKUP), default=at)


def _inside(block: Block) -> Sequence[Block]:
    """The headings of whatever follows the block."""
    return (*block.above, block) if block.level else block.above


def _starts(blocks: Sequence[Block]) -> list[int]:
    return [block.start for block in blocks]


def _keys_above(blocks: Sequence[Block], at: int, level: int) -> list[str]:
    return [each.key for each in (_inside(blocks[at - 1]) if at else ()) if not level or each.level < level]


def _past_blank_lines(source: str, offset: int) -> int:
    return found.end() if (found := _BLANK_LINES.match(source, offset)) else offset


def _inserted(source: str, blocks: Sequence[Block], at: int, written: str, gap: int) -> str:
    """Adds the line ends and blank lines that keep it apart from its new neighbours."""
    line_end = line_end_of(source or written)
    offset = blocks[at - 1].end if at else front_matter.end_of(source)
    blanks = list(LINE_END.finditer(source, offset, _past_blank_lines(source, offset)))[:gap]
    head, tail = (
        source[: blanks[-1].end() if blanks else offset],
        source[blanks[-1].end() if blanks else offset :],
    )
    written, own = LINE_END.sub(line_end, written), outline(written)
    if head.lstrip("\ufeff") and not head.endswith(("\r", "\n")):
        head += line_end
    is_close = own[0].shape is Shape.BULLET or (at and blocks[at - 1].shape in (Shape.HEADING, Shape.MARKUP))
    continues_list = at and own[0].shape is blocks[at - 1].shape is Shape.BULLET
    if at and not (blanks or continues_list) and (gap or not is_close):
        head += line_end
    if tail and not written.endswith(line_end):
        written += line_end
    is_apart = written.endswith(line_end * 2) or _past_blank_lines(tail, 0) or at == len(blocks)
    if not (is_apart or own[-1].shape is blocks[at].shape is Shape.BULLET or blocks[at].level):
        written += line_end
    return head + written + tail
