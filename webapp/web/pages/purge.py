"""The purge button's confirmation, and the purge."""

from flask import Blueprint, Response, render_template, url_for

from webapp.governance import purge
from webapp.web.dashboard import surveyed, workspace
from webapp.web.replies import Undo, references, report

blueprint = Blueprint("purge", __name__, url_prefix="/purge")


@blueprint.get("")
def confirmation() -> str:
    named = [surveyed().target(store, memory_id) for store, memory_id in references("memory", 2)]
    return render_template(
        "parts/purge.html", plan=purge.plan(surveyed(), named or None), problems=surveyed().problems
    )


@blueprint.post("")
def confirm() -> Response:
    outcome = purge.purge(workspace(), [purge.Confirmed(*line) for line in references("confirmed", 3)])
    return report(
        outcome, "Purged {}.", Undo(url_for("trash.restore_entries"), "batch", [outcome.batch or ""])
    )
