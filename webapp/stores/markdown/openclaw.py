"""OpenClaw's workspaces. We only read them, since OpenClaw stops trusting a file that another has changed."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NoReturn

from webapp.domain import Flag, Memory
from webapp.errors import Refused
from webapp.settings import AddedStore
from webapp.stores.base import Kind, Snapshot
from webapp.stores.markdown import openclaw_workspaces, writer
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.entries import Entry
from webapp.stores.markdown.kind import markdown_kind
from webapp.stores.markdown.openclaw_workspaces import MEMORY_PLACES
from webapp.stores.markdown.reader import MarkdownReader

_WHY_NEVER_WRITTEN = "After an outside edit, OpenClaw silently stops loading a memory file."
_MARK_CAVEAT = "OpenClaw cannot see a mark, and goes on using the memory until its agent removes it."
_MACHINE_OUTPUT = ("dreaming", ".dreams")
_LOADED_OF_USER = 4000


class _Reader(MarkdownReader):
    linked_folders = MEMORY_PLACES

    def is_skipped(self, path: Path) -> bool:
        parts = path.relative_to(self.root).parts
        if parts[0] == "users":
            return len(parts) > 1 and (parts[2:] != ("USER.md",) if len(parts) > 2 else not path.is_dir())
        return parts[0] not in MEMORY_PLACES or parts[-1] in _MACHINE_OUTPUT

    def memories_of(self, document: Document) -> Mapping[str, Memory]:
        parts = PurePosixPath(document.name).parts
        return {
            memory_id: replace(
                document.memories[memory_id],
                peer=parts[1] if parts[0] == "users" else "",
                scope=f"the project {project}" if (project := _noted(entry, "project")) else "",
                details=tuple((name.title(), _noted(entry, name)) for name in ("status", "importance")),
            )
            for memory_id, entry in document.entries.items()
        }

    def snapshot(self, documents: Sequence[Document], memories: Mapping[str, Memory]) -> Snapshot:
        flags = [flag for document in documents for flag in _unloaded(document, memories)]
        return Snapshot(memories, mark_caveat=_MARK_CAVEAT, flags=flags)


def _noted(entry: Entry, name: str) -> str:
    """A field of the comments above the entry or after its words."""
    comments = entry.comments + entry.written
    found = re.search(rf"<!--(?:[^>]*\|)? *{name}: *([^|>]+?) *(?:\||-->)", comments)
    return found[1] if found else ""


def _unloaded(document: Document, memories: Mapping[str, Memory]) -> Iterator[Flag]:
    """No setting raises the limit of USER.md. OpenClaw keeps the head and the tail of a longer file."""
    size, head = len(document.source.rstrip()), _LOADED_OF_USER * 3 // 4
    why = f"OpenClaw loads {_LOADED_OF_USER:,} of the file's {size:,} characters, and not the middle."
    for memory_id, entry in document.entries.items() if document.path.name == "USER.md" else ():
        if head <= entry.start and entry.end <= size - (_LOADED_OF_USER - head):
            yield Flag(memories[memory_id], "unloaded", why)


def require_outside(reader: MarkdownReader) -> None:
    """For other kinds' writers: a folder can become a workspace after it was added, or link into one."""
    if workspace := openclaw_workspaces.holding(*((reader.root / name).resolve() for name in reader.names())):
        raise Refused(f"It shares a file with the OpenClaw workspace {workspace}. {_WHY_NEVER_WRITTEN}")


class _Writer(writer.MarkdownWriter):
    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise Refused(_WHY_NEVER_WRITTEN)

    remove = put_back = correct = undo_correction = _refuse


def _find() -> list[AddedStore]:
    return [
        AddedStore(KIND.name, name, folder)
        for folder, name in openclaw_workspaces.configured().items()
        if any(os.path.exists(folder / place) for place in MEMORY_PLACES)
    ]


def _stores_at(path: Path) -> list[AddedStore]:
    known, workspace = openclaw_workspaces.configured(), openclaw_workspaces.holding(path)
    if path.parent == workspace and path.name not in MEMORY_PLACES:
        raise Refused(
            f"{path.name} is no memory file of the OpenClaw workspace {workspace}. Add that folder."
        )
    in_state = [folder for folder in known if folder.parent == path and path.name.startswith(".openclaw")]
    return [AddedStore(KIND.name, known.get(f, f.name), f) for f in ([workspace] if workspace else in_state)]


KIND: Kind = replace(
    markdown_kind(
        "openclaw", "OpenClaw", _Reader, lambda store, settings: nullcontext(_Writer(_Reader(store)))
    ),
    find=_find,
    stores_at=_stores_at,
    label=lambda name: f"{name} (OpenClaw)",
    why_never_written=_WHY_NEVER_WRITTEN,
    erase_caveat="OpenClaw keeps the text in its search index and its saved conversations.",
)
