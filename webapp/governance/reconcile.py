"""Brings the journal back in line with the stores after a crash (rule 7). It only reads the stores."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from webapp.errors import Problem
from webapp.governance.workspace import Workspace
from webapp.state.journal import Entry, State

_WAIT_SECONDS = 60


@contextmanager
def exclusively(workspace: Workspace) -> Iterator[None]:
    """Every change runs under this lock, so a half-done entry seen inside it has no writer."""
    with workspace.lock("change", _WAIT_SECONDS):
        settle(workspace)
        yield


def reconcile(workspace: Workspace) -> None:
    if workspace.journal.unsettled():
        with workspace.lock("change", _WAIT_SECONDS):
            settle(workspace)


def settle(workspace: Workspace) -> None:
    """The caller holds the lock. An entry whose store cannot be read waits for another time."""
    for entry in workspace.journal.unsettled():
        with suppress(Problem):
            _settle(workspace, entry)


def _settle(workspace: Workspace, entry: Entry) -> None:
    journal = workspace.journal
    snapshot = workspace.read(workspace.store(entry.store, entry.data_dir))
    memory = snapshot.memory(entry.restored_as or entry.memory_id)
    if entry.state is State.PURGING:
        if memory and memory.text == entry.text:
            journal.cancel_purge(entry)
        else:
            journal.finish_purge(entry)
    elif memory and memory.text == entry.text:
        journal.finish_restore(entry, memory.id, workspace.now(), "recovery")
    else:
        journal.cancel_restore(entry)
