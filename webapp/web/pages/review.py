"""Review: the findings and flags, and what was marked or kept."""

from dataclasses import replace

from flask import Blueprint, render_template, request

from webapp.governance.queries import reports, review
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("review", __name__, url_prefix="/review")


def _render(template: str, **context: object) -> str:
    states = current_stores().states
    return render_template(
        template,
        states=states,
        marked_count=sum(len(state.marks) for state in states),
        **context,
    )


@blueprint.get("")
def page() -> str:
    all_stores, store = current_stores(), request.args.get("store", "")
    shown = [state for state in all_stores.states if store in ("", state.store.key)]
    cards = review.cards(replace(all_stores, states=shown))
    paging = Page(len(cards), 25)
    return _render(
        "review.html",
        cards=paging.of(cards),
        paging=paging,
        left_off=sum(state.left_off for state in shown),
        last=reports.last_ended(workspace()),
    )


@blueprint.get("/flags")
def flags() -> str:
    rows = review.flags(current_stores())
    paging = Page(len(rows), 25)
    return _render("flags.html", rows=paging.of(rows), paging=paging)


@blueprint.get("/marked")
def marked() -> str:
    rows = review.marked(current_stores())
    paging = Page(len(rows), 25)
    return _render("marked.html", rows=paging.of(rows), paging=paging)


@blueprint.get("/kept")
def kept() -> str:
    pairs = review.kept(workspace(), current_stores())
    paging = Page(len(pairs), 25)
    return _render("kept.html", pairs=paging.of(pairs), paging=paging)
