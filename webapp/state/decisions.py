"""What people decided and no store can hold: protections, dismissals and kept flags."""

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

    def dismissed_pairs(self, store: str) -> list[tuple[str, str]]:
        """The ids that each had when it was dismissed, latest first."""
        with self.file.reading() as db:
            rows = db.execute("SELECT old, new FROM dismissals WHERE store = ? ORDER BY rowid DESC", (store,))
            return [(old, new) for old, new in rows]

    def kept_flags(self, store: str) -> frozenset[str]:
        return self._all("SELECT key FROM kept_flags WHERE store = ?", store)

    def once_protected(self, store: str) -> frozenset[str]:
        """Ids protected and not since unprotected. The log also covers protections kept in a store."""
        return self._all(
            "SELECT memory_id FROM (SELECT memory_id, action, MAX(id) FROM log WHERE store = ?"
            " AND action IN ('protect', 'unprotect') GROUP BY memory_id) WHERE action = 'protect'",
            store,
        )

    def before_immunity(self, store: str, memory_id: str) -> str | None:
        """Set if the protection made the memory immune in its store."""
        with self.file.reading() as db:
            query = "SELECT before_immunity FROM protections WHERE store = ? AND memory_id = ?"
            return next((row[0] for row in db.execute(query, (store, memory_id))), None)

    def set_before_immunity(self, store: str, memory_id: str, before: str) -> None:
        with self.file.writing() as db:
            db.execute(
                "UPDATE protections SET before_immunity = ? WHERE store = ? AND memory_id = ?",
                (before, store, memory_id),
            )

    def set_protected(self, protected: bool, event: Event) -> None:
        add = "INSERT OR IGNORE INTO protections VALUES (:store, :old, NULL)"
        remove = "DELETE FROM protections WHERE store = :store AND memory_id = :old"
        self._record(add if protected else remove, event)

    def set_dismissed(self, texts: str, dismissed: bool, event: Event) -> None:
        add = "INSERT OR REPLACE INTO dismissals VALUES (:store, :texts, :old, :new)"
        remove = "DELETE FROM dismissals WHERE store = :store AND texts = :texts"
        self._record(add if dismissed else remove, event, texts)

    def set_flag_kept(self, key: str, kept: bool, event: Event) -> None:
        add = "INSERT OR IGNORE INTO kept_flags VALUES (:store, :texts)"
        remove = "DELETE FROM kept_flags WHERE store = :store AND key = :texts"
        self._record(add if kept else remove, event, key)

    def _all(self, query: str, store: str) -> frozenset[str]:
        with self.file.reading() as db:
            return frozenset(row[0] for row in db.execute(query, (store,)))

    def _record(self, statement: str, event: Event, texts: str = "") -> None:
        with self.file.writing() as db:
            db.execute(
                statement,
                {"store": event.store, "old": event.memory_id, "new": event.other_id, "texts": texts},
            )
            log.append(db, event)
