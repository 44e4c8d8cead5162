"""What the notification addresses have yet to be told. It holds ids and no memory text.

An address is known here only by its mask, since the address itself may hold a password.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from webapp.state.database import Database
from webapp.state.report import Report

_IS_OWED_TO_ANY = "EXISTS (SELECT 1 FROM json_each(owed) WHERE value IN (SELECT value FROM json_each(?)))"


class Topic(StrEnum):
    FINDING = "finding"
    SECRET = "secret"
    ORPHAN = "orphan"
    RETURNED = "returned"
    VANISHED = "vanished"
    STORE_VANISHED = "store vanished"
    STORE_REMOVED = "store removed"
    STORE_BACK = "store back"


@dataclass(frozen=True)
class NewsItem:
    report: int
    """The report that shows it."""
    store: str
    label: str
    topic: Topic
    memory_id: str = ""
    """Empty if it is about the store as a whole."""
    amount: int = 1
    """How many memories vanished, or how many open findings went with the store."""
    id: int = 0


def add(db: sqlite3.Connection, items: Iterable[NewsItem]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO news (report, store, label, topic, memory_id, amount, scope)"
        " SELECT id, :store, :label, :topic, :memory_id, :amount, scope FROM reports WHERE id = :report",
        map(vars, items),
    )


def drop_settled(db: sqlite3.Connection, store: str, unsettled: Mapping[Topic, Iterable[str]]) -> None:
    """What was dealt with before a notice could go out is no longer news."""
    db.executemany(
        "DELETE FROM news WHERE store = ? AND topic = ?"
        " AND memory_id NOT IN (SELECT value FROM json_each(?))",
        [(store, topic, json.dumps(list(ids))) for topic, ids in unsettled.items()],
    )


def make_due(db: sqlite3.Connection, scheduled: Report) -> None:
    """Any inspection may find news, but it waits for the next scheduled report on its store."""
    db.execute(
        "UPDATE news SET is_due = 1, scope = ?1 WHERE NOT is_due AND report <= ?2"
        " AND (scope = ?1 OR store IN (SELECT store FROM report_stores WHERE report = ?2))",
        (scheduled.scope, scheduled.id),
    )


@dataclass(frozen=True)
class News:
    """An item is owed to every address until one has it, and from then on to those that were set then.

    So a mistyped address passes its news on to the corrected one, and a further address gets no history.
    """

    file: Database

    def owed_to(self, address: str, scope: str) -> list[NewsItem]:
        with self.file.reading() as db:
            rows = db.execute(
                "SELECT report, store, label, topic, memory_id, amount, id FROM news"
                f" WHERE is_due AND scope = ? AND (owed IS NULL OR {_IS_OWED_TO_ANY}) ORDER BY report, id",
                (scope, json.dumps([address])),
            )
            return [NewsItem(**{**row, "topic": Topic(row["topic"])}) for row in rows]

    def problems_told(self, address: str, scope: str) -> list[str]:
        """The problems in the address's last notice. A run that could not look for stores has no scope."""
        with self.file.reading() as db:
            query = "SELECT problem FROM told_problems WHERE address = ? AND scope IN (?, '')"
            return [problem for (problem,) in db.execute(query, (address, scope))]

    def set_told(
        self, address: str, addresses: Collection[str], items: Sequence[NewsItem], report: Report
    ) -> None:
        with self.file.writing() as db:
            db.executemany(
                "UPDATE news SET owed = (SELECT json_group_array(value) FROM json_each(COALESCE(owed, ?))"
                " WHERE value != ?) WHERE id = ?",
                [(json.dumps(list(addresses)), address, item.id) for item in items],
            )
            db.execute("DELETE FROM news WHERE owed = '[]'")
            db.execute(
                "DELETE FROM told_problems WHERE address = ? AND scope IN (?, '')", (address, report.scope)
            )
            db.executemany(
                "INSERT INTO told_problems VALUES (?, ?, ?)",
                [(address, report.scope, problem) for problem in report.problems],
            )

    def keep_only_for(self, addresses: Collection[str]) -> None:
        listed = json.dumps(list(addresses))
        with self.file.writing() as db:
            db.execute(
                f"DELETE FROM news WHERE is_due AND NOT (owed IS NULL AND ? OR {_IS_OWED_TO_ANY})",
                (bool(addresses), listed),
            )
            db.execute(
                "DELETE FROM told_problems WHERE address NOT IN (SELECT value FROM json_each(?))", (listed,)
            )
