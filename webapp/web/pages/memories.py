"""Memories: the list, and one memory's page."""

from flask import Blueprint, render_template, request

from webapp.errors import Refused
from webapp.governance import browse
from webapp.governance.decide import Pair
from webapp.governance.standing import Target
from webapp.web import decay_charts
from webapp.web.dashboard import surveyed, workspace
from webapp.web.paging import Page

blueprint = Blueprint("memories", __name__, url_prefix="/memories")
_CANDIDATES = 6


@blueprint.get("")
def page() -> str:
    query, store, only, order = (request.args.get(name, "") for name in ("q", "store", "only", "order"))
    found = browse.search(surveyed(), query, store, only, order, request.args.get("expert", ""))
    paging = Page(len(found), 50)
    return render_template(
        "memories.html",
        rows=found.slice(paging.offset, paging.offset + paging.size),
        paging=paging,
        standings=surveyed().standings,
        filters=browse.FILTERS,
        orders=browse.ORDERS,
    )


def _target() -> Target:
    for standing in surveyed().standings:
        if standing.store.key == request.args["store"]:
            if memory := standing.snapshot.memory(request.args["id"]):
                return Target(standing, memory)
            raise Refused("This memory is no longer in its store. If you purged it, it is in Trash.")
    raise Refused(f"There is no readable store “{request.args['store']}”.")


@blueprint.get("/detail")
def detail() -> str:
    target, query = _target(), request.args.get("q", "")
    standing, memory = target.standing, target.memory
    others = []
    if query.strip():
        others = browse.search(surveyed(), query, standing.store.key, order="newest").slice(0, 100)
    return render_template(
        "memory.html",
        standing=standing,
        memory=memory,
        curve=memory.decay and decay_charts.curves(standing, [memory])[0],
        supersedes=[mark for mark in standing.marks.values() if mark.new == memory.id],
        history=workspace().log.about(standing.store.uid, memory.id),
        candidates=[
            Pair(standing, memory, other.memory)
            for other in others
            if other.memory != memory and other.memory.peer == memory.peer
        ][:_CANDIDATES],
    )
