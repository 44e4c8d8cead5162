"""Memories: the list, and one memory's page."""

from flask import Blueprint, render_template, request

from webapp.errors import Refused
from webapp.governance.queries import history, search
from webapp.governance.queries.flagged import Flagged
from webapp.governance.store_state import Pair, StoredMemory
from webapp.web import decay_charts
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("memories", __name__, url_prefix="/memories")
_CANDIDATES = 6


@blueprint.get("")
def page() -> str:
    query, store, only, order = (request.args.get(name, "") for name in ("q", "store", "only", "order"))
    found = search.search(current_stores(), query, store, only, order, request.args.get("expert", ""))
    paging = Page(len(found), 50)
    return render_template(
        "memories.html",
        rows=found[paging.offset : paging.offset + paging.size],
        paging=paging,
        states=current_stores().states,
        filters=search.FILTERS,
        orders=search.ORDERS,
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
    others = []
    if query.strip():
        others = search.search(current_stores(), query, state.store.key, order="newest")[:100]
    return render_template(
        "memory.html",
        state=state,
        memory=memory,
        curve=memory.decay and decay_charts.curves(state, [memory])[0],
        supersedes=[mark for mark in state.marks.values() if mark.new == memory.id != mark.old],
        flagged=[Flagged(state, flag) for flag in state.flags_on(memory.id)],
        history=history.of_memory(workspace(), stored),
        candidates=[
            Pair(state, memory, other.memory)
            for other in others
            if other.memory != memory and other.memory.audience == memory.audience
        ][:_CANDIDATES],
    )
