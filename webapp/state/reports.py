"""Saved reports."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from datetime import datetime
from typing import NamedTuple

from webapp.state.database import Database, stamp
from webapp.state.report import Delivery, ListedFinding, ListedFlag, Report, StoreSummary

_ADD_STORE = "INSERT INTO report_stores VALUES (?, ?, ?)"
_COPY_FINDINGS = (
    "INSERT INTO report_findings SELECT ?, store, old, new, old_text, new_text, verdict, score, reason,"
    " loses, opinion, 0, '', stale, evidence, reader, correction FROM report_findings"
    " WHERE report = ? AND store = ? AND resolution = '' ORDER BY rowid"
)
_COPY_FLAGS = (
    "INSERT INTO report_flags SELECT ?, store, memory_id, text, kind, reason, reader FROM report_flags"
    " WHERE report = ? AND store = ? ORDER BY rowid"
)
_LISTED_BYTES = (
    "(SELECT TOTAL(LENGTH(CAST(store || old || new || old_text || new_text || reason || loses || opinion"
    " || stale || evidence || correction AS BLOB))) FROM report_findings WHERE report = reports.id)"
    " + (SELECT TOTAL(LENGTH(CAST(text || reason AS BLOB))) FROM report_flags WHERE report = reports.id)"
)


class StoreCounts(NamedTuple):
    report: int
    at: datetime
    scope: str
    uid: str
    open: int
    new: int
    resolved: int


@dataclass(frozen=True)
class Reports:
    file: Database
    KEPT = 200
    LISTED_BYTES_KEPT = 50_000_000

    def begin(self, at: datetime, via: str, scope: str) -> int:
        """The caller holds the inspection lock, so any report still running was cut short."""
        with self.file.writing() as db:
            db.execute("UPDATE reports SET status = 'interrupted' WHERE status = 'running'")
            db.execute(
                "INSERT INTO reports (started_at, via, scope, status) VALUES (?, ?, ?, 'running')",
                (stamp(at), via, scope),
            )
            (report,) = db.execute("SELECT last_insert_rowid()").fetchone()
            # Each schedule's last run stays, since the next one is worked out from it. So do those that wait
            # to be delivered, up to the same number again.
            db.execute(
                "DELETE FROM reports WHERE id <= ? AND id NOT IN"
                " (SELECT MAX(id) FROM reports WHERE via = 'schedule' GROUP BY scope) AND id NOT IN"
                " (SELECT DISTINCT report FROM deliveries WHERE retry_at NOT NULL ORDER BY 1 DESC LIMIT ?)",
                (report - self.KEPT, self.KEPT),
            )
        return int(report)

    def add_store(
        self,
        report: int,
        summary: StoreSummary,
        findings: Sequence[ListedFinding] = (),
        flags: Sequence[ListedFlag] = (),
    ) -> None:
        with self.file.writing() as db:
            db.execute(_ADD_STORE, (report, summary.uid, json.dumps(asdict(summary))))
            db.executemany(
                "INSERT INTO report_findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(report, summary.uid, *astuple(finding)) for finding in findings],
            )
            db.executemany(
                "INSERT INTO report_flags VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(report, summary.uid, *astuple(flag)) for flag in flags],
            )

    def add_unchanged(self, report: int, summaries: Sequence[StoreSummary]) -> None:
        """Copies each store's open findings and flags from its previous report."""
        with self.file.writing() as db:
            for summary in summaries:
                db.execute(_ADD_STORE, (report, summary.uid, json.dumps(asdict(summary))))
                for copy in (_COPY_FINDINGS, _COPY_FLAGS):
                    db.execute(copy, (report, summary.previous, summary.uid))

    def finish(
        self,
        report: int,
        at: datetime,
        status: str,
        errors: Sequence[str],
        detector: str = "",
        note: str = "",
        missing_models: Sequence[str] = (),
        second_opinion: str = "",
        deep_inspection: str = "",
    ) -> Report:
        outcome = (status, json.dumps(errors), detector, note, json.dumps(missing_models), second_opinion)
        with self.file.writing() as db:
            db.execute(
                "UPDATE reports SET finished_at = ?, status = ?, errors = ?, detector = ?, note = ?,"
                " lacking = ?, second_opinion = ?, deep_inspection = ? WHERE id = ?",
                (stamp(at), *outcome, deep_inspection, report),
            )
            self._trim(db, report)
        return self._select("WHERE id = ?", report)[0]

    def _trim(self, db: sqlite3.Connection, newest: int) -> None:
        """The oldest reports lose their findings first. The newest always keeps its own."""
        db.execute(f"UPDATE reports SET listed_bytes = ({_LISTED_BYTES}) WHERE listed_bytes = 0")
        over = db.execute(
            "SELECT id FROM (SELECT id, SUM(listed_bytes) OVER (ORDER BY id DESC) AS so_far FROM reports"
            " WHERE listed_bytes > 0) WHERE so_far > ? AND id != ?",
            (self.LISTED_BYTES_KEPT, newest),
        ).fetchall()
        for table in ("report_findings", "report_flags"):
            db.executemany(f"DELETE FROM {table} WHERE report = ?", over)
        db.executemany("UPDATE reports SET listed_bytes = 0, trimmed = 1 WHERE id = ?", over)

    def get(self, report: int) -> Report | None:
        return next(iter(self._select("WHERE id = ?", str(report))), None)

    def count(self) -> int:
        with self.file.reading() as db:
            return int(db.execute("SELECT COUNT(*) FROM reports").fetchone()[0])

    def whole(self) -> set[int]:
        """The reports that are kept with their findings."""
        with self.file.reading() as db:
            return {report for (report,) in db.execute("SELECT id FROM reports WHERE NOT trimmed")}

    def latest(self, limit: int, offset: int = 0) -> list[Report]:
        return self._select("ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)

    def store_counts(self) -> list[StoreCounts]:
        """For each store that a report read or named as gone, oldest first. Whole summaries load slowly."""
        with self.file.reading() as db:
            rows = db.execute(
                "SELECT id, started_at, scope, store,"
                " json_extract(summary, '$.open'), json_extract(summary, '$.new'),"
                " (SELECT TOTAL(value) FROM json_each(summary, '$.resolutions'))"
                " FROM reports JOIN report_stores ON report = id"
                " WHERE status = 'done' AND json_extract(summary, '$.error') IS NULL"
                " OR status = 'failed' AND json_extract(summary, '$.gone') != '' ORDER BY id"
            )
            return [
                StoreCounts(report, datetime.fromisoformat(at), scope, store, opened, new, int(resolved))
                for report, at, scope, store, opened, new, resolved in rows
            ]

    def last_ended(self, scope: str, via: str = "") -> Report | None:
        clause = (
            "WHERE scope = ? AND ? IN (via, '') AND status IN ('done', 'failed') ORDER BY id DESC LIMIT 1"
        )
        return next(iter(self._select(clause, scope, via)), None)

    def last_done(self) -> Report | None:
        return next(iter(self._select("WHERE status = 'done' ORDER BY id DESC LIMIT 1")), None)

    def last_finished_id(self) -> int:
        with self.file.reading() as db:
            return int(
                db.execute("SELECT MAX(id) FROM reports WHERE finished_at NOT NULL").fetchone()[0] or 0
            )

    def findings(self, report: int, store: str) -> list[ListedFinding]:
        """The open ones, best first, and then the resolved ones."""
        with self.file.reading() as db:
            rows = db.execute(
                "SELECT * FROM report_findings WHERE report = ? AND store = ? ORDER BY rowid", (report, store)
            )
            return [replace(ListedFinding(*row[2:]), is_new=bool(row["is_new"])) for row in rows]

    def flags(self, report: int, store: str) -> list[ListedFlag]:
        with self.file.reading() as db:
            query = "SELECT * FROM report_flags WHERE report = ? AND store = ? ORDER BY rowid"
            return [ListedFlag(*row[2:]) for row in db.execute(query, (report, store))]

    def _select(self, clause: str, *values: object) -> list[Report]:
        with self.file.reading() as db:
            return [
                _report(db, row) for row in db.execute(f"SELECT * FROM reports {clause}", values).fetchall()
            ]


def _report(db: sqlite3.Connection, row: sqlite3.Row) -> Report:
    summaries = db.execute("SELECT summary FROM report_stores WHERE report = ? ORDER BY rowid", (row["id"],))
    stores = [StoreSummary(**json.loads(summary)) for (summary,) in summaries]
    deliveries = db.execute(
        "SELECT destination, error FROM deliveries WHERE report = ? AND (retry_at IS NULL OR error != '')"
        " ORDER BY rowid",
        (row["id"],),
    )
    return Report(
        id=row["id"],
        started_at=datetime.fromisoformat(row["started_at"]),
        finished_at=datetime.fromisoformat(row["finished_at"]) if row["finished_at"] else None,
        via=row["via"],
        status=row["status"],
        detector=row["detector"],
        note=row["note"],
        errors=json.loads(row["errors"]),
        missing_models=json.loads(row["lacking"]),
        stores=[store for store in stores if not store.gone],
        second_opinion=row["second_opinion"],
        deliveries=[Delivery(*delivery) for delivery in deliveries],
        trimmed=bool(row["trimmed"]),
        deep_inspection=row["deep_inspection"],
        scope=row["scope"],
        gone=[store for store in stores if store.gone],
    )
