"""The marks of stores that have no room for them, kept in the journal."""

from collections.abc import Sequence
from dataclasses import dataclass

from webapp.domain import Mark
from webapp.state.database import Database


@dataclass(frozen=True)
class JournalMarks:
    file: Database

    def all(self, store: str) -> list[Mark]:
        with self.file.reading() as db:
            rows = db.execute("SELECT * FROM marks WHERE store = ? ORDER BY rowid", (store,))
            return [Mark.from_fields(row["old"], dict(row)) for row in rows]

    def change(self, store: str, add: Sequence[Mark] = (), remove: Sequence[Mark] = ()) -> None:
        if not (add or remove):
            return
        with self.file.writing() as db:
            db.executemany(
                "DELETE FROM marks WHERE store = ? AND old = ? AND new = ?",
                [(store, mark.old, mark.new) for mark in remove],
            )
            db.executemany(
                # Nothing reads the last column, `old_is_first`.
                "REPLACE INTO marks VALUES (:store, :old, :new, :by, :reason, :at, :texts, :loses, 1)",
                [mark.fields() | {"store": store, "old": mark.old} for mark in add],
            )
