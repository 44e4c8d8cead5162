"""The marks of stores that have no room for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from webapp.domain import Mark
from webapp.state.database import Database


@dataclass(frozen=True)
class JournalMarks:
    file: Database

    def all(self, store: str, order: Sequence[str]) -> list[Mark]:
        """`order` has the store's ids, which come from texts.

        A memory that was deleted and written again has its old id but a later place. It is a new statement,
        so a mark whose two memories have changed places is left out.
        """
        with self.file.reading() as db:
            rows = db.execute("SELECT * FROM marks WHERE store = ? ORDER BY rowid", (store,))
            marks = [(Mark.from_fields(row["old"], dict(row)), bool(row["old_is_first"])) for row in rows]
        return [mark for mark, old_was_first in marks if _old_is_first(mark, order) in (old_was_first, None)]

    def by_old(self, store: str, order: Sequence[str]) -> dict[str, list[Mark]]:
        found = defaultdict(list)
        for mark in self.all(store, order):
            found[mark.old].append(mark)
        return dict(found)

    def change(
        self, store: str, order: Sequence[str], add: Iterable[Mark] = (), remove: Iterable[Mark] = ()
    ) -> None:
        with self.file.writing() as db:
            db.executemany(
                "DELETE FROM marks WHERE store = ? AND old = ? AND new = ?",
                [(store, mark.old, mark.new) for mark in remove],
            )
            db.executemany(
                "INSERT OR REPLACE INTO marks"
                " VALUES (:store, :old, :new, :by, :reason, :at, :texts, :loses, :first)",
                [
                    m.fields() | {"store": store, "old": m.old, "first": bool(_old_is_first(m, order))}
                    for m in add
                ],
            )


def _old_is_first(mark: Mark, order: Sequence[str]) -> bool | None:
    return order.index(mark.old) < order.index(mark.new) if {mark.old, mark.new} <= set(order) else None
