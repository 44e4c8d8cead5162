"""The Stores section of Settings. It works on the person's own stores, even while the demo stands in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from webapp import display
from webapp.domain import Store
from webapp.errors import Problem, Refused
from webapp.governance.actions import add_stores
from webapp.governance.actions.outcome import Outcome
from webapp.governance.queries import store_list
from webapp.governance.workspace import Workspace
from webapp.settings import typed
from webapp.web import replies
from webapp.web.dashboard import dashboard
from webapp.web.paging import Page

blueprint = Blueprint("stores", __name__, url_prefix="/stores")
_PAGE_SIZE = 8


@dataclass(frozen=True)
class Offer:
    found: Sequence[Store]
    paging: Page
    where_text_goes: Sequence[str]


@dataclass(frozen=True)
class Section:
    in_use: Sequence[store_list.Listed]
    paging: Page
    offer: Offer


def offer(found: Sequence[Store]) -> Offer:
    return Offer(
        found, Page(len(found), _PAGE_SIZE, "found"), store_list.where_text_goes(dashboard().real.settings())
    )


def section() -> Section:
    in_use = [] if dashboard().demo_wanted else store_list.in_use(dashboard().real)
    return Section(in_use, Page(len(in_use), _PAGE_SIZE, "used"), offer(dashboard().found()))


def _own() -> Workspace:
    if dashboard().demo_wanted:
        raise Refused("This dashboard was started with --demo, and leaves your own stores alone.")
    return dashboard().real


@blueprint.post("/add")
def add() -> Response:
    """Takes the paths that the page showed, so that a store which was found since is not added unseen."""
    return _added(add_stores.add(_own(), list(map(Path, request.form.getlist("path")))))


@blueprint.post("/add-typed")
def add_typed() -> ResponseReturnValue:
    try:
        outcome = add_stores.add(_own(), [typed.full_path(request.form["path"])])
    except (Problem, ValueError) as error:
        return _beside_the_field(str(error))
    if outcome.done:
        return _added(outcome)
    return _beside_the_field(" ".join([*(refusal.reason for refusal in outcome.refused), *outcome.notes]))


@blueprint.post("/remove")
def remove() -> Response:
    outcome = add_stores.remove(_own(), request.form.getlist("key"))
    if not outcome.done:
        return replies.notice("Nothing was removed.", _details(outcome), status=409)
    return replies.notice(f"Stopped reading {display.some(outcome.done)}. {add_stores.WHAT_STAYS}")


def _added(outcome: Outcome) -> Response:
    if not outcome.done:
        return replies.notice("Nothing was added.", _details(outcome), status=409)
    dashboard().inspector.inspect_soon()
    reply = replies.notice(f"Added {display.some(outcome.done, most=3)}. Inspecting now.", _details(outcome))
    reply.headers["HX-Trigger"] = replies.events("changed", "inspecting")
    return reply


def _details(outcome: Outcome) -> list[str]:
    return [*(f"{refusal.id}: {refusal.reason}" for refusal in outcome.refused), *outcome.notes]


def _beside_the_field(error: str) -> ResponseReturnValue:
    return render_template("parts/consequence.html", error=error), 422
