"""What people decided and no store can hold: protections and dismissals."""

from dataclasses import dataclass

from webapp.state import log
from webapp.state.database import Database
from webapp.state.log import Event


@dataclass(frozen=True)
class Decisions:
    file: Database

    def protected(self, store: str) -> frozenset[str]:
        return self._all("SELECT memory_id FROM protections WHERE store = ?", store)

    def dismissed(self, store: str) -> frozenset[str]:
        return self._all("SELECT texts FROM dismissals WHERE store = ?", store)

    def set_protected(self, protected: bool, event: Event) -> None:
        add = "INSERT OR IGNORE INTO protections VALUES (?, ?)"
        remove = "DELETE FROM protections WHERE store = ? AND memory_id = ?"
        self._record(add if protected else remove, event.memory_id, event)

    def set_dismissed(self, texts: str, dismissed: bool, event: Event) -> None:
        add = "INSERT OR IGNORE INTO dismissals VALUES (?, ?)"
        remove = "DELETE FROM dismissals WHERE store = ? AND texts = ?"
        self._record(add if dismissed else remove, texts, event)

    def _all(self, query: str, store: str) -> frozenset[str]:
        with self.file.reading() as db:
            return frozenset(row[0] for row in db.execute(query, (store,)))

    def _record(self, statement: str, key: str, event: Event) -> None:
        with self.file.writing() as db:
            db.execute(statement, (event.store, key))
            log.append(db, event)
