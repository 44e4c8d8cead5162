"""Moving a memory to another expert, from its own page."""

from flask import Blueprint, Response, request, url_for

from webapp.governance.actions.move_to_expert import move_to_expert, undo_move
from webapp.governance.store_state import StoredMemory
from webapp.web.dashboard import current_stores, workspace
from webapp.web.replies import Undo, outcome_notice, references

blueprint = Blueprint("expert_moves", __name__)


def _memories() -> list[StoredMemory]:
    return [current_stores().memory(store, memory_id) for store, memory_id in references("memory", 2)]


@blueprint.post("/move")
def move() -> Response:
    expert, memories = request.values["expert"], _memories()
    back = url_for(".undo", origin=memories[0].memory.expert if memories else None, moved_to=expert)
    return outcome_notice(
        move_to_expert(workspace(), memories, expert),
        f"Moved {{}} to {expert}. The router has learned from it.",
        Undo(back, "memory", request.form.getlist("memory")),
    )


@blueprint.post("/move/undo")
def undo() -> Response:
    origin = request.args["origin"]
    outcome = undo_move(workspace(), _memories(), origin, request.args["moved_to"])
    return outcome_notice(outcome, f"Moved {{}} back to {origin}.")
