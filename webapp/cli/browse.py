"""`list` and `log`."""

from typing import Any

import click

from webapp import display
from webapp.cli.session import Session, on_stores, reveal_option
from webapp.decay.credentials import mask
from webapp.governance.all_stores import read_stores, store_names
from webapp.governance.queries import history, search


def _labels(row: dict[str, Any]) -> list[str]:
    decided = ["retired"] if row["retired"] else ["marked"] if row["marked"] else []
    return [row["tier"], *decided, *row["flags"]]


@click.command("list")
@click.option(
    "--search",
    "words",
    default="",
    metavar="WORDS",
    help="Only memories with all of these words in their text or file name.",
)
@click.option("--only", type=click.Choice(list(search.FILTERS)), help="Only this tier or flag.")
@reveal_option
@on_stores
def list_memories(session: Session, words: str, only: str | None, reveal: bool) -> None:
    """List live memories, weakest first."""
    found = read_stores(session.workspace)
    listed = search.search(found, words, only=only or "")[:]
    rows = [
        {
            "store": stored.store.key,
            "id": memory.id,
            "text": memory.text if reveal else mask(memory.text),
            "tier": state.tier(memory),
            "marked": memory.id in state.marks,
            "retired": memory.id in state.marks and state.marks[memory.id].is_retirement,
            "flags": [flag.kind for flag in state.flags_on(memory.id)],
            "strength": memory.strength(state.now),
            "expert": state.expert(memory),
            "expert_is_stored": state.kind.has_experts,
            "faded": state.is_faded(memory),
            "idle": state.is_idle(memory),
            "protected": memory.id in state.protected,
            "created": memory.created_at,
            "peer": memory.peer or None,
            "file": memory.file or None,
            "scope": memory.scope or None,
        }
        for stored in listed
        for state, memory in [(stored.state, stored.memory)]
    ]

    def show() -> None:
        has_strength = any(row["strength"] is not None for row in rows)
        cells = [
            (
                stored.memory.id[:8],
                stored.store.label,
                ", ".join(_labels(row)),
                *["" if row["strength"] is None else f"{row['strength']:.3g}"] * has_strength,
                "".join(f"[{row[name]}] " for name in ("peer", "scope", "file") if row[name])
                + str(row["text"]),
            )
            for stored, row in zip(listed, rows, strict=True)
        ]
        if cells:
            session.out.table(("Id", "Store", "Tier", *["Strength"] * has_strength, "Text"), cells)
        session.out.say(f"{display.count(len(rows), 'memory')}.")

    session.finish({"memories": rows, "errors": found.problems}, show, found.problems)


def _details(event: history.Event) -> str:
    ids = " → ".join(each[:8] for each in (event.memory_id, event.other_id) if each)
    return ", ".join(filter(None, [ids, event.note, f"via {event.via}"]))


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=100, show_default=True, help="How many actions."
)
@on_stores
def log(session: Session, limit: int) -> None:
    """Show what was done, newest first."""
    latest = history.latest(session.workspace, limit + 1)
    events = latest[:limit]
    rows = [
        {
            "at": event.at,
            "via": event.via,
            "action": event.action,
            "store": event.store_key or None,
            "id": event.memory_id or None,
            "other": event.other_id or None,
            "note": event.note,
        }
        for event in events
    ]

    def show() -> None:
        if not events:
            session.out.say("Nothing has been done yet.")
            return
        name = store_names(session.workspace)
        cells = [(display.minute(e.at), e.action, name(e.store, e.store_key), _details(e)) for e in events]
        session.out.table(("When", "Action", "Store", "Details"), cells)
        if latest[limit:]:
            session.out.say("There are older actions. To see them, raise --limit.")

    session.finish({"log": rows}, show)
