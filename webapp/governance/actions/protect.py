"""Protect and unprotect (rule 4)."""

from collections.abc import Iterable
from typing import cast

from webapp.errors import Refused, StoreError
from webapp.governance import rules
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers, immunise
from webapp.governance.recovery import change_lock
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace
from webapp.stores.base import Immunising, Protecting


def protect(workspace: Workspace, memories: Iterable[StoredMemory], protected: bool = True) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        for stored in memories:
            with outcome.attempt(stored.memory.id):
                (_protect if protected else _unprotect)(workspace, writers, stored)
                outcome.done.append(stored.memory.id)
    return outcome


def _protect(workspace: Workspace, writers: Writers, stored: StoredMemory) -> None:
    memory, store, kind = stored.memory, stored.store, stored.state.kind
    event = workspace.event("protect", store, memory.id)
    if kind.keeps_protection:
        with writers.change(store) as writer:
            cast(Protecting, writer).protect(memory, True)
            workspace.log.add(event)
        return
    with change_lock(workspace):
        rules.live(workspace.read(store), memory.id)  # It may have been purged meanwhile.
        workspace.decisions.set_protected(True, event)
    if kind.prunes:
        try:
            with writers.change(store) as writer:
                immunise(workspace, store, cast(Immunising, writer), memory.id)
        except StoreError as error:
            raise StoreError(
                f"No purge of ours will take it, but its store could still prune it. {error}"
            ) from error


def _unprotect(workspace: Workspace, writers: Writers, stored: StoredMemory) -> None:
    memory, store, state = stored.memory, stored.store, stored.state
    has_lapsed = memory.id in state.lapsed_protections
    if not has_lapsed and memory.id not in state.protected:
        by_store = f" Its store makes it immune: {memory.immunity}." if memory.immunity else ""
        raise Refused(f"You have not protected it.{by_store}")
    event = workspace.event("unprotect", store, memory.id)
    before = workspace.decisions.before_immunity(store.uid, memory.id)
    if has_lapsed or (before is None and not state.kind.keeps_protection):
        with change_lock(workspace):
            workspace.decisions.set_protected(False, event)
        return
    # Change the store before the journal, so that a crash between the two leaves the memory protected.
    with writers.change(store) as writer:
        if before is None:
            cast(Protecting, writer).protect(memory, False)
        else:
            cast(Immunising, writer).undo_immunity(memory.id, before)
        workspace.decisions.set_protected(False, event)
