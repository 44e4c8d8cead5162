"""Trash: batches, restore, erase, and the log."""

from flask import Blueprint, Response, render_template, request

from webapp import display
from webapp.governance.actions import erase, restore
from webapp.governance.all_stores import store_names
from webapp.governance.queries import held_texts, history, trash
from webapp.web import replies
from webapp.web.dashboard import current_stores, workspace
from webapp.web.paging import Page

blueprint = Blueprint("trash", __name__, url_prefix="/trash")


def _orphans() -> set[int]:
    return {entry.id for state in current_stores().states for entry in trash.orphans(workspace(), state)}


@blueprint.app_template_global()
def is_gone_again(entry: trash.Entry) -> bool:
    views = (state.snapshot for state in current_stores().states if state.store.uid == entry.store)
    return any(trash.is_gone_again(workspace(), view, entry) for view in views)


@blueprint.context_processor
def _store_names() -> dict[str, object]:
    return {"store_name": store_names(workspace())}


@blueprint.get("")
def page() -> str:
    ids = trash.batch_ids(workspace())
    paging = Page(len(ids), 10)
    return render_template(
        "trash.html", batches=trash.batches(workspace(), paging.of(ids)), paging=paging, orphans=_orphans()
    )


@blueprint.get("/forgotten")
def forgotten() -> str:
    batches = trash.forgotten(workspace())
    paging = Page(len(batches), 20)
    return render_template("trash.html", batches=paging.of(batches), paging=paging, orphans=())


@blueprint.get("/batch/<batch>")
def batch_page(batch: str) -> str:
    found = trash.batch(workspace(), batch)
    return render_template("batch.html", batch=found, paging=Page(len(found.entries), 50), orphans=_orphans())


@blueprint.get("/log")
def log() -> str:
    paging = Page(history.count(workspace()), 50)
    rows = history.with_texts(workspace(), current_stores(), paging.size, paging.offset)
    return render_template("log.html", rows=rows, paging=paging)


@blueprint.post("/restore")
def restore_entries() -> Response:
    if batch := request.form.get("batch"):
        entries = trash.batch(workspace(), batch).to_restore
    else:
        entries = [trash.by_key(workspace(), key) for key in request.form.getlist("entry")]
    keep_marks = "keep_marks" in request.args
    outcome = restore.restore(workspace(), entries, keep_marks=keep_marks)
    if entries and (action := entries[0].action) is not trash.Action.PURGE:
        what = "correction" if action is trash.Action.CORRECT else "lift"
        return replies.outcome_notice(outcome, f"Undid the {what} of {{}}.")
    pairs = sum(not mark.is_retirement for mark in outcome.unmarked)
    afterwards = f" Review → Kept now lists {display.count(pairs, 'more pair')}." if pairs else ""
    return replies.outcome_notice(
        outcome, "Restored {}, marked as before." if keep_marks else f"Restored {{}}.{afterwards}"
    )


@blueprint.get("/texts")
def texts() -> str:
    found = held_texts.search(workspace(), request.args.get("q", ""))
    paging = Page(len(found), 25)
    return render_template("texts.html", texts=paging.of(found), paging=paging)


@blueprint.get("/erase")
@blueprint.get("/erase/<batch>")
def erase_confirmation(batch: str = "") -> str:
    if batch:
        chosen = held_texts.of_batch(workspace(), trash.batch(workspace(), batch))
    else:
        chosen = held_texts.by_keys(workspace(), request.args.getlist("text"))
    return render_template("parts/erase.html", texts=chosen)


@blueprint.post("/erase")
def erase_texts() -> Response:
    erased = erase.erase(workspace(), held_texts.by_keys(workspace(), set(request.form.getlist("text"))))
    return replies.notice(
        erased.summary, erased.failures + erased.notes, status=409 if erased.failures else 200
    )
