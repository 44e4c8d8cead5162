"""Overview, and the inspection's button and progress, which every page shows."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from htmx_flask import make_response

from webapp import demo
from webapp.errors import Refused
from webapp.governance.inspection import schedule
from webapp.governance.inspection.deep import progress as deep_progress
from webapp.governance.queries import reports, review, trash
from webapp.web import replies
from webapp.web.dashboard import current_stores, dashboard, workspace
from webapp.web.pages import insights, stores
from webapp.web.paging import Page

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def page() -> str:
    space, all_stores = workspace(), current_stores()
    found = dashboard().found()
    if not (all_stores.states or all_stores.unreadable):
        return render_template("no_stores.html", places=all_stores.places, offer=stores.offer(found))
    tabled = review.stores_to_review(all_stores)
    paging = Page(len(tabled), reports.report_text.FEW_STORES)
    return render_template(
        "overview.html",
        tabled=paging.of(tabled),
        paging=paging,
        folded=reports.report_text.nothing_to_review(len(all_stores.states) - len(tabled)),
        found=found,
        all_stores=all_stores,
        cards=review.cards(all_stores),
        marked=sum(len(state.marks) for state in all_stores.states),
        in_trash=trash.count(space),
        orphans=[entry for state in all_stores.states for entry in trash.orphans(space, state)],
        last=reports.last_ended(space),
        next_due=schedule.next_due(space),
        **insights.overview_panels(all_stores.states),
        returned=[(state, entry) for state in all_stores.states for entry in trash.returned(space, state)],
        lapsed=review.lapsed_protections(all_stores),
        deep_status={state.store: deep_progress.status(space, state) for state in paging.of(tabled)},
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
    latest = reports.last_number(workspace())
    watching = "watching" in request.args
    if latest == seen and not (busy or watching):
        return "", 204
    report = reports.get(workspace(), latest) if watching else None
    body = render_template("parts/inspection.html", seen=latest, report=report, watching=busy)
    reply: ResponseReturnValue = make_response(
        body, trigger="finding" if busy and latest == seen else "inspected"
    )
    return reply


@blueprint.post("/models")
def fetch_models() -> ResponseReturnValue:
    last = reports.last_ended(workspace())
    dashboard().inspector.fetch(last.missing_models if last else [])
    return replies.inspecting("Fetching the models. The stores are inspected again when they are here.")


@blueprint.post("/demo")
def open_demo() -> ResponseReturnValue:
    if not dashboard().has_no_stores():
        raise Refused("You have stores now. To see the demo beside them, run: mnemon-gc serve --demo")
    dashboard().open_demo()
    dashboard().inspector.inspect_soon()
    return replies.inspecting("This is the demo. It ends when you add a store.")


@blueprint.post("/demo/reset")
def reset_demo() -> ResponseReturnValue:
    if not workspace().is_demo:
        abort(404, "The demo is not running.")
    demo.reset(workspace())
    dashboard().inspector.inspect_now()
    return replies.inspecting("The demo is back to its first state.")
