"""Moves memories to another expert, and teaches the router from that."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from webapp.domain import EXPERTS
from webapp.errors import Refused
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.experts import engine
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace
from webapp.stores.base import Moving


def move_to_expert(workspace: Workspace, targets: Iterable[StoredMemory], expert: str) -> Outcome:
    if expert not in EXPERTS:
        raise Refused(f"There is no expert “{expert}”. The experts are {', '.join(EXPERTS)}.")
    outcome = Outcome()
    with Writers(workspace) as writers:
        for target in targets:
            memory = target.memory
            with outcome.attempt(memory.id):
                if not target.state.has_experts:
                    raise Refused("Its store has no experts.")
                if memory.expert == expert:
                    raise Refused(f"It is already in {expert}.")
                with writers.change(target.store) as writer:
                    cast(Moving, writer).move(memory.id, expert)
                    event = workspace.event("move", target.store, memory.id)
                    workspace.log.add(replace(event, note=f"{memory.expert} → {expert}"))
                outcome.done.append(memory.id)
                engine(workspace, target.store).teach(memory.text, expert)
    return outcome
