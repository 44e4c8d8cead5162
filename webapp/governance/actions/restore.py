"""The undo of what Trash lists (rule 7). `edit.py` has the write for corrections and lifts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import cast

from webapp.domain import Returning, Store
from webapp.errors import Problem, Refused, StateError
from webapp.governance import moves
from webapp.governance.actions import edit
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.returning_edges import ReturningEdges
from webapp.governance.actions.writers import Writers
from webapp.governance.queries import trash
from webapp.governance.recovery import reconcile
from webapp.governance.workspace import Workspace
from webapp.state.journal import Action, Entry, Restoration, State
from webapp.stores.base import Archiving, StoreChanged, Writer


def restore(
    workspace: Workspace,
    entries: Sequence[Entry],
    on_step: Callable[[], None] = lambda: None,
    keep_marks: bool = False,
) -> Outcome:
    """Unless `keep_marks`, each memory comes back unmarked, and its pair counts as dismissed."""
    outcome, journal = Outcome(), workspace.journal
    with outcome.until_interrupted(), Writers(workspace) as writers:
        moves.follow(workspace)
        for entry in (entry for entry in dict.fromkeys(entries) if entry.archive_key):
            with outcome.attempt(entry.memory_id), writers.change(workspace.store(entry.store)) as writer:
                outcome.add(_bring_back(workspace, writer, entry))
            on_step()
        by_store = defaultdict(list)
        # Last purged first, so that each step takes back exactly one purge.
        for entry in reversed(journal.entries(entry.id for entry in entries)):
            by_store[entry.store].append(entry)
        for uid, its_entries in by_store.items():
            try:
                store = _destination(workspace, its_entries[0], outcome)
            except Problem as problem:
                outcome.refuse((entry.memory_id for entry in its_entries), problem)
            else:
                _Restore(workspace, uid, keep_marks).all(writers, store, its_entries, outcome, on_step)
    outcome.done.reverse()
    if outcome.is_interrupted:  # Ctrl-C may have come after a write that `outcome` lacks.
        with suppress(StateError):
            reconcile(workspace)
            now = journal.entries(entry.id for entry in entries if entry.in_trash)
            back = [entry.restored_as or entry.memory_id for entry in now if entry.state is State.RESTORED]
            outcome.done += [memory_id for memory_id in back if memory_id not in outcome.done]
    return outcome


def _destination(workspace: Workspace, entry: Entry, outcome: Outcome) -> Store:
    """The store to restore into. It may be one that is no longer in use, unless it may have moved."""
    uid = entry.store
    moves.require_answered(moves.questions(workspace), uid)
    with suppress(Problem):
        store = workspace.store(uid)
        if entry.action is Action.PURGE and entry.successor_id and moves.is_unfamiliar(workspace, store):
            outcome.notes.append(
                f"{store.path} no longer holds the successor. Check that it is the store you mean."
            )
        return store
    if workspace.data_dir or workspace.store_key or not moves.exists(uid):
        raise Refused(moves.why_not_found(uid))
    store = workspace.store_anywhere(uid)
    outcome.notes.append(f"It was purged from {store.path}, which is not in use here, and goes back there.")
    return store


def _bring_back(workspace: Workspace, writer: Writer, entry: Entry) -> Outcome:
    as_id, note = cast(Archiving, writer).bring_back(entry.archive_key, workspace.now())
    renamed = as_id if as_id != entry.memory_id else ""
    workspace.log.add(entry.event(workspace.now(), workspace.via, "restore", renamed))
    return Outcome([as_id], notes=[f"{as_id}: {note}"])


@dataclass(frozen=True)
class _Restore:
    workspace: Workspace
    store: str
    keeps_marks: bool

    def all(
        self,
        writers: Writers,
        store: Store,
        entries: Sequence[Entry],
        outcome: Outcome,
        on_step: Callable[[], None],
    ) -> None:
        """Purges go back together, and each correction or lift by itself."""
        for _, alike in groupby(entries, key=lambda entry: 0 if entry.action is Action.PURGE else entry.id):
            group = list(alike)
            writers.change_in_groups(store, group, attrgetter("memory_id"), self._write, outcome, on_step)
            if group[0].action is Action.CORRECT:
                edit.renew_flags(self.workspace, store, group[0].memory_id)

    def _write(self, writer: Writer, entries: Sequence[Entry]) -> Outcome:
        if entries[0].action is Action.PURGE:
            return self._undo_purges(writer, entries)
        return edit.undo(self.workspace, writer, entries[0])

    def _undo_purges(self, writer: Writer, entries: Sequence[Entry]) -> Outcome:
        workspace, journal, outcome = self.workspace, self.workspace.journal, Outcome()
        restorations: dict[str, Restoration] = {}
        returning, forwarded = [], {}
        for entry in reversed(journal.entries(entry.id for entry in entries)):
            with outcome.attempt(entry.memory_id):
                self._admit(writer, entry)
                capture, forwarded[entry.memory_id] = journal.saved(entry)
                as_id = writer.id_for_restore(capture)
                if len(entries) > 1 and (as_id != entry.memory_id or as_id in restorations):
                    raise StoreChanged  # An id is in use twice, so retry these one at a time.
                restorations[entry.memory_id] = Restoration(entry, as_id, self.keeps_marks)
                returning.append(Returning(capture, as_id, entry.at))
        if not restorations:
            return outcome
        waiting = journal.waiting_edges(self.store, restorations)
        returning_edges = ReturningEdges(writer, restorations, journal.of_store(self.store, Action.PURGE))
        returning_edges.take_waiting(waiting)
        for each in returning:
            returning_edges.take_saved(restorations[each.capture.id], writer.edges_in(each.capture))
        edges = returning_edges.edges
        withdrawn = [
            pair
            for was, pairs in forwarded.items()
            for pair in pairs
            if returning_edges.marks(pair[0], restorations[was].as_id)
        ]
        journal.begin_restore(list(restorations.values()))
        notes = writer.restore(returning, edges, withdrawn)
        journal.finish_restore(list(restorations.values()), workspace.now(), workspace.via)
        outcome.done += [each.as_id for each in returning]
        outcome.notes += [f"{memory_id[:8]}: {note}" for memory_id, note in notes.items()]
        outcome.notes += [
            f"{was[:8]}: Another memory has taken its id, so it is now {each.as_id}."
            for was, each in restorations.items()
            if each.as_id != was
        ]
        if not self.keeps_marks:
            outcome.unmarked += filter(
                None, (writer.mark_in(e) for e in waiting.values() if e.marks in restorations)
            )
            outcome.notes += [
                f"{mark.old[:8]}: It is no longer retired."
                if mark.is_retirement
                else f"{mark.old[:8]}: Removed its mark, made by {mark.by}, as superseded by {mark.new[:8]}."
                for mark in outcome.unmarked
            ]
        return outcome

    def _admit(self, writer: Writer, entry: Entry) -> None:
        if entry.state is State.ERASED:
            raise Refused("Its text was erased, so we no longer have it.")
        if not (entry.in_trash or trash.is_gone_again(self.workspace, writer, entry)):
            raise Refused("It has already been restored.")
