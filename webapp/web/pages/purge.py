"""The purge button's confirmation, and the purge."""

from itertools import count

from flask import Blueprint, Response, render_template, url_for

from webapp.governance.actions import purge
from webapp.governance.queries import purge_plan
from webapp.web.dashboard import chosen_stores, current_stores, dashboard, workspace
from webapp.web.replies import Undo, outcome_notice, references

blueprint = Blueprint("purge", __name__, url_prefix="/purge")


@blueprint.get("")
def confirmation() -> str:
    named = [current_stores().memory(store, memory_id) for store, memory_id in references("memory", 2)]
    return render_template(
        "parts/purge.html",
        plan=purge_plan.plan(chosen_stores(), named or None),
        problems=current_stores().problems,
    )


@blueprint.post("")
def confirm() -> Response:
    confirmed = [purge_plan.Confirmed(*line) for line in references("confirmed", 3)]
    board, steps = dashboard(), count(1)

    def on_step() -> None:
        board.purged_fraction = next(steps) / len(confirmed)

    board.purged_fraction = 0
    outcome = purge.purge(workspace(), confirmed, on_step)
    return outcome_notice(
        outcome,
        "Purged {}.",
        Undo(url_for("trash.restore_entries", keep_marks=1), "batch", [outcome.batch or ""]),
    )


@blueprint.get("/progress")
def progress() -> dict[str, float]:
    return {"fraction": dashboard().purged_fraction}
