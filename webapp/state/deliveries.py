"""Which scheduled reports have reached the folder and each address, and which still wait."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from webapp.state import news
from webapp.state.database import Database, stamp
from webapp.state.report import Report

_ADD = "INSERT OR IGNORE INTO deliveries (report, destination, retry_at) VALUES (?, ?, ?)"
_SET_QUEUED = "UPDATE reports SET is_queued = 1 WHERE id = ?"
_THESE = "destination = ? AND report IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Backlog:
    """The reports of one schedule that wait for one destination."""

    to: str
    """A folder, or a masked address."""
    scope: str
    reports: Sequence[int]
    """Oldest first."""
    error: str
    """Of the last try that ended."""
    tries: int
    retry_at: datetime


@dataclass(frozen=True)
class Deliveries:
    file: Database

    def unqueued(self) -> list[int]:
        """The scheduled reports that have ended, and are neither queued nor skipped."""
        with self.file.reading() as db:
            rows = db.execute(
                "SELECT id FROM reports WHERE via = 'schedule' AND status IN ('done', 'failed')"
                " AND NOT is_queued ORDER BY id"
            )
            return [report for (report,) in rows]

    def queue(self, report: Report, destinations: Collection[str], at: datetime) -> None:
        with self.file.writing() as db:
            db.executemany(_ADD, [(report.id, to, stamp(at)) for to in destinations])
            db.execute(_SET_QUEUED, (report.id,))
            news.make_due(db, report)

    def skip(self, report: Report) -> None:
        """It goes nowhere, and leaves any news to the next report."""
        with self.file.writing() as db:
            db.execute(_SET_QUEUED, (report.id,))

    def backlogs(self) -> list[Backlog]:
        groups: dict[tuple[str, str], list[sqlite3.Row]] = {}
        with self.file.reading() as db:
            for row in db.execute(
                "SELECT deliveries.*, scope FROM deliveries JOIN reports ON id = report"
                " WHERE retry_at NOT NULL ORDER BY report, deliveries.rowid"
            ):
                groups.setdefault((row["destination"], row["scope"]), []).append(row)
        return [
            Backlog(
                to,
                scope,
                reports=[row["report"] for row in rows],
                error=rows[0]["error"],
                tries=rows[0]["tries"],
                retry_at=datetime.fromisoformat(min(row["retry_at"] for row in rows)),
            )
            for (to, scope), rows in groups.items()
        ]

    def hand_over(self, backlog: Backlog, heirs: Collection[str], at: datetime) -> None:
        with self.file.writing() as db:
            db.executemany(_ADD, [(report, to, stamp(at)) for report in backlog.reports for to in heirs])
            db.execute(f"DELETE FROM deliveries WHERE {_THESE}", (backlog.to, json.dumps(backlog.reports)))

    def postpone(self, backlog: Backlog, until: datetime, error: str) -> None:
        changes = "tries = ?, retry_at = ?, error = ?"
        with self.file.writing() as db:
            db.execute(
                f"UPDATE deliveries SET {changes} WHERE retry_at NOT NULL AND {_THESE}",
                (backlog.tries + 1, stamp(until), error, backlog.to, json.dumps(backlog.reports)),
            )

    def set_delivered(self, to: str, reports: Sequence[int]) -> None:
        with self.file.writing() as db:
            db.execute(
                f"UPDATE deliveries SET error = '', retry_at = NULL WHERE {_THESE}", (to, json.dumps(reports))
            )
