"""Saved reports."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import datetime

from webapp.state.database import Database, stamp


@dataclass(frozen=True)
class ListedFinding:
    old: str
    new: str
    old_text: str
    new_text: str
    verdict: str
    score: float
    reason: str
    loses: str
    is_new: bool


@dataclass(frozen=True)
class StoreSummary:
    """Saved as JSON: a field that is added needs a default."""

    uid: str
    key: str
    kind: str
    name: str
    label: str
    path: str
    error: str | None = None
    tiers: dict[str, int] | None = None
    """None for a store that could not be read, which is not the same as an empty one."""
    open: int = 0
    new: int = 0
    left_off: int = 0
    marked: int = 0
    faded: int = 0
    idle: int = 0
    orphans: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    id: int
    started_at: datetime
    finished_at: datetime | None
    via: str
    status: str
    """running, done, failed or interrupted."""
    detector: str
    note: str
    errors: list[str]
    lacking: list[str]
    """The families of models that it needed and did not have."""
    stores: list[StoreSummary]

    @property
    def open(self) -> int:
        return sum(store.open for store in self.stores)

    @property
    def new(self) -> int:
        return sum(store.new for store in self.stores)

    @property
    def problems(self) -> list[str]:
        return self.errors + [store.error for store in self.stores if store.error]


@dataclass(frozen=True)
class Reports:
    file: Database
    KEPT = 200

    def begin(self, at: datetime, via: str, scope: str) -> int:
        """The caller holds the inspection lock, so any report still running was cut short."""
        with self.file.writing() as db:
            db.execute("UPDATE reports SET status = 'interrupted' WHERE status = 'running'")
            db.execute(
                "INSERT INTO reports (started_at, via, scope, status) VALUES (?, ?, ?, 'running')",
                (stamp(at), via, scope),
            )
            (report,) = db.execute("SELECT last_insert_rowid()").fetchone()
            # Each schedule's last run stays, since the next one is worked out from it.
            db.execute(
                "DELETE FROM reports WHERE id <= ? AND id NOT IN"
                " (SELECT MAX(id) FROM reports WHERE via = 'schedule' GROUP BY scope)",
                (report - self.KEPT,),
            )
        return int(report)

    def add_store(self, report: int, summary: StoreSummary, findings: Sequence[ListedFinding]) -> None:
        with self.file.writing() as db:
            db.execute(
                "INSERT INTO report_stores VALUES (?, ?, ?)",
                (report, summary.uid, json.dumps(asdict(summary))),
            )
            db.executemany(
                "INSERT INTO report_findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(report, summary.uid, *astuple(finding)) for finding in findings],
            )

    def finish(
        self,
        report: int,
        at: datetime,
        status: str,
        errors: Sequence[str],
        detector: str = "",
        note: str = "",
        lacking: Sequence[str] = (),
    ) -> Report:
        with self.file.writing() as db:
            db.execute(
                "UPDATE reports SET finished_at = ?, status = ?, errors = ?, detector = ?, note = ?,"
                " lacking = ? WHERE id = ?",
                (stamp(at), status, json.dumps(errors), detector, note, json.dumps(lacking), report),
            )
        return self._select("WHERE id = ?", report)[0]

    def get(self, report: int) -> Report | None:
        return next(iter(self._select("WHERE id = ?", str(report))), None)

    def count(self) -> int:
        with self.file.reading() as db:
            return int(db.execute("SELECT COUNT(*) FROM reports").fetchone()[0])

    def latest(self, limit: int, offset: int = 0) -> list[Report]:
        return self._select("ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)

    def last_ended(self, scope: str, via: str = "") -> Report | None:
        clause = (
            "WHERE scope = ? AND ? IN (via, '') AND status IN ('done', 'failed') ORDER BY id DESC LIMIT 1"
        )
        return next(iter(self._select(clause, scope, via)), None)

    def last_finished_id(self) -> int:
        with self.file.reading() as db:
            return int(
                db.execute("SELECT MAX(id) FROM reports WHERE finished_at NOT NULL").fetchone()[0] or 0
            )

    def last_choice(self) -> str | None:
        """`basic` if the last inspection asked for it. None leaves the choice to the settings."""
        last = self._select("WHERE status = 'done' ORDER BY id DESC LIMIT 1")
        return "basic" if last and last[0].detector == "basic" and not last[0].lacking else None

    def findings(self, report: int, store: str) -> list[ListedFinding]:
        with self.file.reading() as db:
            rows = db.execute(
                "SELECT * FROM report_findings WHERE report = ? AND store = ? ORDER BY rowid", (report, store)
            )
            return [replace(ListedFinding(*row[2:]), is_new=bool(row["is_new"])) for row in rows]

    def _select(self, clause: str, *values: object) -> list[Report]:
        with self.file.reading() as db:
            return [
                _report(db, row) for row in db.execute(f"SELECT * FROM reports {clause}", values).fetchall()
            ]


def _report(db: sqlite3.Connection, row: sqlite3.Row) -> Report:
    summaries = db.execute("SELECT summary FROM report_stores WHERE report = ? ORDER BY rowid", (row["id"],))
    return Report(
        id=row["id"],
        started_at=datetime.fromisoformat(row["started_at"]),
        finished_at=datetime.fromisoformat(row["finished_at"]) if row["finished_at"] else None,
        via=row["via"],
        status=row["status"],
        detector=row["detector"],
        note=row["note"],
        errors=json.loads(row["errors"]),
        lacking=json.loads(row["lacking"]),
        stores=[StoreSummary(**json.loads(summary)) for (summary,) in summaries],
    )
