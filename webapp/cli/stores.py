"""`stores`, `add` and `remove`."""

from collections.abc import Sequence
from pathlib import Path

import click

from webapp import display, files
from webapp.cli.session import Session, data_dir_option, on_stores, with_session
from webapp.domain import Store
from webapp.errors import Refused
from webapp.governance.actions import add_stores
from webapp.governance.all_stores import read_stores, short_key
from webapp.governance.queries import store_list
from webapp.settings.typed import unquote

_yes_option = click.option("--yes", "-y", is_flag=True, expose_value=False, help="Not needed: it never asks.")


def _described(store: Store) -> dict[str, object]:
    return {name: getattr(store, name) for name in ("key", "kind", "name", "label", "path")}


@click.command()
@on_stores
def stores(session: Session) -> None:
    """List the stores in use, and those that were found and can be added."""
    in_use = read_stores(session.workspace)
    found = [] if session.workspace.store_key else store_list.found(session.workspace)
    sizes = {state.store: len(state.snapshot.memories) for state in in_use.states}
    capacities = {
        state.store: {"used": capacity.used, "limit": capacity.limit, "unit": capacity.unit}
        for state in in_use.states
        if (capacity := state.snapshot.capacity) and capacity.measures_text
    }
    listed = [*sizes, *in_use.unreadable]
    rows = [
        _described(store)
        | {
            "memories": sizes.get(store),
            "capacity": capacities.get(store),
            "error": in_use.unreadable.get(store),
        }
        for store in listed
    ]

    def size(store: Store) -> str:
        return f"{sizes[store]:,}" if store in sizes else "unreadable"

    def place(store: Store) -> str:
        full = "\n{used:,} of {limit:,} {unit}s in use".format(**c) if (c := capacities.get(store)) else ""
        return display.path(store.path) + full

    def show() -> None:
        if listed:
            cells = [(short_key(s.key), s.label, size(s), place(s)) for s in listed]
            session.out.table(("Store", "Name", "Memories", "Path"), cells)
        if in_use.moves:
            session.out.say(
                "A store may have moved, and cannot be purged until you say. See: mnemon-gc moves", "yellow"
            )
        if found:
            session.out.say("")
            session.out.table(("Found, not read", "Path"), [(s.key, display.path(s.path)) for s in found])
        session.out.say(_advice(found) if listed else no_stores(in_use.places, found))

    document = {"stores": rows, "found": list(map(_described, found)), "errors": in_use.errors}
    session.finish(document, show, in_use.problems)


def no_stores(places: Sequence[str], found: Sequence[Store]) -> str:
    return f"No stores in {', '.join(places)}. {_advice(found)}"


def _advice(found: Sequence[Store]) -> str:
    if not found:
        return "To add another agent's memory: `mnemon-gc add PATH`."
    how = "adds them all, and `mnemon-gc add PATH` one" if found[1:] else "adds it"
    return f"Found and not read: {display.count(len(found), 'store')}. `mnemon-gc add --found` {how}."


def _paths(_context: click.Context, _argument: click.Parameter, typed: Sequence[str]) -> list[Path]:
    if not all(map(unquote, typed)):
        # An unset shell variable must not quietly add the working folder.
        raise click.BadParameter("it is empty.")
    return [files.user_path(unquote(each)) for each in typed]


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, callback=_paths)
@click.option("--found", is_flag=True, help="Add all that `stores` has found, or with --store that one.")
@_yes_option
@on_stores
def add(session: Session, paths: list[Path], found: bool) -> None:
    """Start reading the memory at each PATH, a file or a folder. Changes no store."""
    workspace, only = session.workspace, session.workspace.store_key
    if not (paths or found):
        raise click.UsageError("Give a PATH, or --found. `mnemon-gc stores` lists what was found.")
    if only and not found:
        raise click.UsageError("--store chooses among the stores of --found.")
    offered = (
        [store.path for store in store_list.found(workspace) if only in (None, store.key)] if found else []
    )
    if only and not offered:
        raise Refused(f"“{only}” is not among the stores that were found and not added.")
    outcome = add_stores.add(workspace, [*paths, *offered])
    message = "Nothing was added." if paths or offered else "No store was found that is not read already."
    if outcome.done:
        message = f"Added {display.some(outcome.done)}. Next: `mnemon-gc inspect`."
    session.finish_action("added", outcome, message)


@click.command()
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@_yes_option
@data_dir_option
@with_session
def remove(session: Session, keys: Sequence[str]) -> None:
    """Stop reading added stores. Their files, Trash and your decisions stay."""
    outcome = add_stores.remove(session.workspace, keys)
    message = f"Stopped reading {display.some(outcome.done)}. {add_stores.WHAT_STAYS}"
    session.finish_action("removed", outcome, message if outcome.done else "Nothing was removed.")
