"""The undo of a purge (rule 7)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from webapp.errors import Refused
from webapp.governance import trash
from webapp.governance.outcome import Outcome
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers
from webapp.model import Edge
from webapp.state.journal import Entry, State
from webapp.stores.base import Archiving, Writer


def restore(
    workspace: Workspace, entries: Sequence[Entry], on_step: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome()
    with Writers(workspace) as writers:
        # Last purged first, so that each step takes back exactly one purge.
        for entry in sorted(set(entries), key=lambda entry: -entry.id):
            with (
                outcome.attempt(entry.memory_id),
                writers.change(workspace.store(entry.store, entry.data_dir)) as writer,
            ):
                outcome.done.insert(
                    0, (_bring_back if entry.archive_key else _restore)(workspace, writer, entry)
                )
            on_step()
    return outcome


def _bring_back(workspace: Workspace, writer: Writer, entry: Entry) -> str:
    as_id = cast(Archiving, writer).bring_back(entry.archive_key, workspace.now())
    renamed = as_id if as_id != entry.memory_id else ""
    workspace.log.add(entry.event(workspace.now(), workspace.via, "restore", renamed))
    return as_id


def _restore(workspace: Workspace, writer: Writer, entry: Entry) -> str:
    journal = workspace.journal
    current = journal.entry(entry.id)
    if current and current.state is State.ERASED:
        raise Refused("Its batch was erased, so we no longer have it.")
    if current is None or not (current.in_trash or trash.is_gone_again(workspace, writer, current)):
        raise Refused("It has already been restored.")
    capture, forwarded = journal.saved(entry)
    as_id = writer.id_for_restore(capture)
    journal.drop_marks_on(entry.store, entry.memory_id)
    edges = _returning_edges(workspace, writer, entry, as_id)
    marked_again = {edge.marks for edge in edges.values()}
    journal.begin_restore(entry, as_id, edges)
    writer.restore(
        capture, as_id, list(edges.values()), [pair for pair in forwarded if pair[0] in marked_again]
    )
    journal.finish_restore(entry, as_id, workspace.now(), workspace.via)
    return as_id


def _returning_edges(workspace: Workspace, writer: Writer, entry: Entry, as_id: str) -> dict[int, Edge]:
    """The saved edges whose ends will both be live. The others go on waiting."""

    def live_id(end: str) -> str | None:
        if end == entry.memory_id:
            return as_id
        memory = writer.memory(end)
        # The id of a memory that is still in Trash may have gone to a stranger.
        if memory and all(
            e.text == memory.text for e in workspace.journal.about(entry.store, end) if e.in_trash
        ):
            return end
        return None

    returning = {}
    for edge_id, edge in workspace.journal.waiting_edges(entry.store, entry.memory_id).items():
        source, target = live_id(edge.source), live_id(edge.target)
        if source and target:
            returning[edge_id] = replace(edge, source=source, target=target)
    return returning
