"""Memories: the list, and one memory's page."""

from flask import Blueprint, render_template, request

from webapp.domain import Span
from webapp.errors import Refused
from webapp.governance.queries import history, search, successors
from webapp.governance.queries.flagged import Flagged
from webapp.governance.store_state import StoredMemory
from webapp.text import matching
from webapp.web import decay_charts
from webapp.web.dashboard import chosen_stores, current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("memories", __name__, url_prefix="/memories")
_CANDIDATES = 10


@blueprint.app_template_global()
def matched(text: str) -> list[Span]:
    """Where the words of the page's search stand in a text."""
    return matching.matches(text, matching.search_words(request.args.get("q", "")))


@blueprint.get("")
def page() -> str:
    query, only, order, expert = (request.args.get(name, "") for name in ("q", "only", "order", "expert"))
    chosen = chosen_stores()
    orders, usual_order = search.offered(search.ORDERS, chosen.states), search.usual_order(chosen.states)
    order = order if order in orders else usual_order
    found = search.search(chosen, query, only, order, expert)
    paging = Page(len(found), 50)
    return render_template(
        "memories.html",
        rows=found[paging.offset : paging.offset + paging.size],
        paging=paging,
        states=current_stores().states,
        filters=search.offered(search.FILTERS, current_stores().states),
        orders=orders,
        order=order,
        usual_order=usual_order,
    )


def _requested_memory() -> StoredMemory:
    for state in current_stores().states:
        if state.store.key == request.args["store"]:
            if memory := history.current_version(workspace(), state, request.args["id"]):
                return StoredMemory(state, memory)
            raise Refused("This memory is no longer in its store. If you purged it, it is in Trash.")
    raise Refused(f"There is no readable store “{request.args['store']}”.")


@blueprint.get("/detail")
def detail() -> str:
    stored, query = _requested_memory(), request.args.get("q", "")
    state, memory = stored.state, stored.memory
    found = successors.candidates(current_stores(), stored, query) if query.strip() else None
    paging = Page(len(found or ()), _CANDIDATES)
    return render_template(
        "memory.html",
        state=state,
        memory=memory,
        curve=decay_charts.curve(stored),
        supersedes=[mark for mark in state.marks.values() if mark.new == memory.id != mark.old],
        flagged=[Flagged(state, flag) for flag in state.flags_on(memory.id)],
        history=history.of_memory(workspace(), stored),
        candidates=found,
        paging=paging,
    )
