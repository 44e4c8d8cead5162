"""The SQL statements that read and change rows. The caller holds the transaction."""

import json
import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from webapp.domain import Mark, Memory
from webapp.stores.mnemon import insights, marks
from webapp.stores.mnemon.captures import Rows
from webapp.stores.mnemon.database import Schema, plain_rows

_IDS = "(SELECT value FROM json_each(:ids))"
_BY_KEY = "source_id = ? AND target_id = ? AND edge_type = ?"
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def now() -> str:
    return insights.format_time(datetime.now(UTC))


def readable_time(saved: object) -> str:
    """A live row with a time that Mnemon cannot parse would break recall for the whole store."""
    return str(saved) if _RFC_3339.fullmatch(str(saved)) else now()


@dataclass(frozen=True)
class Tables:
    db: sqlite3.Connection
    schema: Schema

    def memory(self, memory_id: str) -> Memory | None:
        row = self.db.execute(insights.select_live(self.schema) + " AND id = ?", (memory_id,)).fetchone()
        return insights.to_memory(row, edge_count=0) if row else None

    def insight(self, memory_id: str) -> dict[str, Any] | None:
        row = self.db.execute("SELECT * FROM insights WHERE id = ?", (memory_id,)).fetchone()
        return dict(row) if row else None

    def recalls(self, memory_id: str) -> int:
        return max(insights.integer((self.insight(memory_id) or {}).get("access_count")), 0)

    def rows(self, memory_ids: Sequence[str]) -> Rows:
        ids = {"ids": json.dumps(memory_ids)}
        live = self.db.execute(f"SELECT * FROM insights WHERE id IN {_IDS} AND +deleted_at IS NULL", ids)
        found = {str(row["id"]): dict(row) for row in live}
        with plain_rows(self.db) as cursor:
            cursor.execute(
                f"SELECT *, rowid FROM edges WHERE source_id IN {_IDS} OR target_id IN {_IDS}", ids
            )
            return Rows(found, [column[0] for column in cursor.description[:-1]], cursor.fetchall())

    def edge(self, key: tuple[str, str, str]) -> dict[str, Any] | None:
        row = self.db.execute(f"SELECT * FROM edges WHERE {_BY_KEY}", key).fetchone()
        return dict(row) if row else None

    def marks_on(self, old_id: str) -> list[Mark]:
        return [mark for row in self._possible_marks(old_id) if (mark := marks.to_mark(row))]

    def mark_metadata(self, mark: Mark) -> str:
        native = self.schema.has_supersedes
        return marks.metadata_for(mark, native, self.edge(marks.key_of(mark, native)))

    def add_mark(self, mark: Mark) -> None:
        source, target, edge_type = key = marks.key_of(mark, self.schema.has_supersedes)
        metadata = self.mark_metadata(mark)
        if self.edge(key):
            self._set_metadata(key, metadata)
        else:
            ends = {"source_id": source, "target_id": target, "edge_type": edge_type}
            self._insert("edges", [ends | {"weight": 1.0, "metadata": metadata, "created_at": now()}])
        self._log("link", [source], f"{source[:8]}→{target[:8]} type={edge_type} weight=1.00")

    def remove_marks(self, old_id: str, new_id: str | None) -> None:
        for row in self._possible_marks(old_id):
            mark = marks.to_mark(row)
            if mark and new_id in (None, mark.new):
                key = (row["source_id"], row["target_id"], row["edge_type"])
                if plain := marks.without_mark(row):
                    self._set_metadata(key, plain["metadata"])
                else:
                    self.db.execute(f"DELETE FROM edges WHERE {_BY_KEY}", key)

    def forget(self, rows: Rows) -> None:
        """The same three steps as `mnemon forget`."""
        names = {"now": now(), "ids": json.dumps(list(rows.insights))}
        self.db.execute(f"UPDATE insights SET deleted_at = :now, updated_at = :now WHERE id IN {_IDS}", names)
        edges = {"ids": json.dumps([edge[-1] for edge in rows.edges])}
        self.db.execute(f"DELETE FROM edges WHERE rowid IN {_IDS}", edges)
        self._log("forget", list(rows.insights), "")

    def add_recalls(self, memory_id: str, change: int, detail: str) -> None:
        self.db.execute(
            "UPDATE insights SET access_count = COALESCE(access_count, 0) + ? WHERE id = ?",
            (change, memory_id),
        )
        self._log("gc_keep" if change > 0 else "gc_unkeep", [memory_id], detail)

    def update(self, memory_id: str, values: Mapping[str, Any], operation: str) -> None:
        """Columns that the table lacks are left out. The log gets no text, which may hold a secret."""
        kept = {name: value for name, value in values.items() if name in self.schema.columns["insights"]}
        assignments = ", ".join(f"{name} = :{name}" for name in kept)
        self.db.execute(f"UPDATE insights SET {assignments} WHERE id = :id", kept | {"id": memory_id})
        self._log(operation, [memory_id], "by Mnemon GC")

    def put_back_marks(self, rows: Sequence[Mapping[str, Any]]) -> None:
        """Unlike `add_edges`, this replaces the ordinary edge that removing a mark can leave."""
        for row in rows:
            self._insert("edges", [row], verb="INSERT OR REPLACE")

    def revive(self, row: Mapping[str, Any]) -> None:
        updated_at = readable_time(row["updated_at"])
        if self.insight(row["id"]) is None:
            self._insert("insights", [{**row, "updated_at": updated_at}])
        else:
            # Never INSERT OR REPLACE, which would cascade to the row's edges.
            self.db.execute(
                "UPDATE insights SET deleted_at = NULL, updated_at = ?"
                " WHERE id = ? AND deleted_at IS NOT NULL",
                (updated_at, row["id"]),
            )
        self._log("restore", [row["id"]], "restored by Mnemon GC")

    def add_edges(self, rows: Sequence[Mapping[str, Any]]) -> None:
        """Skips an edge whose key a newer one has taken, or whose type an upgrade has dropped."""
        for _, alike in groupby(rows, key=list):
            self._insert("edges", list(alike), verb="INSERT OR IGNORE")

    def _possible_marks(self, old_id: str) -> list[dict[str, Any]]:
        query = (
            "SELECT * FROM edges WHERE target_id = :id AND edge_type = 'supersedes'"
            " UNION ALL SELECT * FROM edges WHERE source_id = :id AND edge_type = 'causal'"
        )
        return [dict(row) for row in self.db.execute(query, {"id": old_id})]

    def _set_metadata(self, key: tuple[str, str, str], metadata: object) -> None:
        self.db.execute(f"UPDATE edges SET metadata = ? WHERE {_BY_KEY}", (metadata, *key))

    def _log(self, operation: str, memory_ids: Sequence[str], detail: str) -> None:
        entry = {"operation": operation, "detail": detail, "created_at": now()}
        self._insert("oplog", [entry | {"insight_id": memory_id} for memory_id in memory_ids])

    def _insert(self, table: str, rows: Sequence[Mapping[str, Any]], verb: str = "INSERT") -> None:
        """All rows must have the same columns. Any that the table lacks are left out."""
        kept = [column for column in rows[0] if column in self.schema.columns[table]]
        names = ", ".join('"' + column.replace('"', '""') + '"' for column in kept)
        self.db.executemany(
            f"{verb} INTO {table} ({names}) VALUES ({', '.join('?' * len(kept))})",
            map(itemgetter(*kept), rows),
        )
