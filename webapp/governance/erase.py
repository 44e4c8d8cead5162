"""Removes a batch's text from our own files, for good."""

from collections.abc import Sequence
from typing import cast

from webapp.errors import Refused
from webapp.governance import trash
from webapp.governance.reconcile import exclusively
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers
from webapp.state.journal import Entry
from webapp.stores.base import Archiving


def erase_batch(workspace: Workspace, batch_id: str) -> int:
    """Returns how many memories."""
    with exclusively(workspace):
        entries = trash.batch(workspace, batch_id).in_trash
        if not entries:
            raise Refused("Nothing of this batch is left in Trash.")
        # Before what Trash lists: if we stop halfway, the batch is still there to erase again.
        _erase_quotes(workspace, entries)
        if not entries[0].archive_key:
            workspace.journal.erase(entries, workspace.now(), workspace.via)
            workspace.journal.file.back_up()  # The last backup still has the text.
    if entries[0].archive_key:
        _erase_forgotten(workspace, entries)
    # An inspection may have saved them again since. One that saves later finds this erasure in the log.
    _erase_quotes(workspace, entries)
    return len(entries)


def _erase_quotes(workspace: Workspace, entries: Sequence[Entry]) -> None:
    for store in {entry.store for entry in entries}:
        workspace.erase_quotes(store, [entry.memory_id for entry in entries if entry.store == store])


def _erase_forgotten(workspace: Workspace, entries: Sequence[Entry]) -> None:
    with Writers(workspace) as writers, writers.change(workspace.store(entries[0].store)) as writer:
        cast(Archiving, writer).erase_forgotten([entry.archive_key for entry in entries])
        for entry in entries:
            workspace.log.add(entry.event(workspace.now(), workspace.via, "erase"))
