"""The undo journal: one entry for each purge, correction or lift of a memory, and the edges that wait.

    purging -> purged -> restoring -> restored
                   \\-> erased

The two "-ing" states are written before the store is touched. Finding one while no change is under way
means that a process crashed. Corrections and lifts go through the same states, in `edits.py`.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from webapp.domain import Capture, Edge, Memory, Store, digest
from webapp.state import log, waiting_edges
from webapp.state.database import Database, stamp
from webapp.state.log import Event


class State(StrEnum):
    PURGING = "purging"
    PURGED = "purged"
    RESTORING = "restoring"
    RESTORED = "restored"
    ERASED = "erased"


class Action(StrEnum):
    PURGE = "purge"
    CORRECT = "correct"
    LIFT = "lift"


@dataclass(frozen=True)
class Entry:
    """One memory that was purged, corrected or lifted."""

    id: int
    batch: str
    at: datetime
    via: str
    state: State
    store: str
    store_key: str
    data_dir: str
    memory_id: str
    text: str
    text_digest: str
    """Tells it from another memory with the same id, even once it is erased."""
    successor_id: str
    """Empty for a retired memory. For a correction or a lift, the memory's own id afterwards."""
    successor_digest: str
    """Not the text itself, or erasing the successor would leave a copy here."""
    restored_as: str | None
    action: Action = Action.PURGE
    new_text: str = ""
    """The text that a correction wrote."""
    archive_key: str = ""
    """Set if the agent dropped the memory. Its record is then in its store's archive, not the journal."""

    @property
    def key(self) -> str:
        return f"{self.batch}/{self.archive_key or self.id}"

    @property
    def in_trash(self) -> bool:
        return self.state not in (State.RESTORED, State.ERASED)

    def event(self, at: datetime, via: str, action: str, other_id: str = "") -> Event:
        return Event(at, via, action, self.store, self.store_key, self.memory_id, other_id, batch=self.batch)


@dataclass(frozen=True)
class Removal:
    """A purge that is about to happen. For a correction or a lift, `successor` is what the memory becomes."""

    store: Store
    capture: Capture
    successor: Memory | None
    dismissals: Mapping[str, str]
    """The pairs that count as dismissed if it is restored, each with the other memory's id."""
    forwarded: Sequence[tuple[str, str]]
    """The (old, new) marks that come with the change, and that its undo withdraws."""


@dataclass(frozen=True)
class Restoration:
    """A restore that is about to happen."""

    entry: Entry
    as_id: str
    keeps_marks: bool
    returning_edges: list[int] = field(default_factory=list)
    edges_left_waiting: list[Edge] = field(default_factory=list)
    """The edges in its record whose other end is not live."""


_LISTED = "(SELECT value FROM json_each(?))"
_ENTRY = (
    "SELECT id, batch, at, via, state, store, store_key, data_dir, memory_id, text, text_digest,"
    " successor_id, successor_text AS successor_digest, restored_as, action, new_text FROM entries"
)


def _entry(row: sqlite3.Row) -> Entry:
    parsed = {"at": datetime.fromisoformat(row["at"]), "state": State(row["state"])}
    return Entry(**{**row, **parsed, "action": Action(row["action"])})


@dataclass(frozen=True)
class Journal:
    file: Database

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        return self._select(f"id IN {_LISTED}", json.dumps(list(ids)))

    def of_store(self, store: str, action: Action) -> list[Entry]:
        return self._select("store = ? AND action = ?", store, action)

    def with_id_from(self, prefix: str) -> list[Entry]:
        now = "CASE action WHEN 'purge' THEN memory_id ELSE successor_id END"
        fits = f"1 IN (instr(lower(memory_id), ?1), instr(lower({now}), ?1))"
        return self._select(f"state != 'restored' AND {fits}", prefix)

    def batch(self, batch: str) -> list[Entry]:
        return self._select("batch = ?", batch)

    def unsettled(self) -> list[Entry]:
        return self._select("state IN ('purging', 'restoring')")

    def removed_from(self, store: str) -> list[Entry]:
        """The texts that a purge or a correction has taken out of the store."""
        removed = "state IN ('purged', 'restoring', 'erased') AND action != 'lift'"
        return self._select(f"{removed} AND store = ?", store)

    def about(self, store: str, memory_id: str) -> list[Entry]:
        return self._select("store = ? AND memory_id = ?", store, memory_id)

    def count_in_trash(self) -> int:
        with self.file.reading() as db:
            return int(db.execute("SELECT COUNT(*) FROM entries WHERE state = 'purged'").fetchone()[0])

    def batch_ids(self) -> list[str]:
        """Newest first."""
        with self.file.reading() as db:
            return [
                row[0] for row in db.execute("SELECT batch FROM entries GROUP BY batch ORDER BY MIN(id) DESC")
            ]

    def begin(
        self, batch: str, at: datetime, via: str, removals: Sequence[Removal], action: Action = Action.PURGE
    ) -> list[Entry]:
        with self.file.writing() as db:
            ids = [_add(db, (batch, stamp(at), via), removal, action) for removal in removals]
            rows = db.execute(f"{_ENTRY} WHERE id IN {_LISTED} ORDER BY id", (json.dumps(ids),))
            return list(map(_entry, rows))

    def finish_purge(self, entries: Sequence[Entry]) -> None:
        with self.file.writing() as db:
            for entry in entries:
                db.execute("UPDATE entries SET state = 'purged' WHERE id = ?", (entry.id,))
                log.append(db, entry.event(entry.at, entry.via, "purge", entry.successor_id))

    def cancel(self, entries: Sequence[Entry]) -> None:
        with self.file.writing() as db:
            db.executemany("DELETE FROM entries WHERE id = ?", [(entry.id,) for entry in entries])

    def saved(self, entry: Entry) -> tuple[Capture, list[tuple[str, str]]]:
        """The memory as it was captured, and the marks that were forwarded."""
        with self.file.reading() as db:
            record, forwarded = db.execute(
                "SELECT record, forwarded FROM entries WHERE id = ?", (entry.id,)
            ).fetchone()
        return Capture(entry.memory_id, entry.text, record), list(map(tuple, json.loads(forwarded)))

    def waiting_edges(self, store: str, memory_ids: Iterable[str]) -> dict[int, Edge]:
        with self.file.reading() as db:
            return waiting_edges.touching(db, store, memory_ids)

    def drop_marks_on(self, store: str, memory_id: str) -> None:
        with self.file.writing() as db:
            waiting_edges.drop_marks_on(db, store, memory_id)

    def begin_restore(self, restorations: Sequence[Restoration]) -> None:
        with self.file.writing() as db:
            for each in restorations:
                db.execute(
                    "UPDATE entries SET state = 'restoring', restored_as = ? WHERE id = ?",
                    (each.as_id, each.entry.id),
                )
                db.executemany(
                    "UPDATE edges SET returning_with = ? WHERE id = ?",
                    [(each.entry.id, edge_id) for edge_id in each.returning_edges],
                )
                waiting_edges.add(db, each.entry.id, each.entry.store, each.edges_left_waiting)

    def finish_restore(self, restorations: Sequence[Restoration], at: datetime, via: str) -> None:
        with self.file.writing() as db:
            for each in restorations:
                _finish_restore(db, each)
                renamed = each.as_id if each.as_id != each.entry.memory_id else ""
                log.append(db, each.entry.event(at, via, "restore", renamed))

    def cancel_restore(self, entry: Entry) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'purged', restored_as = NULL WHERE id = ?", (entry.id,))
            db.execute("UPDATE edges SET returning_with = NULL WHERE returning_with = ?", (entry.id,))

    def _select(self, clause: str, *values: object) -> list[Entry]:
        with self.file.reading() as db:
            return [_entry(row) for row in db.execute(f"{_ENTRY} WHERE {clause} ORDER BY id", values)]


def _add(db: sqlite3.Connection, when: tuple[str, str, str], removal: Removal, action: Action) -> int:
    store, capture, successor = removal.store, removal.capture, removal.successor
    values = (
        *(*when, State.PURGING, store.uid, store.key, str(store.data_dir)),
        *(capture.id, capture.text, digest(capture.text), capture.record),
        *((successor.id, digest(successor.text)) if successor else ("", "")),
        *(json.dumps(removal.dismissals), json.dumps(removal.forwarded), None),
        *(action, successor.text if successor and action is Action.CORRECT else ""),
    )
    entry_id = db.execute(f"INSERT INTO entries VALUES (NULL{', ?' * len(values)})", values).lastrowid or 0
    waiting_edges.add(db, entry_id, store.uid, capture.edges)
    return entry_id


def _finish_restore(db: sqlite3.Connection, restoration: Restoration) -> None:
    entry, as_id = restoration.entry, restoration.as_id
    names = {"entry": entry.id, "store": entry.store, "was": entry.memory_id, "now": as_id}
    db.execute("DELETE FROM edges WHERE returning_with = :entry", names)
    # Keep the record for another restore: a program that takes no lock may yet overwrite this one.
    db.execute("UPDATE entries SET state = 'restored' WHERE id = :entry", names)
    if not restoration.keeps_marks:
        waiting_edges.drop_marks_on(db, entry.store, entry.memory_id)
        (dismissals,) = db.execute("SELECT dismissals FROM entries WHERE id = :entry", names).fetchone()
        pairs = [(entry.store, texts, as_id, other) for texts, other in json.loads(dismissals).items()]
        db.executemany("INSERT OR REPLACE INTO dismissals VALUES (?, ?, ?, ?)", pairs)
    if as_id != entry.memory_id:
        for end in ("source", "target", "marks"):
            db.execute(f"UPDATE edges SET {end} = :now WHERE store = :store AND {end} = :was", names)
        db.execute(
            "UPDATE entries SET successor_id = :now"
            " WHERE store = :store AND successor_id = :was AND successor_text = :text",
            names | {"text": entry.text_digest},
        )
