"""Brings the journal back in line with the stores after a crash (rule 7). It only reads the stores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from webapp.domain import digest
from webapp.errors import Problem
from webapp.governance import moves
from webapp.governance.workspace import Workspace
from webapp.state.journal import Action, Entry, Restoration, State
from webapp.stores.base import Snapshot

_WAIT_SECONDS = 60


@contextmanager
def change_lock(workspace: Workspace) -> Iterator[None]:
    """Every change holds this lock. An unfinished journal entry found under it was left by a crash."""
    with workspace.lock("change", _WAIT_SECONDS):
        settle(workspace)
        yield


def reconcile(workspace: Workspace) -> None:
    moves.follow(workspace)
    if workspace.journal.unsettled():
        with change_lock(workspace):
            pass  # Taking the lock settles them.


def settle(workspace: Workspace) -> None:
    """Completes or cancels unfinished entries, unless their store is unreadable. Hold the change lock."""
    unsettled = workspace.journal.unsettled()
    for uid in {entry.store for entry in unsettled}:
        with suppress(Problem):
            snapshot = workspace.read(workspace.store_anywhere(uid))
            entries = [entry for entry in unsettled if entry.store == uid]
            _settle_purges(workspace, snapshot, [each for each in entries if each.action is Action.PURGE])
            for entry in (each for each in entries if each.action is not Action.PURGE):
                _settle_edit(workspace, snapshot, entry)


def _settle_edit(workspace: Workspace, snapshot: Snapshot, entry: Entry) -> None:
    """If the agent has changed the memory since, the entry stays in Trash, so that its text is not lost."""
    memory = snapshot.memory(entry.memory_id)
    is_as_before = memory is not None and digest(memory.text) == entry.text_digest
    if memory and entry.action is Action.LIFT:
        is_as_before = bool(memory.immunity)
    elif entry.text_digest == entry.successor_digest:
        is_as_before = False  # Only a summary was to change, so the text cannot tell. An undo does no harm.
    if entry.state is State.PURGING and is_as_before:
        workspace.journal.cancel([entry])
    elif entry.state is State.PURGING:
        workspace.edits.finish(entry)
    elif is_as_before:
        workspace.edits.finish_undo(entry, workspace.now(), "recovery")
    else:
        workspace.journal.cancel_restore(entry)


def _settle_purges(workspace: Workspace, snapshot: Snapshot, entries: Sequence[Entry]) -> None:
    def is_live(entry: Entry) -> bool:
        memory = snapshot.memory(entry.restored_as or entry.memory_id)
        return memory is not None and memory.text == entry.text

    journal = workspace.journal
    purging = [entry for entry in entries if entry.state is State.PURGING]
    journal.cancel([entry for entry in purging if is_live(entry)])
    journal.finish_purge([entry for entry in purging if not is_live(entry)])
    restored = []
    for entry in (entry for entry in entries if entry.state is State.RESTORING):
        as_id = entry.restored_as or entry.memory_id
        if is_live(entry):
            restored.append(Restoration(entry, as_id, keeps_marks=bool(snapshot.marks_on(as_id))))
        else:
            journal.cancel_restore(entry)
    journal.finish_restore(restored, workspace.now(), "recovery")
