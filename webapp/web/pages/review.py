"""Review: the findings, and what was marked or kept."""

from dataclasses import replace

from flask import Blueprint, render_template, request

from webapp.governance import review
from webapp.web.dashboard import surveyed, workspace
from webapp.web.paging import Page

blueprint = Blueprint("review", __name__, url_prefix="/review")


def _render(template: str, **context: object) -> str:
    standings = surveyed().standings
    return render_template(
        template,
        standings=standings,
        marked_count=sum(len(standing.marks) for standing in standings),
        **context,
    )


@blueprint.get("")
def page() -> str:
    survey, store = surveyed(), request.args.get("store", "")
    shown = [standing for standing in survey.standings if store in ("", standing.store.key)]
    cards = review.cards(replace(survey, standings=shown))
    paging = Page(len(cards), 25)
    return _render(
        "review.html",
        cards=paging.of(cards),
        paging=paging,
        left_off=sum(standing.left_off for standing in shown),
        last=workspace().reports.last_ended(workspace().scope()),
    )


@blueprint.get("/marked")
def marked() -> str:
    rows = review.marked(surveyed())
    paging = Page(len(rows), 25)
    return _render("marked.html", rows=paging.of(rows), paging=paging)


@blueprint.get("/kept")
def kept() -> str:
    pairs = review.kept(workspace(), surveyed())
    paging = Page(len(pairs), 25)
    return _render("kept.html", pairs=paging.of(pairs), paging=paging)
