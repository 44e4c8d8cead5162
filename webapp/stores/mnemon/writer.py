"""Writes to a Mnemon store, through its CLI where that is set and able, else by SQL.

Mnemon has no busy timeout, so our write lock fails the agent's call. Every transaction here touches one
memory, and none spans a subprocess.
"""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from webapp.errors import StoreError
from webapp.model import Capture, Edge, Mark, Memory, Store
from webapp.settings import Settings
from webapp.stores.base import Check, Stale
from webapp.stores.mnemon import marks, records
from webapp.stores.mnemon.cli import MnemonCli
from webapp.stores.mnemon.database import Syncing, connect, explained, read_schema
from webapp.stores.mnemon.tables import Tables


@contextmanager
def open_writer(store: Store, settings: Settings) -> Iterator["MnemonWriter"]:
    with connect(store, "rw") as db:
        cli = MnemonCli(settings.cli) if settings.cli else None
        tables, syncing = Tables(db, read_schema(db, store)), Syncing(db, store)
        try:
            yield MnemonWriter(store, tables, syncing, cli)
        finally:
            syncing.checkpoint()


class MnemonWriter:
    def __init__(self, store: Store, tables: Tables, syncing: Syncing, cli: MnemonCli | None) -> None:
        self._store = store
        self._tables = tables
        self._syncing = syncing
        self._cli = cli
        self._file = store.path.stat()

    def memory(self, memory_id: str) -> Memory | None:
        with explained(self._store):
            return self._tables.memory(memory_id)

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        with explained(self._store):
            return [mark for mark in self._tables.marks_touching(old_id) if mark.old == old_id]

    def marks_by(self, new_id: str) -> Sequence[Mark]:
        with explained(self._store):
            return [mark for mark in self._tables.marks_touching(new_id) if mark.new == new_id]

    def capture(self, memory_id: str) -> Capture | None:
        with explained(self._store):
            memory, row = self._tables.memory(memory_id), self._tables.insight(memory_id)
            edges = self._tables.edges_of(memory_id)
        if memory is None or row is None:
            return None
        record = {"user_version": self._tables.schema.user_version, "row": records.dump(row)}
        return Capture(memory_id, memory.text, json.dumps(record), tuple(map(marks.to_edge, edges)))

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

    def purge(self, capture: Capture, forwarded: Sequence[Mark], check: Check) -> None:
        def verify() -> None:
            check(self)
            if self.capture(capture.id) != capture:
                raise Stale

        cli = self._usable_cli(capture.id)
        if cli is None:
            with self._writing():
                verify()
                for mark in forwarded:
                    self._tables.add_mark(mark)
                self._tables.forget(capture.id)
            return
        # `forget` removes the marks that lead through this memory, so their replacements come first.
        for mark in forwarded:
            self.mark(mark, check)
        with self._transaction("DEFERRED"):
            verify()
        cli.forget(self._store, capture.id)
        if self.memory(capture.id):
            raise StoreError(f"{self._store.key}: {cli.path} reported success, but the memory is still live.")

    def id_for_restore(self, capture: Capture) -> str:
        with explained(self._store):
            holder = self._tables.insight(capture.id)
        is_ours = holder is None or holder["content"] == self._saved_row(capture)["content"]
        return capture.id if is_ours else str(uuid.uuid4())

    def restore(
        self, capture: Capture, as_id: str, edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> None:
        row = self._saved_row(capture) | {"id": as_id}
        with self._writing(undo=True):
            if as_id == capture.id != self.id_for_restore(capture):
                raise StoreError(f"{self._store.key}: another memory has just taken this id. Try again.")
            self._tables.revive(row)
            # A `forget` that stopped halfway leaves edges behind, the memory's own mark among them.
            self._tables.remove_marks(as_id, None)
            for old_id, new_id in withdrawn:
                self._tables.remove_marks(old_id, new_id)
            for edge in edges:
                self._tables.add_edge(marks.to_row(edge))

    def _saved_row(self, capture: Capture) -> dict[str, Any]:
        record = json.loads(capture.record)
        row = records.load(record["row"])
        if record["user_version"] != self._tables.schema.user_version:
            row.pop("embedding", None)  # The width of its floats goes with the version.
        return row

    def _usable_cli(self, *ids: str) -> MnemonCli | None:
        if self._cli is None or self._cli.would_alter(self._store, self._tables.schema):
            return None
        # The CLI would take such an id for a flag.
        return None if any(memory_id.startswith("-") for memory_id in ids) else self._cli

    def _suits_cli(self, mark: Mark) -> bool:
        """`link` replaces an edge whole and takes only strings, so it cannot keep an existing one."""
        with explained(self._store):
            return self._tables.edge(marks.key_of(mark, native=True)) is None

    @contextmanager
    def _writing(self, undo: bool = False) -> Iterator[None]:
        with self._transaction("IMMEDIATE"):
            unknown = self._tables.schema.unknown
            # The CLI has no undo, and whatever it did for us must be possible to take back.
            if unknown and not (undo and self._cli):
                raise StoreError(
                    f"{self._store.key} has a schema that we do not know ({unknown}), so we do not write to "
                    "it by SQL. Set cliPath to a Mnemon that matches it, or upgrade Mnemon GC."
                )
            yield
        with explained(self._store):
            self._syncing.after_commit()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        db = self._tables.db
        with explained(self._store):
            # The CLI would create a missing store, and SQL would write to a file that nobody reads.
            now = self._store.path.stat()
            if (now.st_dev, now.st_ino) != (self._file.st_dev, self._file.st_ino):
                raise StoreError(f"{self._store.key} was replaced while we were writing. Try again.")
            db.execute(f"BEGIN {mode}")
            with db:
                yield
