"""`restore`, `trash` and `erase`."""

from functools import partial

import click

from webapp import phrases
from webapp.cli.session import Session, each_found, on_stores, with_session
from webapp.errors import Refused
from webapp.governance import restore, trash
from webapp.governance.erase import erase_batch


@click.command("restore")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--batch", metavar="BATCH", help="Everything that one purge removed.")
@on_stores
def restore_memories(session: Session, ids: tuple[str, ...], batch: str | None) -> None:
    """Bring purged memories back, with their edges."""
    if bool(ids) == bool(batch):
        raise click.UsageError("Give ids, or --batch.")
    workspace = session.workspace
    if batch:
        found, unknown = each_found([batch], partial(trash.batch, workspace))
        entries = [entry for each in found for entry in each.to_restore]
    else:
        entries, unknown = each_found(ids, partial(trash.find, workspace))
    with session.steps("Restoring", len(entries)) as step:
        outcome = restore.restore(workspace, entries, step).besides(unknown)
    session.finish_action("restored", outcome, "Restored {}.")


@click.command("trash")
@with_session
def list_trash(session: Session) -> None:
    """List the purged and forgotten memories that can be restored."""
    workspace = session.workspace
    batches = trash.batches(workspace, workspace.journal.batch_ids()) + trash.forgotten(workspace)
    entries = [entry for batch in batches for entry in batch.in_trash]
    rows = [
        {"batch": e.batch, "at": e.at, "store": e.store_key, "id": e.memory_id, "text": e.text}
        | {"forgotten": bool(e.archive_key)}
        for e in entries
    ]

    def show() -> None:
        if entries:
            cells = [
                (
                    e.batch,
                    phrases.short_key(e.store_key),
                    e.memory_id[:8],
                    "(forgotten) " * bool(e.archive_key) + e.text,
                )
                for e in entries
            ]
            session.out.table(("Batch", "Store", "Id", "Text"), cells)
        else:
            session.out.say("Trash is empty.")

    session.finish({"trash": rows}, show)


@click.command()
@click.argument("batch")
@click.option("--yes", "-y", is_flag=True, help="Confirm without being asked.")
@with_session
def erase(session: Session, batch: str, yes: bool) -> None:
    """Remove a batch's text from Mnemon GC's own files. It can never be restored."""
    found = trash.batch(session.workspace, batch)
    if found.in_trash and not yes:
        session.out.table(("Id", "Text"), [(entry.memory_id[:8], entry.text) for entry in found.in_trash])
        if not session.confirm("Erase these for good?"):
            raise Refused("Not confirmed. Answer yes on a terminal, or pass --yes.")
    erased = erase_batch(session.workspace, found.id)
    said = f"Erased {phrases.count(erased, 'memory')}. A Mnemon store keeps its own soft-deleted rows."
    session.finish({"batch": found.id, "erased": erased}, lambda: session.out.say(said))
