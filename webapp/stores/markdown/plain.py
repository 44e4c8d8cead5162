"""Any other Markdown file or folder, such as a memory bank, GEMINI.md or AGENTS.md."""

import os
import re
from collections.abc import Container, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from webapp.domain import Memory, Store
from webapp.errors import Refused
from webapp.settings import AddedStore, Settings
from webapp.stores import dsh, hermes, naming
from webapp.stores.base import Kind, Snapshot
from webapp.stores.markdown import claude_folders, git_dates, listing, openclaw, openclaw_workspaces, writer
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.kind import markdown_kind
from webapp.stores.markdown.reader import MarkdownReader

_MARK_CAVEAT = "An agent cannot see a mark, and goes on reading the entry until it is purged."
_RUNNING_SESSION = "An agent's session that is under way keeps its own copy until it ends."
_RULE_FILE = re.compile(r"(?:agents|claude(?:\.local)?|gemini|qwen|copilot-instructions)\.md", re.IGNORECASE)
_ADMINISTRATORS = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:/Program Files/ClaudeCode",
)


class _Reader(MarkdownReader):
    @cached_property
    def _openclaws(self) -> Container[Path]:
        return openclaw_workspaces.linked_to()

    def is_skipped(self, path: Path) -> bool:
        if path in self._openclaws:
            return True
        if path.is_dir():
            return _is_of_another_kind(path)
        is_linked_in = path.is_symlink() and _is_of_another_kind(path.resolve().parent)
        return is_linked_in or naming.is_project_document(path)

    def memories_of(self, document: Document) -> Mapping[str, Memory]:
        """Each rule file is loaded by its own agent or for its own folder, so none replaces another."""
        if self.is_one_file or not _RULE_FILE.fullmatch(document.path.name):
            return document.memories
        return {i: replace(m, scope=m.scope or document.name) for i, m in document.memories.items()}

    def snapshot(self, documents: Sequence[Document], memories: Mapping[str, Memory]) -> Snapshot:
        return Snapshot(memories, mark_caveat=_MARK_CAVEAT, project_dir=_project_of(self.root))


def _is_of_another_kind(folder: Path) -> bool:
    """Those kinds have rules, locks and indexes that an edit of plain Markdown would go round."""
    try:
        dsh.KIND.stores_at(folder)
        hermes.KIND.stores_at(folder)
    except Refused:
        return True
    return openclaw_workspaces.looks_like_one(folder) or claude_folders.is_memory_folder(folder)


def _project_of(folder: Path) -> Path | None:
    """A repository of dotfiles is no project."""
    repository = git_dates.repository_of(folder)
    return repository if repository and repository != Path.home() and repository.name[:1] != "." else None


def _open_writer(store: Store, settings: Settings) -> AbstractContextManager[writer.MarkdownWriter]:
    openclaw.require_outside(reader := _Reader(store))
    return nullcontext(writer.MarkdownWriter(reader))


def _stores_at(path: Path) -> list[AddedStore]:
    if any(path.is_relative_to(os.path.realpath(folder)) for folder in _ADMINISTRATORS):
        raise Refused(f"{path} is an administrator's file, which is not ours to change.")
    name = "/".join(filter(None, [*naming.owners_of(path)[:1], path.name]))
    names = _Reader(Store(KIND.name, name, name, path, path.parent, path.name)).names()
    return (
        [AddedStore(KIND.name, name, path)]
        if any(n.lower().endswith(listing.SUFFIXES) for n in names)
        else []
    )


KIND: Kind = replace(
    markdown_kind("markdown", "Markdown", _Reader, _open_writer),
    stores_at=_stores_at,
    purge_caveat=_RUNNING_SESSION,
    correction_caveat=_RUNNING_SESSION,
    erase_caveat="If the file is in git, its history keeps the text.",
)
