"""Removes a batch's text from our own files, for good."""

from collections import defaultdict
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
        by_store = defaultdict(list)
        for entry in entries:
            by_store[entry.store].append(entry.memory_id)
        # What Trash lists goes last: if we stop halfway, the batch is still there to erase again.
        for store, memory_ids in by_store.items():
            workspace.erase_quotes(store, memory_ids)
        if not entries[0].archive_key:
            workspace.journal.erase(entries, workspace.now(), workspace.via)
            workspace.journal.file.back_up()  # The last backup still has the text.
            return len(entries)
    _erase_forgotten(workspace, entries)
    return len(entries)


def _erase_forgotten(workspace: Workspace, entries: Sequence[Entry]) -> None:
    with Writers(workspace) as writers, writers.change(workspace.store(entries[0].store)) as writer:
        cast(Archiving, writer).erase_forgotten([entry.archive_key for entry in entries])
        for entry in entries:
            workspace.log.add(entry.event(workspace.now(), workspace.via, "erase"))
