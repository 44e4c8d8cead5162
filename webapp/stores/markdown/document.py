"""One Markdown file, read as entries."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from webapp.domain import Memory
from webapp.stores import entry_ids
from webapp.stores.markdown import git_dates
from webapp.stores.markdown.entries import DATE, Entry, Layout, entries, title_of
from webapp.stores.markdown.outline import Block, Shape

_NAME_PART = re.compile(r"^\d+$|[^\W\d_]+|(?<=\D)\d+")  # A number in front only sorts the files.
_FIELD = re.compile(r"[^:：\n]{1,24}(?::[*\s]|：)")


def place_of(name: str, heading: str) -> str:
    return f"{name}\n{heading}"


@dataclass(frozen=True)
class Document:
    name: str
    """Its path within the store, with forward slashes."""
    path: Path
    source: str
    blocks: Sequence[Block]
    layout: Layout
    subject: str = ""
    """What its name says that it is about: a day, for example."""

    @property
    def is_topic(self) -> bool:
        return self.layout is Layout.TOPIC

    @cached_property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)

    @cached_property
    def repository(self) -> Path | None:
        return git_dates.repository_of(self.path.resolve().parent)

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        found = entries(self.source, self.blocks, self.layout)
        keys = [(place_of(self.name, self._heading(entry)), entry.body) for entry in found]
        return dict(zip(entry_ids.ids_of(keys), found, strict=True))

    @cached_property
    def memories(self) -> Mapping[str, Memory]:
        """Without their dates."""
        return {
            entry_id: Memory(
                entry_id,
                self._text(entry),
                scope=self._scope(entry),
                file=self.name,
                heading=self._heading(entry),
            )
            for entry_id, entry in self.entries.items()
        }

    def require_earliest_copies(self, changing: Sequence[str]) -> None:
        keys = [(place_of(self.name, memory.heading), memory.body) for memory in self.memories.values()]
        entry_ids.require_earliest_copies(keys, changing)

    @cached_property
    def _namesakes(self) -> Mapping[tuple[str, ...], list[int]]:
        """Where the sections start that have the same headings."""
        starts = defaultdict(list)
        for heading in (block for block in self.blocks if block.level):
            starts[tuple(each.key for each in (*heading.above, heading))].append(heading.start)
        return starts

    def _scope(self, entry: Entry) -> str:
        """Sections with one heading may be records, and "Risk: low" in one then does not repeat another's."""
        starts = self._namesakes.get(tuple(heading.key for heading in entry.above), [])
        if len(starts) > 1 and entry.is_bullet and _FIELD.match(entry.body):
            return f"record {bisect(starts, entry.start)} of “{' / '.join(entry.titles)[:40]}”"
        return ""

    def _heading(self, entry: Entry) -> str:
        if DATE.fullmatch(self.subject):
            is_named = any(map(DATE.search, entry.titles))
        else:
            title = " ".join(title_of(heading) for heading in entry.above if heading.level == 1).casefold()
            is_named = all(word in title for word in _NAME_PART.findall(self.subject.casefold()))
        return " / ".join(filter(None, ["" if is_named else self.subject, *entry.titles]))

    def _text(self, entry: Entry) -> str:
        first = next(block for block in entry.blocks if block.end > entry.start)
        gap = " " if entry.is_bullet or first.shape is Shape.PARAGRAPH else "\n"
        return f"{heading}:{gap}{entry.body}" if (heading := self._heading(entry)) else entry.body
