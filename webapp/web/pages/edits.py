"""The editor of a correction, and the confirmation of a lift."""

from flask import Blueprint, Response, render_template, request, url_for
from htmx_flask import make_response

from webapp.errors import Problem, Refused
from webapp.governance.actions import edit
from webapp.governance.queries import edit_plan
from webapp.governance.store_state import StoredMemory
from webapp.web.dashboard import current_stores, workspace
from webapp.web.replies import Offer, Undo, outcome_notice, references

blueprint = Blueprint("edits", __name__)


def _draft() -> edit_plan.Draft:
    stored = current_stores().memory(request.values["store"], request.values["id"])
    other = request.values.get("merge")
    merged = current_stores().memory(stored.store.uid, other).memory if other else None
    return edit_plan.proposed(stored, merged, request.values.get("flag", ""))


def _typed() -> edit_plan.Correction:
    form, draft = request.form, _draft().as_shown(request.form["shown"])
    if "keep_summaries" in form:
        return draft.edited(form["text"], mends=False)
    names = (summary.name for summary in draft.summaries if f"summary {summary.name}" in form)
    return draft.edited(form["text"], {name: form[f"summary {name}"] for name in names})


@blueprint.get("/correct")
def editor() -> str:
    return render_template("parts/correct.html", draft=_draft())


@blueprint.post("/correct/preview")
def preview() -> str:
    try:
        return render_template("parts/correction.html", correction=_typed())
    except Problem as problem:
        return render_template("parts/correction.html", problem=problem)


@blueprint.post("/correct")
def correct() -> Response:
    """A refusal is shown in the editor, which stays open so that the typed text is not lost."""
    try:
        correction = _typed()
        outcome = edit.correct(workspace(), correction)
        if not (outcome.done or outcome.requests):
            raise Refused(" ".join(refusal.reason for refusal in outcome.refused))
    except Problem as problem:
        body = render_template("parts/correction.html", problem=problem)
        response: Response = make_response(body, 409, retarget="#correction", reswap="innerHTML")
        return response
    outcome.notes += correction.lapses
    erase = Offer(url_for("trash.erase_confirmation", batch=outcome.batch), "Erase our copies…")
    undo = Undo(url_for("trash.restore_entries"), "batch", [outcome.batch or ""])
    message = "Corrected {}, and marked the other." if correction.merged else "Corrected {}."
    return outcome_notice(outcome, message, undo, erase if correction.cuts_a_secret else None)


def _shown_memories() -> list[StoredMemory]:
    return [current_stores().memory_as_shown(*shown) for shown in references("memory", 3)]


@blueprint.get("/lift")
def lift_confirmation() -> str:
    memories = _shown_memories()
    for stored in memories:
        edit_plan.check_lift(stored)
    return render_template("parts/lift.html", memories=memories, notes=edit_plan.lift_notes(memories))


@blueprint.post("/lift")
def lift() -> Response:
    outcome = edit.lift(workspace(), _shown_memories())
    undo = Undo(url_for("trash.restore_entries"), "batch", [outcome.batch or ""])
    return outcome_notice(outcome, "Lifted the immunity of {}. Nothing is deleted until you purge.", undo)
