"""Protect and unprotect (rule 4)."""

from collections.abc import Iterable
from typing import cast

from webapp import stores
from webapp.domain import Memory
from webapp.errors import Refused, StoreError
from webapp.governance import rules
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers, immunise
from webapp.governance.recovery import change_lock
from webapp.governance.store_state import AllStores, StoredMemory
from webapp.governance.workspace import Workspace
from webapp.stores.base import Immunising, Protecting


def protect(workspace: Workspace, targets: Iterable[StoredMemory], protected: bool = True) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        for target in targets:
            with outcome.attempt(target.memory.id):
                (_protect if protected else _unprotect)(workspace, writers, target)
                outcome.done.append(target.memory.id)
    return outcome


def lapsed(all_stores: AllStores) -> list[StoredMemory]:
    """Protections that have lapsed. Unprotecting one acknowledges that."""
    return [
        StoredMemory(s, Memory(memory_id, ""))
        for s in all_stores.states
        for memory_id in s.lapsed_protections
    ]


def find(all_stores: AllStores, typed: str) -> StoredMemory:
    """A live memory, or one whose protection has lapsed."""
    fitting = [
        target
        for target in lapsed(all_stores)
        if typed.strip() and target.memory.id.startswith(typed.strip())
    ]
    return fitting[0] if len(fitting) == 1 else all_stores.find(typed)


def _protect(workspace: Workspace, writers: Writers, target: StoredMemory) -> None:
    memory, store, kind = target.memory, target.store, stores.KINDS[target.store.kind]
    event = workspace.event("protect", store, memory.id)
    if kind.keeps_protection:
        with writers.change(store) as writer:
            cast(Protecting, writer).protect(memory, True)
            workspace.log.add(event)
        return
    with change_lock(workspace):
        rules.live(workspace.read(store), memory.id)  # A purge may have won the race.
        workspace.decisions.set_protected(True, event)
    if kind.prunes:
        try:
            with writers.change(store) as writer:
                immunise(workspace, store, cast(Immunising, writer), memory.id)
        except StoreError as error:
            raise StoreError(
                f"No purge of ours will take it, but its store could still prune it. {error}"
            ) from error


def _unprotect(workspace: Workspace, writers: Writers, target: StoredMemory) -> None:
    memory, store, state = target.memory, target.store, target.state
    has_lapsed = memory.id in state.lapsed_protections
    if not has_lapsed and memory.id not in state.protected:
        by_store = f" Its store makes it immune: {memory.immunity}." if memory.immunity else ""
        raise Refused(f"You have not protected it.{by_store}")
    event = workspace.event("unprotect", store, memory.id)
    before = workspace.decisions.before_immunity(store.uid, memory.id)
    if has_lapsed or (before is None and not stores.KINDS[store.kind].keeps_protection):
        with change_lock(workspace):
            workspace.decisions.set_protected(False, event)
        return
    # The store goes first, so that a crash leaves the memory protected.
    with writers.change(store) as writer:
        if before is None:
            cast(Protecting, writer).protect(memory, False)
        else:
            cast(Immunising, writer).undo_immunity(memory.id, before)
        workspace.decisions.set_protected(False, event)
