"""Writes to a Mnemon store, through its CLI where that is set and able, else by SQL.

Mnemon has no busy timeout, so our write lock fails the agent's call. All that can be prepared is prepared
before a transaction begins, and none spans a subprocess.
"""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from webapp.domain import Capture, Edge, Mark, Memory, Returning, Store
from webapp.errors import StoreError
from webapp.settings import Settings
from webapp.stores.base import MOST_AT_ONCE, Check, StoreChanged
from webapp.stores.mnemon import captures, edits, insights, marks
from webapp.stores.mnemon.cli import MnemonCli
from webapp.stores.mnemon.database import DeferredSync, connect, naming_errors, read_schema
from webapp.stores.mnemon.tables import Tables, now, readable_time


@contextmanager
def open_writer(store: Store, settings: Settings) -> Iterator["MnemonWriter"]:
    with connect(store, "rw") as db:
        cli = MnemonCli(settings.cli) if settings.cli else None
        tables, syncing = Tables(db, read_schema(db, store)), DeferredSync(db, store)
        try:
            yield MnemonWriter(store, tables, syncing, cli)
        finally:
            syncing.checkpoint()


class MnemonWriter:
    def __init__(self, store: Store, tables: Tables, syncing: DeferredSync, cli: MnemonCli | None) -> None:
        self._store = store
        self._tables = tables
        self._syncing = syncing
        self._cli = cli
        self._file = store.path.stat()
        self._captured: captures.Rows | None = None

    @property
    def most_at_once(self) -> int:
        """The CLI forgets one memory at a time, and each is checked just before."""
        return 1 if self._cli else MOST_AT_ONCE

    def memory(self, memory_id: str) -> Memory | None:
        with naming_errors(self._store):
            return self._tables.memory(memory_id)

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        with naming_errors(self._store):
            return self._tables.marks_on(old_id)

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        with self._transaction("DEFERRED"):
            self._captured = self._tables.rows(memory_ids)
        return captures.from_rows(memory_ids, self._captured, self._tables.schema.user_version)

    def mark_in(self, edge: Edge) -> Mark | None:
        return marks.to_mark(marks.to_row(edge))

    def edges_in(self, capture: Capture) -> Sequence[Edge]:
        return captures.saved_edges(capture)

    def mark(self, mark: Mark, check: Check) -> None:
        cli = self._usable_cli(mark.old, mark.new)
        if cli and cli.can_supersede and self._tables.schema.has_supersedes and self._suits_cli(mark):
            with self._transaction("DEFERRED"):
                check(self)
                metadata = self._tables.mark_metadata(mark)
            cli.supersede(self._store, mark.new, mark.old, metadata)
            if all(made.new != mark.new for made in self.marks_on(mark.old)):
                raise StoreError(f"{self._store.key}: {cli.path} reported success, but made no mark.")
            return
        with self._writing():
            check(self)
            self._tables.add_mark(mark)

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        with self._writing(undo=True):
            self._tables.remove_marks(old_id, new_id)

    def purge(self, captured: Sequence[Capture], forwarded: Sequence[Mark], check: Check) -> None:
        ids = [capture.id for capture in captured]

        def verified() -> captures.Rows:
            check(self)
            if (rows := self._tables.rows(ids)) != self._captured:
                raise StoreChanged
            return rows

        cli = self._usable_cli(*ids)
        if cli is None:
            with self._writing():
                self._tables.forget(verified())
                for mark in forwarded:
                    self._tables.add_mark(mark)
            return
        # `forget` deletes the marks that name this memory as successor, so add their replacements first.
        for mark in forwarded:
            self.mark(mark, check)
        with self._transaction("DEFERRED"):
            verified()
        (memory_id,) = ids
        cli.forget(self._store, memory_id)
        if self.memory(memory_id):
            raise StoreError(f"{self._store.key}: {cli.path} reported success, but the memory is still live.")

    def id_for_restore(self, capture: Capture) -> str:
        return capture.id if self._is_free_for(self._saved_row(capture)) else str(uuid.uuid4())

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> dict[str, str]:
        rows = [self._saved_row(each.capture) | {"id": each.as_id} for each in returning]
        edge_rows = list(map(marks.to_row, edges))
        with self._writing(undo=True):
            for row in rows:
                if not self._is_free_for(row):
                    raise StoreChanged
                self._tables.revive(row)
                # A `forget` that stopped halfway leaves edges behind, the memory's own mark among them.
                self._tables.remove_marks(row["id"], None)
            self._tables.add_edges(edge_rows)
            for old_id, new_id in withdrawn:
                self._tables.remove_marks(old_id, new_id)
        return {}

    def correct(self, capture: Capture, text: str, check: Check) -> None:
        values = edits.corrected(self._saved_row(capture), capture.text, text, now())
        with self._writing(has_command=False):
            check(self)
            if self._tables.rows([capture.id]) != self._captured:
                raise StoreChanged
            self._tables.update(capture.id, values, "gc_correct")
            # Mnemon knows nothing of lapsed marks, and would go on demoting by them.
            for mark in filter(None, map(self.mark_in, capture.edges)):
                self._tables.remove_marks(mark.old, mark.new)

    def undo_correction(self, capture: Capture, now_id: str, marking: Sequence[Edge], check: Check) -> None:
        saved = self._saved_row(capture)
        values = {column: saved.get(column) for column in edits.CORRECTED_COLUMNS}
        with self._writing(has_command=False):
            check(self)
            values["updated_at"] = readable_time(values["updated_at"])
            self._tables.update(now_id, values, "gc_uncorrect")
            self._tables.put_back_marks(list(map(marks.to_row, marking)))

    def before_lift(self, memory_id: str) -> str:
        with naming_errors(self._store):
            return json.dumps(edits.causes_of_immunity(self._tables.insight(memory_id) or {}))

    def lift(self, memory_id: str, before: str, check: Check) -> None:
        with self._writing(has_command=False):
            check(self)
            if self.before_lift(memory_id) != before:
                raise StoreChanged
            self._tables.update(memory_id, edits.lifted(json.loads(before)), "gc_lift")

    def undo_lift(self, memory_id: str, before: str, check: Check) -> None:
        with self._writing(has_command=False):
            check(self)
            values = edits.unlifted(self._tables.insight(memory_id) or {}, json.loads(before))
            self._tables.update(memory_id, values, "gc_unlift")

    def before_immunity(self, memory_id: str) -> str | None:
        memory = self.memory(memory_id)
        return str(self._recalls(memory_id)) if memory and not memory.immunity else None

    def immunise(self, memory_id: str) -> None:
        """Adds three recalls, as `mnemon gc --keep` does. That command also resets the date of last use."""
        with self._writing():
            if self.before_immunity(memory_id) is not None:
                self._tables.add_recalls(memory_id, insights.IMMUNE_RECALLS, "protected by Mnemon GC")

    def undo_immunity(self, memory_id: str, before: str) -> None:
        """Recalls that the agent has made since are kept."""
        if self.memory(memory_id) and self._recalls(memory_id) >= int(before) + insights.IMMUNE_RECALLS:
            with self._writing(undo=True):
                self._tables.add_recalls(memory_id, -insights.IMMUNE_RECALLS, "unprotected by Mnemon GC")

    def _recalls(self, memory_id: str) -> int:
        with naming_errors(self._store):
            return self._tables.recalls(memory_id)

    def _saved_row(self, capture: Capture) -> dict[str, Any]:
        return captures.saved_row(capture, self._tables.schema.user_version)

    def _is_free_for(self, row: dict[str, Any]) -> bool:
        with naming_errors(self._store):
            holder = self._tables.insight(row["id"])
        return holder is None or holder["content"] == row["content"]

    def _usable_cli(self, *ids: str) -> MnemonCli | None:
        if self._cli is None or self._cli.would_alter(self._store, self._tables.schema):
            return None
        # The CLI would take such an id for a flag.
        return None if any(memory_id.startswith("-") for memory_id in ids) else self._cli

    def _suits_cli(self, mark: Mark) -> bool:
        """`link` replaces an edge whole and takes only strings, so it cannot keep an existing one."""
        with naming_errors(self._store):
            return self._tables.edge(marks.key_of(mark, native=True)) is None

    @contextmanager
    def _writing(self, undo: bool = False, has_command: bool = True) -> Iterator[None]:
        """`has_command` says whether Mnemon's CLI could make this change."""
        with self._transaction("IMMEDIATE"):
            unknown = self._tables.schema.unknown
            # The CLI has no undo, so SQL may take back what it did even on an unknown schema.
            if unknown and not (undo and self._cli):
                advice = "Set cliPath to a Mnemon that matches it, or upgrade" if has_command else "Upgrade"
                raise StoreError(
                    f"{self._store.key} has a schema that we do not know ({unknown}), so we do not write to "
                    f"it by SQL. {advice} Mnemon GC."
                )
            yield
        with naming_errors(self._store):
            self._syncing.after_commit()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        db = self._tables.db
        with naming_errors(self._store):
            # If the file was replaced, our open connection would write to the old, unlinked one.
            now = self._store.path.stat()
            if (now.st_dev, now.st_ino) != (self._file.st_dev, self._file.st_ino):
                raise StoreError(f"{self._store.key} was replaced while we were writing. Try again.")
            db.execute(f"BEGIN {mode}")
            with db:
                yield
