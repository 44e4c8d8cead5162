"""The SQL statements that read and change single rows. The caller holds the transaction."""

import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from webapp.model import Mark, Memory
from webapp.stores.mnemon import insights, marks
from webapp.stores.mnemon.database import Schema

_BY_KEY = "source_id = ? AND target_id = ? AND edge_type = ?"
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def _now() -> str:
    return insights.format_time(datetime.now(UTC))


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

    def edges_of(self, memory_id: str, condition: str = "1") -> list[dict[str, Any]]:
        query = (
            f"SELECT * FROM edges WHERE (source_id = :id OR target_id = :id) AND {condition} ORDER BY 1, 2, 3"
        )
        return [dict(row) for row in self.db.execute(query, {"id": memory_id})]

    def edge(self, key: tuple[str, str, str]) -> dict[str, Any] | None:
        row = self.db.execute(f"SELECT * FROM edges WHERE {_BY_KEY}", key).fetchone()
        return dict(row) if row else None

    def marks_touching(self, memory_id: str) -> list[Mark]:
        return [mark for row in self.edges_of(memory_id, marks.MAY_BE_MARK) if (mark := marks.to_mark(row))]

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
            self._insert("edges", ends | {"weight": 1.0, "metadata": metadata, "created_at": _now()})
        self._log("link", source, f"{source[:8]}→{target[:8]} type={edge_type} weight=1.00")

    def remove_marks(self, old_id: str, new_id: str | None) -> None:
        for row in self.edges_of(old_id, marks.MAY_BE_MARK):
            mark = marks.to_mark(row)
            if mark and mark.old == old_id and new_id in (None, mark.new):
                key = (row["source_id"], row["target_id"], row["edge_type"])
                if plain := marks.without_mark(row):
                    self._set_metadata(key, plain["metadata"])
                else:
                    self.db.execute(f"DELETE FROM edges WHERE {_BY_KEY}", key)

    def forget(self, memory_id: str) -> None:
        """The same three steps as `mnemon forget`."""
        self.db.execute(
            "UPDATE insights SET deleted_at = :now, updated_at = :now WHERE id = :id",
            {"now": _now(), "id": memory_id},
        )
        self.db.execute("DELETE FROM edges WHERE source_id = :id OR target_id = :id", {"id": memory_id})
        self._log("forget", memory_id, "")

    def revive(self, row: Mapping[str, Any]) -> None:
        # A live row with a time that Mnemon cannot parse would break recall for the whole store.
        updated_at = row["updated_at"] if _RFC_3339.fullmatch(str(row["updated_at"])) else _now()
        if self.insight(row["id"]) is None:
            self._insert("insights", {**row, "updated_at": updated_at})
        else:
            # Never INSERT OR REPLACE, which would cascade to the row's edges.
            self.db.execute(
                "UPDATE insights SET deleted_at = NULL, updated_at = ?"
                " WHERE id = ? AND deleted_at IS NOT NULL",
                (updated_at, row["id"]),
            )
        self._log("restore", row["id"], "restored by Mnemon GC")

    def add_edge(self, row: Mapping[str, Any]) -> None:
        """An edge that has taken the key since is newer than ours, and stays."""
        if not self.edge((row["source_id"], row["target_id"], row["edge_type"])):
            # OR IGNORE: an upgrade may have dropped the edge's type, as it did `narrative`.
            self._insert("edges", row, verb="INSERT OR IGNORE")

    def _set_metadata(self, key: tuple[str, str, str], metadata: object) -> None:
        self.db.execute(f"UPDATE edges SET metadata = ? WHERE {_BY_KEY}", (metadata, *key))

    def _log(self, operation: str, memory_id: str, detail: str) -> None:
        entry = {"operation": operation, "insight_id": memory_id, "detail": detail, "created_at": _now()}
        self._insert("oplog", entry)

    def _insert(self, table: str, row: Mapping[str, Any], verb: str = "INSERT") -> None:
        kept = {column: value for column, value in row.items() if column in self.schema.columns[table]}
        names = ", ".join('"' + column.replace('"', '""') + '"' for column in kept)
        self.db.execute(
            f"{verb} INTO {table} ({names}) VALUES ({', '.join('?' * len(kept))})", [*kept.values()]
        )
