"""`correct` and `lift`."""

import re
import sys
from typing import NoReturn

import click

from webapp import display, files
from webapp.cli import agent_message
from webapp.cli.refusals import NOT_CONFIRMED
from webapp.cli.session import Session, on_stores, yes_option
from webapp.decay.credentials import mask
from webapp.errors import Refused
from webapp.governance.actions import edit
from webapp.governance.actions.outcome import Outcome
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import edit_plan

_HEADING_LINE = "<!-- Stays under the heading: {} -->\n"
_WAS_HEADING_LINE = re.compile(r"\A\s*<!-- Stays under the heading:.*")


def _by_name(_context: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in typed):
        raise click.BadParameter("give it as NAME=TEXT, such as 'index line=staging runs on oslo-2'.")
    return {name.strip(): line for name, _, line in (each.partition("=") for each in typed)}


@click.command()
@click.argument("typed_id", metavar="ID")
@click.option("--text", help="The new text, with or without its heading. Otherwise your editor opens.")
@click.option("--merge", metavar="OTHER", help="Merge this overlapping memory into ID, and mark it.")
@click.option(
    "--summary",
    "summaries",
    metavar="NAME=TEXT",
    multiple=True,
    callback=_by_name,
    help="Set a line that repeats the memory, such as its index line. By itself, it leaves the text.",
)
@click.option("--keep-summaries", is_flag=True, help="Do not mend such lines along with the text.")
@yes_option
@on_stores
def correct(
    session: Session,
    typed_id: str,
    text: str | None,
    merge: str | None,
    summaries: dict[str, str],
    keep_summaries: bool,
    yes: bool,
) -> None:
    """Replace a memory's text, after showing the change and asking.

    For a store that only its own agent may change, it prints a message to paste to that agent.
    """
    found = read_stores(session.workspace)
    named, outcome = session.memories([typed_id], found.find)
    for stored in named:
        with outcome.attempt(stored.memory.id):
            merged = found.find(merge, stored.store).memory if merge else None
            if text is None and (merged or not summaries):
                draft = edit_plan.proposed(stored, merged)
                correction = _in_editor(session, draft, summaries, not keep_summaries)
            else:
                correction = edit_plan.unchanged(stored, merged).edited(text, summaries, not keep_summaries)
            if not (yes and session.as_json):
                _show(session, correction)
            question = "Make the message for your agent?" if correction.is_requested else "Correct it?"
            if not (yes or session.confirm(question)):
                raise Refused(NOT_CONFIRMED)
            _finish(session, edit.correct(session.workspace, correction), correction)
    _finish(session, outcome)


def _finish(session: Session, outcome: Outcome, correction: edit_plan.Correction | None = None) -> NoReturn:
    message, mended = agent_message.NOTHING_WRITTEN if outcome.requests else "Nothing was changed.", []
    if correction and outcome.done:
        message = f"Corrected {{}}. To undo: mnemon-gc restore --batch {outcome.batch}"
        mended = [
            {"name": each.name, "old": correction.masked(each.old), "new": correction.masked(each.new)}
            for each in correction.mended
        ]
        if correction.cuts_a_secret:
            outcome.notes.append(f"To erase our copies of the secret: mnemon-gc erase {outcome.batch}")
    notes, asked_for = correction.notes if correction else [], agent_message.hand_over(session, outcome)
    session.finish_action(
        "corrected", outcome, message, notes=notes, batch=outcome.batch, summaries=mended, **asked_for
    )


def _in_editor(
    session: Session, draft: edit_plan.Draft, summaries: dict[str, str], mends: bool
) -> edit_plan.Correction:
    """Secrets stay masked, since an editor keeps files and backups of its own."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise Refused("There is no terminal for an editor. Give the new text with --text.")
    heading = display.one_line(draft.masked(draft.stored.memory.heading))
    saved = f"{heading and _HEADING_LINE.format(heading)}{draft.masked_body}\n".encode()
    while True:
        try:
            saved = click.edit(saved, extension=".md", require_save=False) or b""
            return draft.edited(_WAS_HEADING_LINE.sub("", _decoded(saved)), summaries, mends)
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
    title = " ".join(filter(None, [store.label, memory.id[:8], correction.masked(memory.heading)]))
    if correction.text == memory.text:
        session.out.say(f"{title} keeps its text.", "bold")
    else:
        session.out.change(title, correction.masked(memory.body), correction.masked(correction.body))
    for summary in correction.mended:
        session.out.change(f"Its {summary.name}", *map(correction.masked, (summary.old, summary.new)))
    for note in correction.notes:
        session.out.say(note, "yellow")


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@yes_option
@on_stores
def lift(session: Session, ids: tuple[str, ...], yes: bool) -> None:
    """Take away the immunity that a store gives memories, after asking. Deletes nothing."""
    named, refused = session.memories(ids, read_stores(session.workspace).find)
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
