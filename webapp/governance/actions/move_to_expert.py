"""Moves memories to another expert, and teaches the router from that."""

from collections.abc import Iterable
from typing import cast

from webapp.domain import EXPERTS
from webapp.errors import Refused
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.experts import engine
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace
from webapp.stores.base import Moving

_STILL_LEARNED = "The router has no record of that move, so whatever it learned from it stays."


def move_to_expert(workspace: Workspace, memories: Iterable[StoredMemory], expert: str) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        for stored in memories:
            with outcome.attempt(stored.memory.id):
                _move(workspace, writers, stored, expert)
                outcome.done.append(stored.memory.id)
                engine(workspace, stored.store).teach(stored.memory.text, expert)
    return outcome


def undo_move(workspace: Workspace, memories: Iterable[StoredMemory], origin: str, moved_to: str) -> Outcome:
    """Moves them back, and takes the lesson back too. An ordinary move would add a second one."""
    outcome = Outcome()
    with Writers(workspace) as writers:
        for stored in memories:
            with outcome.attempt(stored.memory.id):
                if stored.memory.expert != moved_to:
                    raise Refused(f"It is no longer in {moved_to}.")
                _move(workspace, writers, stored, origin)
                outcome.done.append(stored.memory.id)
                if not engine(workspace, stored.store).unteach(stored.memory.text, moved_to):
                    outcome.notes.append(_STILL_LEARNED)
    return outcome


def _move(workspace: Workspace, writers: Writers, stored: StoredMemory, expert: str) -> None:
    memory = stored.memory
    if expert not in EXPERTS:
        raise Refused(f"There is no expert “{expert}”. The experts are {', '.join(EXPERTS)}.")
    if not stored.state.kind.has_experts:
        raise Refused("Its store has no experts.")
    if memory.expert == expert:
        raise Refused(f"It is already in {expert}.")
    with writers.change(stored.store) as writer:
        cast(Moving, writer).move(memory.id, expert)
        note = f"{memory.expert} → {expert}"
        workspace.log.add(workspace.event("move", stored.store, memory.id, note=note))
