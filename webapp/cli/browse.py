"""`list` and `log`."""

from typing import Any

import click

from webapp import display
from webapp.cli.session import Session, on_stores, reveal_option
from webapp.decay.credentials import mask
from webapp.governance.all_stores import read_stores, short_key
from webapp.governance.queries import history, search


def _labels(row: dict[str, Any]) -> list[str]:
    decided = ["retired"] if row["retired"] else ["marked"] if row["marked"] else []
    return [row["tier"], *decided, *row["flags"]]


@click.command("list")
@click.option("--search", "words", default="", metavar="WORDS", help="Only memories with all of these words.")
@click.option("--only", type=click.Choice(list(search.FILTERS)), help="Only this tier or flag.")
@reveal_option
@on_stores
def list_memories(session: Session, words: str, only: str | None, reveal: bool) -> None:
    """List live memories, weakest first."""
    found = read_stores(session.workspace)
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
        for stored in search.search(found, words, only=only or "")[:]
        for state, memory in [(stored.state, stored.memory)]
    ]

    def show() -> None:
        cells = [
            (
                str(row["id"])[:8],
                short_key(str(row["store"])),
                ", ".join(_labels(row)),
                "" if row["strength"] is None else f"{row['strength']:.3g}",
                "".join(f"[{row[name]}] " for name in ("peer", "scope", "file") if row[name])
                + str(row["text"]),
            )
            for row in rows
        ]
        if cells:
            session.out.table(("Id", "Store", "Tier", "Strength", "Text"), cells)
        session.out.say(f"{display.count(len(rows), 'memory')}.")

    session.finish({"memories": rows, "errors": found.problems}, show, found.problems)


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=100, show_default=True, help="How many actions."
)
@on_stores
def log(session: Session, limit: int) -> None:
    """Show what was done, newest first."""
    events = history.latest(session.workspace, limit)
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
        cells = [
            (
                display.minute(e.at),
                e.action,
                short_key(e.store_key),
                " → ".join(i[:8] for i in (e.memory_id, e.other_id) if i),
                e.via,
                e.note,
            )
            for e in events
        ]
        session.out.table(("When", "Action", "Store", "Memory", "Through", "Note"), cells)

    session.finish({"log": rows}, show)
