"""Edges of purged memories, which wait in the journal until both of their ends are live."""

import json
import sqlite3
from collections.abc import Iterable

from webapp.domain import Edge


def add(db: sqlite3.Connection, entry_id: int, store: str, edges: Iterable[Edge]) -> None:
    db.executemany(
        "INSERT INTO edges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
        [(entry_id, store, e.source, e.target, e.data, e.marks, e.unmarked) for e in edges],
    )


def touching(db: sqlite3.Connection, store: str, memory_ids: Iterable[str]) -> dict[int, Edge]:
    """The edges that touch these memories, and those that restored memories are still waiting for."""
    rows = db.execute(
        """WITH ids AS (SELECT value FROM json_each(:ids))
        SELECT id, source, target, data, marks, unmarked FROM edges WHERE id IN (
            SELECT id FROM edges WHERE store = :store AND source IN ids
            UNION SELECT id FROM edges WHERE store = :store AND target IN ids
            UNION SELECT edges.id FROM entries JOIN edges ON entry = entries.id
                WHERE state = 'restored' AND entries.store = :store)
        AND (SELECT action FROM entries WHERE entries.id = entry) = 'purge'""",
        {"store": store, "ids": json.dumps(list(memory_ids))},
    )
    return {edge_id: Edge(*rest) for edge_id, *rest in rows}


def marks_of_entry(db: sqlite3.Connection, entry_id: int) -> list[Edge]:
    query = "SELECT source, target, data, marks, unmarked FROM edges WHERE entry = ? AND marks NOT NULL"
    return [Edge(*row) for row in db.execute(f"{query} ORDER BY id", (entry_id,))]


def drop_marks_on(db: sqlite3.Connection, store: str, memory_id: str) -> None:
    """A mark that was taken back must not return with its successor."""
    _drop_marks(db, "marks = :id", store, memory_id)


def drop_marks_touching(db: sqlite3.Connection, store: str, memory_id: str) -> None:
    for end in ("source", "target"):
        _drop_marks(db, f"{end} = :id AND +marks NOT NULL", store, memory_id)


def _drop_marks(db: sqlite3.Connection, condition: str, store: str, memory_id: str) -> None:
    names, where = {"store": store, "id": memory_id}, f"WHERE store = :store AND {condition}"
    db.execute(f"DELETE FROM edges {where} AND unmarked IS NULL", names)
    db.execute(f"UPDATE edges SET data = unmarked, marks = NULL, unmarked = NULL {where}", names)
