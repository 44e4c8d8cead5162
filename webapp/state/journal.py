"""The undo journal: one entry for each purged memory, and the edges that wait to go back.

    purging -> purged -> restoring -> restored
                   \\-> erased

The two "-ing" states are written before the store is touched. One with no writer at work means a crash.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from webapp.model import Capture, Edge, Memory, Store, digest
from webapp.state import log
from webapp.state.database import Database, stamp
from webapp.state.log import Event


class State(StrEnum):
    PURGING = "purging"
    PURGED = "purged"
    RESTORING = "restoring"
    RESTORED = "restored"
    ERASED = "erased"


@dataclass(frozen=True)
class Entry:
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
    successor_text: str
    """A digest, so that erasing the successor's batch leaves no copy here."""
    restored_as: str | None
    archive_key: str = ""
    """Set on what the agent forgot, which waits in its store's archive and not in the journal."""

    @property
    def key(self) -> str:
        return f"{self.batch}/{self.archive_key or self.id}"

    @property
    def in_trash(self) -> bool:
        return self.state not in (State.RESTORED, State.ERASED)

    def event(self, at: datetime, via: str, action: str, other_id: str = "") -> Event:
        return Event(
            at, via, action, self.store, self.store_key, self.memory_id, other_id, f"batch {self.batch}"
        )


@dataclass(frozen=True)
class Removal:
    """A purge that is about to happen."""

    store: Store
    capture: Capture
    successor: Memory
    dismissals: Mapping[str, str]
    """The pairs that count as dismissed if it is restored, each with the other memory's id."""
    forwarded: Sequence[tuple[str, str]]
    """The (old, new) marks made to stand in for those that led through it."""


_ENTRY = (
    "SELECT id, batch, at, via, state, store, store_key, data_dir, memory_id, text, text_digest,"
    " successor_id, successor_text, restored_as FROM entries"
)


def _entry(row: sqlite3.Row) -> Entry:
    return Entry(**{**row, "at": datetime.fromisoformat(row["at"]), "state": State(row["state"])})


@dataclass(frozen=True)
class Journal:
    file: Database

    def entry(self, entry_id: int) -> Entry | None:
        return next(iter(self._select("id = ?", str(entry_id))), None)

    def batch(self, batch: str) -> list[Entry]:
        return self._select("batch = ?", batch)

    def unsettled(self) -> list[Entry]:
        return self._select("state IN ('purging', 'restoring')")

    def removed_from(self, store: str) -> list[Entry]:
        return self._select("state IN ('purged', 'restoring', 'erased') AND store = ?", store)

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

    def begin_purge(self, batch: str, at: datetime, via: str, removal: Removal) -> Entry:
        store, capture, successor = removal.store, removal.capture, removal.successor
        values = (
            *(batch, stamp(at), via, State.PURGING, store.uid, store.key, str(store.data_dir)),
            *(capture.id, capture.text, digest(capture.text), capture.record),
            *(successor.id, digest(successor.text)),
            *(json.dumps(removal.dismissals), json.dumps(removal.forwarded)),
        )
        with self.file.writing() as db:
            entry_id = db.execute(
                f"INSERT INTO entries VALUES (NULL, {'?, ' * len(values)}NULL)", values
            ).lastrowid
            db.executemany(
                "INSERT INTO edges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
                [
                    (entry_id, store.uid, e.source, e.target, e.data, e.marks, e.unmarked)
                    for e in capture.edges
                ],
            )
            return _entry(db.execute(f"{_ENTRY} WHERE id = ?", (entry_id,)).fetchone())

    def finish_purge(self, entry: Entry) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'purged' WHERE id = ?", (entry.id,))
            log.append(db, entry.event(entry.at, entry.via, "purge", entry.successor_id))

    def cancel_purge(self, entry: Entry) -> None:
        with self.file.writing() as db:
            db.execute("DELETE FROM entries WHERE id = ?", (entry.id,))

    def saved(self, entry: Entry) -> tuple[Capture, list[tuple[str, str]]]:
        """The memory as it was captured, and the marks that were forwarded."""
        with self.file.reading() as db:
            record, forwarded = db.execute(
                "SELECT record, forwarded FROM entries WHERE id = ?", (entry.id,)
            ).fetchone()
        return Capture(entry.memory_id, entry.text, record), [
            (old, new) for old, new in json.loads(forwarded)
        ]

    def waiting_edges(self, store: str, memory_id: str) -> dict[int, Edge]:
        """The saved edges that touch a memory, and those that restored memories are still waiting for."""
        with self.file.reading() as db:
            rows = db.execute(
                """SELECT id, source, target, data, marks, unmarked FROM edges WHERE id IN (
                    SELECT id FROM edges WHERE store = :store AND source = :id
                    UNION SELECT id FROM edges WHERE store = :store AND target = :id
                    UNION SELECT edges.id FROM entries JOIN edges ON entry = entries.id
                        WHERE state = 'restored' AND entries.store = :store)""",
                {"store": store, "id": memory_id},
            )
            return {edge_id: Edge(*rest) for edge_id, *rest in rows}

    def drop_marks_on(self, store: str, memory_id: str) -> None:
        """A mark that was taken back must not return with its successor."""
        with self.file.writing() as db:
            key = (store, memory_id)
            db.execute("DELETE FROM edges WHERE store = ? AND marks = ? AND unmarked IS NULL", key)
            db.execute(
                "UPDATE edges SET data = unmarked, marks = NULL, unmarked = NULL"
                " WHERE store = ? AND marks = ?",
                key,
            )

    def begin_restore(self, entry: Entry, as_id: str, edge_ids: Iterable[int]) -> None:
        with self.file.writing() as db:
            db.execute(
                "UPDATE entries SET state = 'restoring', restored_as = ? WHERE id = ?", (as_id, entry.id)
            )
            db.executemany(
                "UPDATE edges SET returning_with = ? WHERE id = ?", [(entry.id, e) for e in edge_ids]
            )

    def finish_restore(self, entry: Entry, as_id: str, at: datetime, via: str) -> None:
        names = {"entry": entry.id, "store": entry.store, "was": entry.memory_id, "now": as_id}
        with self.file.writing() as db:
            db.execute("DELETE FROM edges WHERE returning_with = :entry", names)
            # The record stays: a program that takes no lock may yet overwrite what we restored.
            db.execute("UPDATE entries SET state = 'restored' WHERE id = :entry", names)
            (dismissals,) = db.execute("SELECT dismissals FROM entries WHERE id = :entry", names).fetchone()
            pairs = [(entry.store, texts, as_id, other) for texts, other in json.loads(dismissals).items()]
            db.executemany("INSERT OR REPLACE INTO dismissals VALUES (?, ?, ?, ?)", pairs)
            renamed = as_id != entry.memory_id
            if renamed:
                for end in ("source", "target"):
                    db.execute(f"UPDATE edges SET {end} = :now WHERE store = :store AND {end} = :was", names)
                db.execute(
                    "UPDATE entries SET successor_id = :now"
                    " WHERE store = :store AND successor_id = :was AND successor_text = :text",
                    names | {"text": entry.text_digest},
                )
            log.append(db, entry.event(at, via, "restore", as_id if renamed else ""))

    def cancel_restore(self, entry: Entry) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'purged', restored_as = NULL WHERE id = ?", (entry.id,))
            db.execute("UPDATE edges SET returning_with = NULL WHERE returning_with = ?", (entry.id,))

    def erase(self, entries: Sequence[Entry], at: datetime, via: str) -> None:
        with self.file.writing() as db:
            for entry in entries:
                names = {"entry": entry.id, "store": entry.store, "id": entry.memory_id, "text": entry.text}
                # A mark's reason quotes both of its memories.
                db.execute("DELETE FROM edges WHERE store = :store AND (source = :id OR target = :id)", names)
                db.execute("DELETE FROM marks WHERE store = :store AND :id IN (old, new)", names)
                # The same memory may have been purged and restored before.
                db.execute(
                    "UPDATE entries SET text = '', record = '' WHERE store = :store AND text = :text"
                    " AND state = 'restored' AND :id IN (memory_id, restored_as)",
                    names,
                )
                db.execute(
                    "UPDATE entries SET state = 'erased', text = '', record = '' WHERE id = :entry", names
                )
                log.append(db, entry.event(at, via, "erase"))

    def _select(self, clause: str, *values: object) -> list[Entry]:
        with self.file.reading() as db:
            return [_entry(row) for row in db.execute(f"{_ENTRY} WHERE {clause} ORDER BY id", values)]
