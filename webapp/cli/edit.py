"""`correct` and `lift`."""

import sys

import click

from webapp import display, files
from webapp.cli.session import NOT_CONFIRMED, Session, each_found, on_stores, yes_option
from webapp.decay.credentials import mask
from webapp.errors import Refused
from webapp.governance.actions import edit
from webapp.governance.actions.outcome import Outcome
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import edit_plan


@click.command()
@click.argument("typed_id", metavar="ID")
@click.option("--text", help="The whole new text. Without it, your editor opens on our proposal.")
@click.option("--merge", metavar="OTHER", help="Merge this overlapping memory into ID, and mark it.")
@yes_option
@on_stores
def correct(session: Session, typed_id: str, text: str | None, merge: str | None, yes: bool) -> None:
    """Replace a memory's text, after showing the change and asking."""
    found = read_stores(session.workspace)
    named, outcome = each_found([typed_id], found.find)
    message = "Nothing was changed."
    for stored in named:
        with outcome.attempt(stored.memory.id):
            merged = found.find(merge, stored.store).memory if merge else None
            if text is None:
                correction = _in_editor(session, edit_plan.proposed(stored, merged))
            else:
                correction = edit_plan.unchanged(stored, merged).edited(text)
            if not (yes and session.as_json):
                _show(session, correction)
            if not (yes or session.confirm("Correct it?")):
                raise Refused(NOT_CONFIRMED)
            outcome = edit.correct(session.workspace, correction)
            if outcome.done:
                message = f"Corrected {{}}. To undo: mnemon-gc restore --batch {outcome.batch}"
                if correction.cuts_a_secret:
                    outcome.notes.append(
                        f"To erase our copies of the secret: mnemon-gc erase {outcome.batch}"
                    )
            session.finish_action("corrected", outcome, message, notes=correction.notes, batch=outcome.batch)
    session.finish_action("corrected", outcome, message, batch=None)


def _in_editor(session: Session, draft: edit_plan.Draft) -> edit_plan.Correction:
    """Secrets stay masked, since an editor keeps files and backups of its own."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise Refused("There is no terminal for an editor. Give the new text with --text.")
    saved = draft.masked_text.encode() + b"\n"
    while True:
        try:
            saved = click.edit(saved, extension=".md", require_save=False) or b""
            return draft.edited(_decoded(saved))
        except click.ClickException as error:
            raise Refused(f"{error.message}. Set EDITOR, or give the new text with --text.") from error
        except Refused as refusal:
            if not session.confirm(f"{refusal} Edit it again?"):
                raise


def _decoded(saved: bytes) -> str:
    try:
        return files.decode(saved)
    except UnicodeDecodeError as error:
        raise Refused("The editor did not save the text as UTF-8.") from error


def _show(session: Session, correction: edit_plan.Correction) -> None:
    store, memory = correction.stored.store, correction.stored.memory
    session.out.change(f"{store.key} {memory.id[:8]}", memory.text, correction.text)
    for note in correction.notes:
        session.out.say(note, "yellow")


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@yes_option
@on_stores
def lift(session: Session, ids: tuple[str, ...], yes: bool) -> None:
    """Take away the immunity that a store gives memories, after asking. Deletes nothing."""
    named, refused = each_found(ids, read_stores(session.workspace).find)
    liftable = []
    for stored in named:
        with refused.attempt(stored.memory.id):
            edit_plan.check_lift(stored)
            liftable.append(stored)
    notes, outcome = edit_plan.lift_notes(liftable), Outcome()
    if liftable and not (yes and session.as_json):
        cells = [(each.memory.id[:8], each.memory.immunity, mask(each.memory.text)) for each in liftable]
        session.out.table(("Id", "Immune because", "Text"), cells)
        session.out.say("\n".join(notes), "yellow")
    if liftable and (
        yes or session.confirm(f"Lift the immunity of {display.count(len(liftable), 'memory')}?")
    ):
        outcome = edit.lift(session.workspace, liftable)
    else:
        outcome.refuse((stored.memory.id for stored in liftable), NOT_CONFIRMED)
    undo = f"Lifted the immunity of {{}}. To undo: mnemon-gc restore --batch {outcome.batch}"
    message = undo if outcome.batch else "Nothing was changed."
    session.finish_action("lifted", outcome.after(refused), message, notes=notes, batch=outcome.batch)
