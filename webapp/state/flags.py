"""The flags that our rules found in each store at its last inspection, without their texts."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from webapp.domain import Flag, StoreView, digest
from webapp.state.database import Database


@dataclass(frozen=True)
class Flags:
    file: Database

    def current(self, store: str, view: StoreView) -> list[Flag]:
        """A flag lapses once its memory is gone or changed."""
        with self.file.reading() as db:
            rows = db.execute("SELECT * FROM flags WHERE store = ? ORDER BY rowid", (store,)).fetchall()
        return [
            Flag(
                memory,
                row["kind"],
                row["reason"],
                spans=tuple(map(tuple, json.loads(row["spans"]))),
                since=datetime.fromisoformat(row["since"]) if row["since"] else None,
            )
            for row in rows
            if (memory := view.memory(row["memory_id"])) and digest(memory.text) == row["text_digest"]
        ]

    def replace(self, store: str, flags: Sequence[Flag]) -> None:
        with self.file.writing() as db:
            db.execute("DELETE FROM flags WHERE store = ?", (store,))
            _insert(db, store, flags)

    def add(self, store: str, flags: Sequence[Flag]) -> None:
        with self.file.writing() as db:
            _insert(db, store, flags)


def _insert(db: sqlite3.Connection, store: str, flags: Sequence[Flag]) -> None:
    rows = [
        (store, f.memory.id, f.kind, digest(f.memory.text), f.reason, json.dumps(f.spans), since)
        for f in flags
        for since in [f.since and f.since.isoformat()]
    ]
    db.executemany("INSERT OR REPLACE INTO flags VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
