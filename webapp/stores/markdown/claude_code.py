"""Claude Code's auto memory and subagent memory."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from webapp.domain import Store
from webapp.settings import AddedStore, Settings
from webapp.stores.base import Kind
from webapp.stores.markdown import claude_folders, openclaw
from webapp.stores.markdown.claude_reader import ClaudeReader
from webapp.stores.markdown.claude_writer import ClaudeWriter, with_summaries
from webapp.stores.markdown.kind import markdown_kind

_RUNNING_SESSION = "A Claude Code session that is under way remembers the old index, and may write it back."


def _stores(folders: Iterable[Path]) -> list[AddedStore]:
    """People link a project's memory folder into its repository, so one store can have two places."""
    names = {Path(os.path.realpath(folder)): claude_folders.name_of(folder) for folder in folders}
    return [AddedStore(KIND.name, name, path) for path, name in names.items()]


def _stores_at(path: Path) -> list[AddedStore]:
    """A file or folder inside a memory folder means all of that, since its index must be kept in step."""
    around = list(filter(claude_folders.is_memory_folder, (path, *path.parents[:3])))
    return _stores(around[:1] or [*claude_folders.within(path), *claude_folders.within(path / ".claude")])


def _open_writer(store: Store, settings: Settings) -> AbstractContextManager[ClaudeWriter]:
    openclaw.require_outside(reader := ClaudeReader(store))
    return nullcontext(ClaudeWriter(reader))


KIND: Kind = replace(
    markdown_kind("claude-code", "Claude Code", ClaudeReader, _open_writer),
    find=lambda: _stores(claude_folders.on_this_machine()),
    stores_at=_stores_at,
    label=lambda name: f"{name} (Claude Code)",
    with_summaries=with_summaries,
    purge_caveat=f"A topic file and its index line go with the file's last memory. {_RUNNING_SESSION}",
    correction_caveat=_RUNNING_SESSION,
    when_full="Claude Code does not load the lines of MEMORY.md beyond that.",
    erase_caveat="Claude Code keeps the text in its saved sessions, and git keeps what was committed.",
)
