"""Reads a whole store in one transaction, on a connection that cannot write."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from webapp import files
from webapp.domain import Mark, Store
from webapp.stores.base import Snapshot
from webapp.stores.capacity import Capacity
from webapp.stores.mnemon import insights, marks
from webapp.stores.mnemon.database import connect, read_schema
from webapp.stores.mnemon.discovery import project_dir

_DEFAULT_CAP = 1000
_NO_DEMOTION = (
    "This store predates Mnemon 0.2.9, so the agent still recalls a marked memory as before. "
    "Purge it, or upgrade Mnemon and mark it again."
)


@dataclass(frozen=True)
class MnemonReader:
    store: Store

    def fingerprint(self) -> Hashable | None:
        path = Path(os.path.realpath(self.store.path))  # The WAL lies beside the real file.
        return files.fingerprint(path, path.with_name(path.name + "-wal"))

    def read(self) -> Snapshot:
        with connect(self.store, "ro") as db:
            db.execute("BEGIN")
            schema = read_schema(db, self.store)
            has_edges = bool(schema.columns["edges"])
            edge_counts = _edge_counts(db) if has_edges else Counter()
            rows = db.execute(insights.select_live(schema) + " ORDER BY rowid")
            memories = {row[0]: insights.to_memory(row, edge_counts[row[0]]) for row in rows}
            return Snapshot(
                memories=memories,
                marks=_marks(db) if has_edges else {},
                mark_caveat="" if schema.has_supersedes else _NO_DEMOTION,
                capacity=_capacity(len(memories)),
                project_dir=project_dir(self.store.data_dir),
            )


def _capacity(used: int) -> Capacity | None:
    chosen = os.environ.get("MNEMON_MAX_INSIGHTS", "").strip()
    limit = int(chosen) if chosen.isdecimal() else _DEFAULT_CAP
    return Capacity(used, limit) if limit else None


def _edge_counts(db: sqlite3.Connection) -> Counter[str]:
    counts: Counter[str] = Counter()
    for end in ("source_id", "target_id"):
        counts.update(dict(db.execute(f"SELECT {end}, COUNT(*) FROM edges GROUP BY {end}").fetchall()))
    return counts


def _marks(db: sqlite3.Connection) -> dict[str, list[Mark]]:
    by_old = defaultdict(list)
    for row in db.execute(f"SELECT * FROM edges WHERE {marks.MAY_BE_MARK}"):
        if mark := marks.to_mark(dict(row)):
            by_old[mark.old].append(mark)
    return dict(by_old)
