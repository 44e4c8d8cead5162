"""Moving a memory to another expert, from its own page."""

from flask import Blueprint, Response, request, url_for

from webapp.governance.actions.move_to_expert import move_to_expert
from webapp.web.dashboard import current_stores, workspace
from webapp.web.replies import Undo, outcome_notice, references

blueprint = Blueprint("expert_moves", __name__)


@blueprint.post("/move")
def move() -> Response:
    expert = request.values["expert"]
    memories = [current_stores().memory(store, memory_id) for store, memory_id in references("memory", 2)]
    back = url_for(".move", expert=memories[0].memory.expert if memories else None)
    message = f"Moved {{}} to {expert}. The router has learned from it."
    return outcome_notice(
        move_to_expert(workspace(), memories, expert),
        message,
        Undo(back, "memory", request.form.getlist("memory")),
    )
