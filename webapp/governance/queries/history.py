"""The log of what was done."""

from webapp.domain import Memory
from webapp.governance.all_stores import AllStores
from webapp.governance.store_state import StoredMemory, StoreState
from webapp.governance.workspace import Workspace
from webapp.state.journal import Action
from webapp.state.log import Event as Event


def count(workspace: Workspace) -> int:
    return workspace.log.count()


def latest(workspace: Workspace, limit: int) -> list[Event]:
    """With --store or --data-dir, only the events of those stores."""
    return workspace.log.latest(limit, stores=workspace.narrowed_uids())


def of_memory(workspace: Workspace, stored: StoredMemory) -> list[Event]:
    return workspace.log.about(stored.store.uid, stored.memory.id)


def with_texts(workspace: Workspace, stores: AllStores, limit: int, offset: int) -> list[tuple[Event, str]]:
    """Each event with its memory's text, where the store or the journal still has it."""
    snapshots = {state.store.uid: state.snapshot for state in stores.states}

    def text(event: Event) -> str:
        # Ids are reused, so the event is about the first text under this id that we have removed since.
        for entry in workspace.journal.about(event.store, event.memory_id):
            if entry.batch == event.batch if event.batch else entry.at >= event.at:
                return entry.text
        memory = snapshots[event.store].memory(event.memory_id) if event.store in snapshots else None
        return memory.text if memory else ""

    return [(event, text(event)) for event in workspace.log.latest(limit, offset)]


def current_version(workspace: Workspace, state: StoreState, memory_id: str) -> Memory | None:
    """Where ids come from the text, a correction and its undo each give a memory another."""
    if memory := state.snapshot.memory(memory_id):
        return memory
    ids, corrections = {memory_id}, workspace.journal.of_store(state.store.uid, Action.CORRECT)
    for entry in (*corrections, *reversed(corrections)):
        if not ids.isdisjoint(both := {entry.memory_id, entry.successor_id}):
            ids |= both
    return next(filter(None, map(state.snapshot.memory, sorted(ids))), None)
