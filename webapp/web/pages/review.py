"""Review: the findings and flags, and what was marked or kept."""

from collections import Counter
from collections.abc import Sequence

from flask import Blueprint, render_template, request

from webapp.governance.queries import flagged, reports, review
from webapp.web.dashboard import chosen_stores, current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("review", __name__, url_prefix="/review")


def _render(template: str, rows: Sequence[object], **context: object) -> str:
    paging, shown = Page(len(rows), 25), chosen_stores().states
    return render_template(
        template,
        rows=paging.of(rows),
        paging=paging,
        states=current_stores().states,
        shown=shown,
        marked_count=sum(len(state.marks) for state in shown),
        flag_count=sum(len(state.flags) for state in shown),
        last=reports.last_ended(workspace()),
        **context,
    )


@blueprint.get("")
def page() -> str:
    return _render("review.html", review.cards(chosen_stores()))


@blueprint.get("/flags")
def flags() -> str:
    found, kind = flagged.waiting(chosen_stores()), request.args.get("kind", "")
    rows = [each for each in found if kind in ("", each.flag.kind)]
    return _render("flags.html", rows, counts=Counter(each.flag.kind for each in found))


@blueprint.get("/marked")
def marked() -> str:
    return _render("marked.html", review.marked(chosen_stores()))


@blueprint.get("/kept")
def kept() -> str:
    return _render("kept.html", [*review.kept(workspace(), chosen_stores()), *flagged.kept(chosen_stores())])
