"""Corrections and lifts, and their undo. Each is journalled before the store is changed (rule 7)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from webapp.domain import Capture, Memory, Store, StoreView, digest
from webapp.errors import Problem, Refused
from webapp.governance import moves, rules
from webapp.governance.actions import decide
from webapp.governance.actions.outcome import Outcome, new_batch
from webapp.governance.actions.writers import Writers
from webapp.governance.queries.edit_plan import Correction
from webapp.governance.store_state import Pair, StoredMemory
from webapp.governance.workspace import Workspace
from webapp.outbound.change_requests import Request
from webapp.state.journal import Action, Entry, Removal, State
from webapp.stores.base import Lifting, StoreChanged, Writer

_CHANGED_SINCE = "It has changed or gone since. Undo any later change first, or copy the old text from Trash."


def correct(workspace: Workspace, correction: Correction) -> Outcome:
    stored, outcome = correction.stored, Outcome(batch=new_batch(workspace.now()))
    if stored.state.kind.why_never_written:
        _each(workspace, [stored], partial(_request, workspace, correction), outcome)
        return outcome
    memory = stored.memory
    new_id = stored.state.kind.corrected_id(memory, correction.text)
    corrected = replace(memory, id=new_id, text=correction.text)
    _each(workspace, [stored], partial(_correct, workspace, correction, corrected), outcome)
    if not outcome.done:
        return outcome
    renew_flags(workspace, stored.store, new_id)
    outcome.notes += [f"Its {each.name} is now: {correction.masked(each.new)}" for each in correction.mended]
    if new_id != memory.id:
        outcome.notes.append(f"Its id comes from its text, and is now {new_id}.")
    if correction.merged:
        pair = Pair(stored.state, correction.merged, corrected, rules.MERGED)
        outcome.add(replace(decide.mark(workspace, [pair]), done=[]))
    return outcome


def renew_flags(workspace: Workspace, store: Store, memory_id: str) -> None:
    from webapp.governance.inspection import flagging  # It imports the detector, which is slow.

    with suppress(Problem):  # The change is made, and the next inspection finds them anyway.
        flagging.renew(workspace, store, memory_id)


def lift(workspace: Workspace, memories: Sequence[StoredMemory]) -> Outcome:
    outcome = Outcome(batch=new_batch(workspace.now()))
    _each(workspace, memories, partial(_lift, workspace), outcome)
    return outcome


def _each(
    workspace: Workspace,
    memories: Sequence[StoredMemory],
    write: Callable[[Writer, StoredMemory, str], Outcome],
    outcome: Outcome,
) -> None:
    def write_one(writer: Writer, group: Sequence[StoredMemory]) -> Outcome:
        return write(writer, group[0], str(outcome.batch))

    with outcome.until_interrupted(), Writers(workspace) as writers:
        asked = moves.questions(workspace)
        for stored in memories:
            with outcome.attempt(stored.memory.id):
                moves.require_answered(asked, stored.store.uid)
                writers.change_in_groups(stored.store, [stored], lambda s: s.memory.id, write_one, outcome)
    with suppress(Problem):  # On a full disk, the person must still hear what was done.
        outcome.batch = outcome.batch if workspace.journal.batch(str(outcome.batch)) else None


def _journalled(
    workspace: Workspace, batch: str, action: Action, removal: Removal, write: Callable[[], None]
) -> None:
    """After any other failure, `recovery.settle` looks at the store to see whether the write was made."""
    (entry,) = workspace.journal.begin(batch, workspace.now(), workspace.via, [removal], action)
    try:
        write()
    except (StoreChanged, Refused):
        workspace.journal.cancel([entry])
        raise
    workspace.edits.finish(entry)


def _checked_capture(writer: Writer, correction: Correction) -> Capture:
    """Raises Refused unless the memory and its marks are as the confirmation showed them (rule 6)."""
    correction.check_as_shown(writer)
    (capture,) = writer.capture([correction.stored.memory.id])
    marks = (mark for mark in map(writer.mark_in, capture.edges) if mark and rules.holds(writer, mark))
    if {(mark.old, mark.new) for mark in marks} - {(mark.old, mark.new) for mark in correction.lapsing}:
        raise Refused("It has been marked meanwhile, or named as a successor.")
    return capture


def _request(
    workspace: Workspace, correction: Correction, writer: Writer, stored: StoredMemory, batch: str
) -> Outcome:
    """In place of `_correct`, for a store that we never write."""
    snapshot = workspace.read(stored.store)
    correction.check_as_shown(snapshot)
    _checked_capture(writer, correction)
    memories = snapshot.memories.values()
    request = Request.of(stored.store, stored.memory, memories, correction.texts, correction.body)
    workspace.log.add(workspace.event("ask to correct", stored.store, stored.memory.id))
    return Outcome(requests=[request])


def _correct(
    workspace: Workspace,
    correction: Correction,
    corrected: Memory,
    writer: Writer,
    stored: StoredMemory,
    batch: str,
) -> Outcome:
    capture = _checked_capture(writer, correction)
    if mended := {summary.name: summary.new for summary in correction.mended}:
        capture = stored.state.kind.with_summaries(capture, mended)
    merge = [(correction.merged.id, corrected.id)] if correction.merged else []
    removal = Removal(stored.store, capture, corrected, {}, merge)
    write = partial(writer.correct, capture, corrected.text, correction.check_as_shown)
    _journalled(workspace, batch, Action.CORRECT, removal, write)
    return Outcome([stored.memory.id])


def _lift(workspace: Workspace, writer: Writer, stored: StoredMemory, batch: str) -> Outcome:
    memory, lifting = stored.memory, cast(Lifting, writer)
    check = partial(rules.check_lift, protected=workspace.decisions.protected(stored.store.uid), shown=memory)
    check(writer)
    before = lifting.before_lift(memory.id)
    removal = Removal(stored.store, Capture(memory.id, memory.text, before), memory, {}, [])
    _journalled(workspace, batch, Action.LIFT, removal, partial(lifting.lift, memory.id, before, check))
    return Outcome([memory.id])


def undo(workspace: Workspace, writer: Writer, entry: Entry) -> Outcome:
    (entry,) = workspace.journal.entries([entry.id])
    if not entry.in_trash:
        is_erased = entry.state is State.ERASED
        raise Refused(
            "Its text was erased, so we no longer have it." if is_erased else "It is already undone."
        )
    (_undo_lift if entry.action is Action.LIFT else _undo_correction)(workspace, writer, entry)
    workspace.edits.finish_undo(entry, workspace.now(), workspace.via)
    return Outcome([entry.memory_id])


def _undo_lift(workspace: Workspace, writer: Writer, entry: Entry) -> None:
    def check(view: StoreView) -> None:
        if view.memory(entry.memory_id) is None:
            raise Refused("It is no longer in the store. If you purged it, restore it first.")

    check(writer)
    capture, _ = workspace.journal.saved(entry)
    workspace.edits.begin_undo(entry)
    cast(Lifting, writer).undo_lift(entry.memory_id, capture.record, check)


def _undo_correction(workspace: Workspace, writer: Writer, entry: Entry) -> None:
    corrected = entry.successor_id, entry.successor_digest

    def check(view: StoreView) -> None:
        memory = view.memory(entry.successor_id)
        if memory is None or digest(memory.text) != entry.successor_digest:
            raise Refused(_CHANGED_SINCE)

    check(writer)
    for purged in workspace.journal.of_store(entry.store, Action.PURGE):
        if purged.in_trash and (purged.successor_id, purged.successor_digest) == corrected:  # Rule 5.
            raise Refused(
                f"Its new text has replaced {purged.memory_id[:8]}, which you purged. Restore that first."
            )
    capture, merges = workspace.journal.saved(entry)
    marks = [
        edge
        for edge in workspace.edits.removed_marks(entry)
        if all(end == entry.memory_id or writer.memory(end) for end in (edge.source, edge.target))
    ]
    workspace.edits.begin_undo(entry)
    writer.undo_correction(capture, entry.successor_id, marks, check)
    returned = {(mark.old, mark.new) for mark in map(writer.mark_in, marks) if mark}
    for old_id, new_id in set(merges) - returned:
        writer.unmark(old_id, new_id)
