"""`moves`."""

from pathlib import Path

import click

from webapp.cli.session import Session, folder, on_stores
from webapp.errors import Refused
from webapp.governance.actions import decide
from webapp.governance.moves import Move, questions_in_view


@click.command()
@click.option("--follow", is_flag=True, help="It has moved: its Trash and your decisions follow it.")
@click.option("--separate", is_flag=True, help="They are two stores: each keeps its own Trash.")
@click.option(
    "--from", "origin", metavar="DIR", callback=folder, help="The folder that it may have come from."
)
@on_stores
def moves(session: Session, follow: bool, separate: bool, origin: Path | None) -> None:
    """List the stores that may have moved, or say whether they have. Changes no store."""
    if follow and separate:
        raise click.UsageError("Choose either --follow or --separate.")
    asked = questions_in_view(session.workspace, origin)
    rows = [{"store": move.store.key, "path": move.store.path, "from": move.origin_dir} for move in asked]
    if not (follow or separate):
        session.finish({"moves": rows}, lambda: _ask(session, asked))
    if not asked:
        none_there = f" No records of these stores are left under {origin}." if origin else ""
        raise Refused(f"No store is in question.{none_there}")
    decide.answer_moves(session.workspace, asked, has_moved=follow)

    def show() -> None:
        for move in asked:
            how = "now has the Trash and decisions of" if follow else "is a separate store from"
            session.out.say(f"{move.store.key} {how} {move.origin_name}.")

    session.finish({"moves": rows}, show)


def _ask(session: Session, asked: list[Move]) -> None:
    for move in asked:
        session.out.say(move.question, "bold")
        session.out.say(f"  It has moved:  {move.command('follow')}")
        session.out.say(f"  Two stores:    {move.command('separate')}")
    if not asked:
        session.out.say("No store is in question.")
