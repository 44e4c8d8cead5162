"""The marks of stores that have no room for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from webapp.model import Mark
from webapp.state.database import Database


@dataclass(frozen=True)
class KeptMarks:
    file: Database

    def all(self, store: str) -> list[Mark]:
        with self.file.reading() as db:
            rows = db.execute("SELECT * FROM marks WHERE store = ? ORDER BY rowid", (store,))
            return [Mark.from_fields(row["old"], dict(row)) for row in rows]

    def by_old(self, store: str) -> dict[str, list[Mark]]:
        found = defaultdict(list)
        for mark in self.all(store):
            found[mark.old].append(mark)
        return dict(found)

    def change(self, store: str, add: Iterable[Mark] = (), remove: Iterable[Mark] = ()) -> None:
        with self.file.writing() as db:
            db.executemany(
                "DELETE FROM marks WHERE store = ? AND old = ? AND new = ?",
                [(store, mark.old, mark.new) for mark in remove],
            )
            db.executemany(
                "INSERT OR REPLACE INTO marks VALUES (:store, :old, :new, :by, :reason, :at, :texts, :loses)",
                [mark.fields() | {"store": store, "old": mark.old} for mark in add],
            )
