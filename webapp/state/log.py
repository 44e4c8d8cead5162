"""The log of every action. It holds ids and no memory text, so an erasure never has to change it."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from webapp.state.database import Database, stamp


@dataclass(frozen=True)
class Event:
    at: datetime
    via: str
    action: str
    store: str = ""
    store_key: str = ""
    memory_id: str = ""
    other_id: str = ""
    note: str = ""
    batch: str = ""
    """Set for what Trash lists, and for its undo. It is stored, and shown, as the note."""


_BATCH = "batch "


def append(db: sqlite3.Connection, event: Event) -> None:
    db.execute(
        "INSERT INTO log VALUES (NULL, :at, :via, :action, :store, :store_key, :memory_id, :other_id, :note)",
        vars(event) | {"at": stamp(event.at), "note": _BATCH + event.batch if event.batch else event.note},
    )


@dataclass(frozen=True)
class Log:
    file: Database

    def add(self, *events: Event) -> None:
        with self.file.writing() as db:
            for event in events:
                append(db, event)

    def count(self) -> int:
        with self.file.reading() as db:
            return int(db.execute("SELECT COUNT(*) FROM log").fetchone()[0])

    def latest(self, limit: int, offset: int = 0, stores: Sequence[str] | None = None) -> list[Event]:
        order = "ORDER BY id DESC LIMIT ? OFFSET ?"
        if stores is None:
            return self._select(f"1 {order}", limit, offset)
        return self._select(
            f"store IN (SELECT value FROM json_each(?)) {order}", json.dumps(stores), limit, offset
        )

    def after(self, count: int) -> list[Event]:
        """The events that come after the first `count`."""
        return self._select("1 ORDER BY id LIMIT -1 OFFSET ?", count)

    def about(self, store: str, memory_id: str) -> list[Event]:
        return self._select("store = ? AND ? IN (memory_id, other_id) ORDER BY id DESC", store, memory_id)

    def _select(self, clause: str, *values: object) -> list[Event]:
        columns = "at, via, action, store, store_key, memory_id, other_id, note"
        with self.file.reading() as db:
            rows = db.execute(f"SELECT {columns} FROM log WHERE {clause}", values)
            return list(map(_event, rows))


def _event(row: sqlite3.Row) -> Event:
    batch = (
        row["note"].removeprefix(_BATCH) if row["action"] in ("purge", "correct", "lift", "restore") else ""
    )
    return Event(**{**row, "at": datetime.fromisoformat(row["at"]), "batch": batch})
