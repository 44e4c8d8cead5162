"""Groups a file's blocks into entries: what a person would keep or delete as a unit.

The rules look at headings and at how blocks open, and never at the length of a list of facts. An edit or a
purge of one bullet therefore leaves the other bullets as they were, with their ids.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from webapp.stores.markdown.outline import Block, Shape, visible

LONGEST_TOPIC_FILE, LONGEST_SECTION = 2000, 4000
_LONGEST_LABEL = 100
DATE = re.compile(r"(?<![\d.])(20\d\d)[-/年.](\d\d?)[-/月.](\d\d?)(?!\d)")
_MARKER = re.compile(r"\s*[-*+]\s+")
_LEAD_IN = re.compile(r".*[:：]\W{0,3}|\*\*[^*\n]+\*\*|\[[^\]\n]+\]", re.DOTALL)
_REASON = re.compile(r"\*\*(?:Why|How to apply)\b")
_ONLY_SAYS_MEMORY = re.compile(r"(?:memory|memories|память|记忆)(?: \([\d-]+\))?$", re.IGNORECASE)
BANK_FILE = r"(?:active|tech(?:nical)?|product|project|system)[ _-]?(?:context|patterns|brief)|progress"
_NAMES_THE_FILE = re.compile(rf"\bmemor(?:y|ies)\b|памят|记忆|\.md\b|^(?:{BANK_FILE})\b", re.IGNORECASE)


class Layout(Enum):
    LIST = auto()
    """Separate facts under headings."""
    SECTIONS = auto()
    """Each section is about one subject, as in a diary."""
    TOPIC = auto()
    """The whole file is about one subject."""


@dataclass(frozen=True)
class Entry:
    blocks: Sequence[Block]
    """All that a purge removes. A section starts with its heading, unless other sections stand under that."""
    start: int
    written: str
    """Its own words as the file has them, without that heading or a bullet's marker."""
    above: Sequence[Block]
    """Its headings, and any lead-in that it shares with other entries."""
    comments: str = ""
    """Those just above it."""

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def is_bullet(self) -> bool:
        return not self.blocks[0].level and self.start > self.blocks[0].start

    @cached_property
    def body(self) -> str:
        return visible(self.written)

    @cached_property
    def titles(self) -> list[str]:
        return list(filter(None, map(title_of, self.above)))


def title_of(heading: Block) -> str:
    """Empty for one such as "Project memory", which tells nothing about a subject."""
    title = " ".join(heading.text.rstrip("=-").split()).strip("#*:： ")
    return "" if (_NAMES_THE_FILE if heading.level == 1 else _ONLY_SAYS_MEMORY).search(title) else title


def entries(source: str, blocks: Sequence[Block], layout: Layout) -> list[Entry]:
    content = _trimmed(blocks)
    if layout is Layout.TOPIC and _fits(content, LONGEST_TOPIC_FILE):
        found = [_entry(source, content, ())] if any(not block.level for block in content) else []
    else:
        found = list(_of_sections(source, blocks, layout))
    return [entry for entry in found if any(map(str.isalnum, entry.body))]


def _of_sections(source: str, blocks: Sequence[Block], layout: Layout) -> Iterator[Entry]:
    parents = {heading.start for block in blocks if block.level for heading in block.above}
    for _, grouped in groupby(
        (b for b in blocks if not b.level), key=lambda b: b.above and b.above[-1].start
    ):
        section = list(grouped)
        above, content = section[0].above, _trimmed(section)
        is_under_title = not above or (above[-1] is blocks[0] and above[-1].level == 1)
        is_whole = layout is Layout.TOPIC or (not is_under_title and _is_one_subject(section, layout))
        if is_whole and _fits(content, LONGEST_SECTION):
            takes_heading = above and above[-1].start not in parents and content[0] is section[0]
            yield _entry(source, content, above, heading=above[-1:] if takes_heading else ())
        else:
            yield from _of_blocks(source, section)


def _is_one_subject(section: Sequence[Block], layout: Layout) -> bool:
    heading = section[0].above[-1]
    title = heading.text.lstrip("#*[ ")
    if _ONLY_SAYS_MEMORY.search(title):
        return False
    if date := DATE.match(title):  # Under a bare date stand the day's separate notes.
        return heading.level > 2 or len(title[date.end() :].strip("]*日 ")) > 0
    first = next((block for block in section if block.shape is not Shape.MARKUP), section[0])
    is_record = first.text.startswith("[") and first.shape is Shape.PARAGRAPH
    is_a_statement = len(title) > _LONGEST_LABEL
    return layout is Layout.SECTIONS or is_a_statement or not (first.shape is Shape.BULLET or is_record)


def _of_blocks(source: str, section: Sequence[Block]) -> Iterator[Entry]:
    groups: list[list[Block]] = []
    for block in section:
        if groups and _continues(groups[-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])
    comments = ""
    for group in groups:
        first = group[0]
        if first.shape in (Shape.MARKUP, Shape.FOREIGN):
            comments += first.written
            continue
        if len(group) == 1 or _fits(group, LONGEST_SECTION):
            yield _entry(source, group, first.above, comments=comments, drops_marker=True)
        elif first.shape is Shape.PARAGRAPH and len(first.text) <= _LONGEST_LABEL:
            yield from (_entry(source, [b], (*first.above, first), drops_marker=True) for b in group[1:])
        else:
            yield from (_entry(source, [block], first.above, drops_marker=True) for block in group)
        comments = ""


def _continues(group: Sequence[Block], block: Block) -> bool:
    last = group[-1]
    if {last.shape, block.shape} & {Shape.MARKUP, Shape.LINK, Shape.FOREIGN}:
        return False
    if block.shape is Shape.PARAGRAPH:
        return bool(_REASON.match(block.text))
    if last.shape is Shape.BULLET:
        return block.shape is Shape.VERBATIM or (len(group) > 1 and block.shape is Shape.BULLET)
    is_announced = last.shape is Shape.PARAGRAPH and bool(_LEAD_IN.fullmatch(last.text))
    return is_announced or block.shape is not Shape.BULLET


def _entry(
    source: str,
    blocks: Sequence[Block],
    above: Sequence[Block],
    heading: Sequence[Block] = (),
    comments: str = "",
    drops_marker: bool = False,
) -> Entry:
    first = blocks[0]
    marker = (
        _MARKER.match(first.written) if drops_marker and first.shape in (Shape.BULLET, Shape.LINK) else None
    )
    start = first.start + (marker.end() if marker else 0)
    return Entry([*heading, *blocks], start, source[start : blocks[-1].end].rstrip(), above, comments)


def _trimmed(blocks: Sequence[Block]) -> Sequence[Block]:
    kept = [at for at, block in enumerate(blocks) if block.shape is not Shape.MARKUP]
    return blocks[kept[0] : kept[-1] + 1] if kept else []


def _fits(blocks: Sequence[Block], limit: int) -> bool:
    is_ours = bool(blocks) and all(block.shape not in (Shape.LINK, Shape.FOREIGN) for block in blocks)
    return is_ours and sum(len(block.text) for block in blocks) <= limit
