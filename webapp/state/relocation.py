"""What our files know of a store, by which it can be recognised elsewhere, and moving that to a new uid."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass

from webapp.domain import Store
from webapp.errors import StateError
from webapp.state.database import Database

_DECISIONS = ("protections", "dismissals", "marks", "sightings", "kept_flags")
_BY_MODELS = ("claims", "readings", "read_memories")
_DECIDED = """SELECT store FROM protections UNION SELECT store FROM dismissals UNION SELECT store FROM marks
    UNION SELECT store FROM kept_flags UNION SELECT store FROM sightings WHERE older_words NOT NULL
    UNION SELECT store FROM entries WHERE state IN ('purging', 'purged', 'restoring')"""


@dataclass(frozen=True)
class KnownMemories:
    """What the journal says that a store holds."""

    ids: set[str]
    text_digests: dict[str, str]
    dismissed: list[tuple[str, str, str]]
    """Both ids, and their dismissal key."""
    purged: set[str]


@dataclass(frozen=True)
class Relocation:
    journal: Database
    reports: Database
    cache: Database

    def decided(self) -> set[str]:
        """The stores with records that cannot be rebuilt: decisions, Trash, or edits that we saw."""
        with self.journal.reading() as db:
            return {store for (store,) in db.execute(_DECIDED)}

    def inspected(self) -> set[str]:
        with suppress(StateError), self.reports.reading() as db:
            return {
                store
                for (store,) in db.execute(
                    "SELECT store FROM baselines WHERE NOT is_merged UNION SELECT store FROM read_memories"
                )
            }
        return set()

    def separate(self) -> set[tuple[str, str]]:
        with self.journal.reading() as db:
            return {(store, other) for store, other in db.execute("SELECT * FROM separate_stores")}

    def known_memories(self, store: str) -> KnownMemories:
        with self.journal.reading() as db:

            def rows(columns: str, table: str, condition: str = "1") -> list[tuple[str, ...]]:
                query = f"SELECT {columns} FROM {table} WHERE store = ? AND {condition}"
                return [tuple(row) for row in db.execute(query, (store,))]

            named = rows("memory_id", "protections") + rows("old, new", "marks")
            # An undone correction has taken its text back.
            has_successor = "successor_id != '' AND (action = 'purge' OR state != 'restored') ORDER BY id"
            successors = rows("successor_id, successor_text", "entries", has_successor)
            gone = "state != 'restored' AND successor_id != memory_id"
            return KnownMemories(
                ids={memory_id for row in named for memory_id in row},
                text_digests={row[0]: row[1] for row in successors},
                dismissed=[(old, new, texts) for old, new, texts in rows("old, new, texts", "dismissals")],
                purged={row[0] for row in rows("memory_id", "entries", gone)},
            )

    def move(self, old: str, store: Store) -> None:
        """Updates the journal last. After a crash before that, the move is detected and made again."""
        names = {"old": old, "new": store.uid, "key": store.key, "dir": str(store.data_dir)}
        with suppress(StateError), self.cache.writing() as db:
            db.execute("UPDATE OR IGNORE cache SET store = :new WHERE store = :old", names)
            db.execute("DELETE FROM cache WHERE store = :old", names)
        with suppress(StateError), self.reports.writing() as db:
            _move_reports(db, names)
        with self.journal.writing() as db:
            for table in (*_DECISIONS, "edges"):
                db.execute(f"UPDATE OR REPLACE {table} SET store = :new WHERE store = :old", names)
            db.execute(
                "UPDATE entries SET store = :new, store_key = :key, data_dir = :dir WHERE store = :old", names
            )
            db.execute("UPDATE log SET store = :new, store_key = :key WHERE store = :old", names)
            db.execute("DELETE FROM separate_stores WHERE :old IN (store, other)", names)

    def keep_separate(self, original: str, copy: str, held: list[str]) -> None:
        """The copy gets the decisions on the memories that it holds. Trash stays with the original."""
        names = {"old": original, "new": copy, "held": json.dumps(held)}
        with self.journal.writing() as db:
            for table in _DECISIONS:
                columns = [row["name"] for row in db.execute(f"PRAGMA table_info({table})")]
                wanted = (
                    "memory_id IN (SELECT value FROM json_each(:held))" if table == "protections" else "1"
                )
                db.execute(
                    f"INSERT OR IGNORE INTO {table} SELECT :new, {', '.join(columns[1:])} FROM {table}"
                    f" WHERE store = :old AND {wanted}",
                    names,
                )
            db.execute("INSERT OR IGNORE INTO separate_stores VALUES (:old, :new), (:new, :old)", names)


def _move_reports(db: sqlite3.Connection, names: dict[str, str]) -> None:
    """A store that has been inspected in its new place keeps that history."""
    is_new = not db.execute("SELECT 1 FROM report_stores WHERE store = :new", names).fetchone()
    if is_new:
        db.execute(
            "UPDATE report_stores SET store = :new, summary = json_set(summary, '$.uid', :new)"
            " WHERE store = :old",
            names,
        )
        for table in ("report_findings", "report_flags", "findings", "flags", "baselines", "news"):
            db.execute(f"UPDATE OR IGNORE {table} SET store = :new WHERE store = :old", names)
    for table in _BY_MODELS:  # These hold wherever the texts do, and were paid for.
        db.execute(f"UPDATE OR IGNORE {table} SET store = :new WHERE store = :old", names)
    # Where reports have counted two stores, the next one needs this baseline to name one of them as gone.
    db.execute("UPDATE baselines SET is_merged = 1 WHERE store = :old", names)
    for table in ("findings", "flags", *_BY_MODELS):
        db.execute(f"DELETE FROM {table} WHERE store = :old", names)
