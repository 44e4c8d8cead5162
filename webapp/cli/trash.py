"""`restore`, `trash` and `erase`."""

from dataclasses import replace
from functools import partial

import click

from webapp import display
from webapp.cli.refusals import NOT_CONFIRMED, Subject
from webapp.cli.session import (
    Session,
    each_found,
    on_stores,
    reveal_option,
    with_session,
    yes_option,
)
from webapp.decay.credentials import mask, secrets_in
from webapp.errors import Refused
from webapp.governance.actions import erase, restore
from webapp.governance.all_stores import store_names
from webapp.governance.queries import held_texts, trash


@click.command("restore")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--batch", metavar="BATCH", help="All of one purge, correction or lift.")
@click.option("--keep-marks", is_flag=True, help="Bring their marks back too, exactly as before the purge.")
@on_stores
def restore_memories(session: Session, ids: tuple[str, ...], batch: str | None, keep_marks: bool) -> None:
    """Undo a purge, a correction or a lift.

    Purged memories come back with their edges, and unmarked unless you keep the marks.
    """
    if bool(ids) == bool(batch):
        raise click.UsageError("Give ids, or --batch.")
    workspace = session.workspace
    if batch:
        found, unknown = each_found([batch], partial(trash.batch, workspace))
        entries = [entry for each in found for entry in each.to_restore]
    else:
        entries, unknown = each_found(ids, partial(trash.find, workspace))
    name = store_names(workspace)
    session.refusals.may_concern(Subject(e.memory_id, name(e.store, e.store_key), e.text) for e in entries)
    with session.steps("Restoring", len(entries)) as step:
        outcome = restore.restore(workspace, entries, step, keep_marks).after(unknown)
    unmarked = [
        {"id": mark.old, "successor": None if mark.is_retirement else mark.new, "by": mark.by}
        for mark in outcome.unmarked
    ]
    session.finish_action("restored", outcome, "Restored {}.", unmarked=unmarked)


@click.command("trash")
@reveal_option
@on_stores
def list_trash(session: Session, reveal: bool) -> None:
    """List what can be restored: purged and forgotten memories, corrections and lifts."""
    entries = [e if reveal else _masked(e) for e in trash.in_view(session.workspace)]
    rows = [
        {"batch": e.batch, "at": e.at, "store": e.store_key, "id": e.memory_id, "text": e.text}
        | {"forgotten": bool(e.archive_key), "action": e.action, "new_text": e.new_text or None}
        for e in entries
    ]

    def show() -> None:
        if entries:
            name = store_names(session.workspace)
            cells = [(e.batch, name(e.store, e.store_key), e.memory_id[:8], _described(e)) for e in entries]
            session.out.table(("Batch", "Store", "Id", "Text"), cells)
            session.out.say("To undo: `mnemon-gc restore ID`, or `mnemon-gc restore --batch BATCH`.")
        else:
            is_narrowed = session.workspace.narrowed_uids() is not None
            session.out.say("Trash has nothing from there." if is_narrowed else "Trash is empty.")

    session.finish({"trash": rows}, show)


def _masked(entry: trash.Entry) -> trash.Entry:
    known = secrets_in([entry.text, entry.new_text])
    return replace(entry, text=mask(entry.text, known=known), new_text=mask(entry.new_text, known=known))


def _described(entry: trash.Entry) -> str:
    if entry.action is trash.Action.CORRECT:
        return f"(corrected) {entry.text}\n→ {entry.new_text or '(erased)'}"
    label = "(lifted) " if entry.action is trash.Action.LIFT else "(forgotten) " if entry.archive_key else ""
    return label + entry.text


@click.command("erase")
@click.argument("batch", required=False)
@click.option("--text", "words", metavar="WORDS", help="Every text that we hold with these words in it.")
@yes_option
@with_session
def erase_texts(session: Session, batch: str | None, words: str | None, yes: bool) -> None:
    """Remove a batch's texts, or any text, from all of Mnemon GC's own files. This cannot be undone."""
    if bool(batch) == bool(words and words.strip()):
        raise click.UsageError("Give a BATCH, or --text with some words.")
    workspace = session.workspace
    found = trash.batch(workspace, batch) if batch else None
    chosen = held_texts.of_batch(workspace, found) if found else held_texts.search(workspace, words or "")
    if not chosen:
        raise Refused("No text in Mnemon GC's files has those words. To search your stores: list --search")
    if not (yes and session.as_json):
        cells = [
            (
                " ".join(each.batches) or "no",
                ", ".join(each.live_in) or "no store",
                mask(each.text),
            )
            for each in chosen
        ]
        session.out.table(("In Trash", "Live in", "Text"), cells)
    question = f"Erase {display.count(len(chosen), 'text')} for good? This cannot be undone."
    if not (yes or session.confirm(question)):
        raise Refused(NOT_CONFIRMED)
    erased = erase.erase(workspace, chosen)
    session.finish(
        {
            "batch": found and found.id,
            "erased": erased.count,
            "notes": erased.notes,
            "errors": erased.failures,
        },
        lambda: session.out.say("\n".join([erased.summary, *erased.notes])),
        erased.failures,
    )
