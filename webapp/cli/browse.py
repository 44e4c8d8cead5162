"""`stores`, `list` and `log`."""

import click

from webapp import phrases
from webapp.cli.session import Session, on_stores, reveal_option
from webapp.decay.credentials import mask
from webapp.governance import browse
from webapp.governance.standing import survey


@click.command()
@on_stores
def stores(session: Session) -> None:
    """List the stores found."""
    found = survey(session.workspace)
    sizes = {standing.store: len(standing.snapshot.memories) for standing in found.standings}
    capacities = {
        standing.store: {"used": capacity.used, "limit": capacity.limit}
        for standing in found.standings
        if (capacity := standing.snapshot.capacity)
    }
    rows = [
        {
            "key": store.key,
            "kind": store.kind,
            "name": store.name,
            "label": store.label,
            "path": store.path,
            "memories": sizes.get(store),
            "capacity": capacities.get(store),
            "error": found.unreadable.get(store),
        }
        for store in [*sizes, *found.unreadable]
    ]

    def show() -> None:
        if not rows:
            session.out.say(f"No stores in {', '.join(found.places)}.")
            return
        full = {
            store.key: " ({used:,} of {limit:,} characters)".format(**c) for store, c in capacities.items()
        }
        cells = [
            (
                phrases.short_key(store.key),
                store.label,
                f"{sizes.get(store, 'unreadable')}{full.get(store.key, '')}",
                store.path,
            )
            for store in [*sizes, *found.unreadable]
        ]
        session.out.table(("Store", "Name", "Memories", "Path"), cells)
        if found.moves:
            session.out.say(
                "A store may have moved, and cannot be purged until you say. See: mnemon-gc moves", "yellow"
            )

    session.finish({"stores": rows, "errors": found.errors}, show, found.problems)


@click.command("list")
@click.option("--search", default="", metavar="WORDS", help="Only memories with all of these words.")
@click.option("--only", type=click.Choice(list(browse.FILTERS)), help="Only this tier or flag.")
@reveal_option
@on_stores
def list_memories(session: Session, search: str, only: str | None, reveal: bool) -> None:
    """List live memories, weakest first."""
    found = survey(session.workspace)
    rows = [
        {
            "store": target.store.key,
            "id": memory.id,
            "text": memory.text if reveal else mask(memory.text),
            "tier": standing.tier(memory),
            "marked": memory.id in standing.marks,
            "strength": memory.strength(standing.now),
            "expert": standing.expert(memory),
            "expert_is_stored": standing.has_experts,
            "faded": standing.is_faded(memory),
            "idle": standing.is_idle(memory),
            "protected": memory.id in standing.protected,
            "created": memory.created_at,
            "peer": memory.peer or None,
        }
        for target in browse.search(found, search, only=only or "")
        for standing, memory in [(target.standing, target.memory)]
    ]

    def show() -> None:
        cells = [
            (
                str(row["id"])[:8],
                phrases.short_key(str(row["store"])),
                f"{row['tier']}, marked" if row["marked"] else row["tier"],
                "" if row["strength"] is None else f"{row['strength']:.3g}",
                f"[{row['peer']}] {row['text']}" if row["peer"] else row["text"],
            )
            for row in rows
        ]
        if cells:
            session.out.table(("Id", "Store", "Tier", "Strength", "Text"), cells)
        session.out.say(f"{phrases.count(len(rows), 'memory')}.")

    session.finish({"memories": rows, "errors": found.problems}, show, found.problems)


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=100, show_default=True, help="How many actions."
)
@on_stores
def log(session: Session, limit: int) -> None:
    """Show what was done, newest first."""
    workspace = session.workspace
    narrowed = workspace.store_key or workspace.data_dir
    events = workspace.log.latest(
        limit, stores=[s.uid for s in workspace.discover().stores] if narrowed else None
    )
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
                phrases.minute(e.at),
                e.action,
                phrases.short_key(e.store_key),
                " → ".join(i[:8] for i in (e.memory_id, e.other_id) if i),
                e.via,
                e.note,
            )
            for e in events
        ]
        session.out.table(("When", "Action", "Store", "Memory", "Through", "Note"), cells)

    session.finish({"log": rows}, show)
