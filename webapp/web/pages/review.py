"""Review: the findings and flags, and what was marked or kept."""

from collections import Counter
from dataclasses import replace

from flask import Blueprint, render_template, request

from webapp.governance.queries import flagged, reports, review
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("review", __name__, url_prefix="/review")


def _render(template: str, **context: object) -> str:
    states = current_stores().states
    return render_template(
        template,
        states=states,
        marked_count=sum(len(state.marks) for state in states),
        flag_count=sum(len(state.flags) for state in states),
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
    store, kind = request.args.get("store", ""), request.args.get("kind", "")
    found = [each for each in flagged.waiting(current_stores()) if store in ("", each.state.store.key)]
    rows = [each for each in found if kind in ("", each.flag.kind)]
    paging = Page(len(rows), 25)
    return _render(
        "flags.html",
        rows=paging.of(rows),
        paging=paging,
        counts=Counter(each.flag.kind for each in found),
        last=reports.last_ended(workspace()),
    )


@blueprint.get("/marked")
def marked() -> str:
    rows = review.marked(current_stores())
    paging = Page(len(rows), 25)
    return _render("marked.html", rows=paging.of(rows), paging=paging)


@blueprint.get("/kept")
def kept() -> str:
    rows = [*review.kept(workspace(), current_stores()), *flagged.kept(current_stores())]
    paging = Page(len(rows), 25)
    return _render("kept.html", rows=paging.of(rows), paging=paging)
