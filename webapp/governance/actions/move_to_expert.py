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


def move_to_expert(workspace: Workspace, memories: Iterable[StoredMemory], expert: str) -> Outcome:
    if expert not in EXPERTS:
        raise Refused(f"There is no expert “{expert}”. The experts are {', '.join(EXPERTS)}.")
    outcome = Outcome()
    with Writers(workspace) as writers:
        for stored in memories:
            memory = stored.memory
            with outcome.attempt(memory.id):
                if not stored.state.kind.has_experts:
                    raise Refused("Its store has no experts.")
                if memory.expert == expert:
                    raise Refused(f"It is already in {expert}.")
                with writers.change(stored.store) as writer:
                    cast(Moving, writer).move(memory.id, expert)
                    note = f"{memory.expert} → {expert}"
                    workspace.log.add(workspace.event("move", stored.store, memory.id, note=note))
                outcome.done.append(memory.id)
                engine(workspace, stored.store).teach(memory.text, expert)
    return outcome
