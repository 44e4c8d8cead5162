"""Overview, and the inspection's button and progress, which every page shows."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from htmx_flask import make_response

from webapp import demo
from webapp.governance import experts, protect, review, schedule, trash
from webapp.web import decay_charts, replies
from webapp.web.dashboard import dashboard, surveyed, workspace

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def page() -> str:
    space, survey = workspace(), surveyed()
    return render_template(
        "overview.html",
        survey=survey,
        cards=review.cards(survey),
        marked=sum(len(standing.marks) for standing in survey.standings),
        in_trash=trash.count(space),
        orphans=[entry for standing in survey.standings for entry in trash.orphans(space, standing)],
        last=space.reports.last_ended(space.scope()),
        next_due=schedule.next_due(space),
        forecast=decay_charts.small_forecast(survey.standings),
        expert_sizes=experts.sizes(survey.standings),
        returned=[entry for standing in survey.standings for entry in trash.returned(space, standing)],
        lapsed=protect.lapsed(survey),
        settings=space.settings(),
    )


@blueprint.post("/inspection")
def inspect_now() -> str:
    dashboard().inspector.inspect_now()
    return render_template("parts/inspection.html", seen=request.form.get("seen", 0, type=int), watching=True)


@blueprint.get("/inspection")
def progress() -> ResponseReturnValue:
    """`seen` is the last report that the page knows of."""
    seen, inspector = request.args.get("seen", 0, type=int), dashboard().inspector
    busy = bool(inspector.progress or inspector.fetching)
    latest = workspace().reports.last_finished_id()
    watching = "watching" in request.args
    if latest == seen and not (busy or watching):
        return "", 204
    report = workspace().reports.get(latest) if watching else None
    body = render_template("parts/inspection.html", seen=latest, report=report, watching=busy)
    reply: ResponseReturnValue = make_response(
        body, trigger="finding" if busy and latest == seen else "inspected"
    )
    return reply


@blueprint.post("/models")
def fetch_models() -> ResponseReturnValue:
    last = workspace().reports.last_ended(workspace().scope())
    dashboard().inspector.fetch(last.lacking if last else [])
    return _started("Fetching the models. The stores are inspected again when they are here.")


def _started(message: str) -> ResponseReturnValue:
    response = replies.notice(message)
    response.headers["HX-Trigger"] = replies.events("changed", "inspecting")
    return response


@blueprint.post("/demo/reset")
def reset_demo() -> ResponseReturnValue:
    if not workspace().is_demo:
        abort(404, "The demo is not running.")
    demo.reset(workspace())
    dashboard().inspector.inspect_now()
    return _started("The demo is back to its first state.")
