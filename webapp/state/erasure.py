"""The memory texts that our databases hold, and removing one from all of them.

Trash and reports hold whole texts. Findings, flags, models' claims and marks quote parts, and are reached by
the ids of their memories.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from webapp.state import cache, waiting_edges
from webapp.state.database import Database

Ids = Collection[tuple[str, str]]
"""Memories, as (store, id)."""

_PART_ERASED = "a part whose words were erased."
_EITHER_END = "store = ?1 AND ?2 IN (old, new)"
_QUOTES = "reason || char(10) || loses || char(10) || opinion || char(10) || stale || char(10) || evidence"
_CLAIM_QUOTES = "reason || char(10) || loses || char(10) || correction"
# A live memory whose claim is erased is read again, or what the reader found would be lost for good.
_READ_AGAIN = "UPDATE read_memories SET text_digest = '' WHERE (store, memory_id) IN (SELECT store, old {})"
# A model's words can quote any memory that it read, and not only the two that its claim is about.
_HOLDING_TEXT = {
    "report_findings": "old_text || new_text || reason || opinion || correction",
    "report_flags": "text || reason",
    "claims": _CLAIM_QUOTES,
}


@dataclass(frozen=True)
class TextCopy:
    text: str
    store: str
    memory_id: str
    other_id: str = ""
    """Set if the text is not a whole memory, but quotations from these two."""


@dataclass(frozen=True)
class Erasure:
    journal: Database
    reports: Database
    cache: Database

    def copies(self) -> Iterator[TextCopy]:
        with self.journal.reading() as db:
            rows = db.execute(
                "SELECT text, store, memory_id, '' FROM entries"
                " UNION SELECT new_text, store, successor_id, '' FROM entries WHERE new_text != ''"
                " UNION SELECT text, store, restored_as, '' FROM entries WHERE restored_as NOT NULL"
                " UNION SELECT reason || char(10) || loses, store, old, new FROM marks"
            ).fetchall()
        with self.reports.reading() as db:
            rows += db.execute(
                "SELECT old_text, store, old, '' FROM report_findings"
                " UNION SELECT new_text, store, new, '' FROM report_findings"
                " UNION SELECT text, store, memory_id, '' FROM report_flags"
                " UNION SELECT reason, store, memory_id, memory_id FROM flags"
                f" UNION SELECT {_QUOTES}, store, old, new FROM findings"
                f" UNION SELECT {_CLAIM_QUOTES}, store, old, new FROM claims"
            ).fetchall()
        return (TextCopy(*row) for row in rows if row[0].strip())

    def erase_findings(self, ids: Ids) -> None:
        """For an inspection that ran during an erasure, and may have saved these memories again."""
        with self.reports.writing() as db:
            db.executemany(f"DELETE FROM report_findings WHERE {_EITHER_END}", ids)
            db.executemany("DELETE FROM report_flags WHERE store = ? AND memory_id = ?", ids)
            _erase_open_findings(db, ids)
        cache.drop_quotes(self.cache)

    def erase_from_reports(self, texts: Collection[str], ids: Ids) -> list[int]:
        """Returns the reports that quoted them."""
        listed, quoting = [json.dumps(list(texts))], set()
        with self.reports.writing() as db:
            for table, columns in _HOLDING_TEXT.items():
                rows = f"FROM {table} WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr({columns}, value))"
                if table == "claims":
                    db.execute(_READ_AGAIN.format(rows), listed)
                else:
                    quoting |= {report for (report,) in db.execute(f"SELECT report {rows}", listed)}
                db.execute(f"DELETE {rows}", listed)
            _erase_open_findings(db, ids)
        cache.drop_quotes(self.cache)
        return sorted(quoting)

    def erase_from_journal(self, texts: Collection[str], ids: Ids) -> None:
        with self.journal.writing() as db:
            for store, memory_id in ids:
                waiting_edges.drop_marks_touching(db, store, memory_id)
            # The mark itself stays, since its memories may be live.
            db.executemany(
                "UPDATE marks SET reason = '', loses = CASE loses WHEN '' THEN '' ELSE ?3 END"
                f" WHERE {_EITHER_END}",
                [(*each, _PART_ERASED) for each in ids],
            )
            listed, where = [json.dumps(list(texts))], "WHERE text IN (SELECT value FROM json_each(?))"
            db.execute(
                f"DELETE FROM edges WHERE entry IN (SELECT id FROM entries {where} AND state != 'restored')",
                listed,
            )
            db.execute(
                "UPDATE entries SET new_text = '' WHERE new_text IN (SELECT value FROM json_each(?))", listed
            )
            # A lift's record holds no text, so it can still be undone.
            db.execute(f"UPDATE entries SET text = '' {where} AND action = 'lift'", listed)
            db.execute(
                "UPDATE entries SET text = '', record = '',"
                f" state = CASE state WHEN 'restored' THEN state ELSE 'erased' END {where}",
                listed,
            )


def _erase_open_findings(db: sqlite3.Connection, ids: Ids) -> None:
    db.executemany(_READ_AGAIN.format(f"FROM claims WHERE {_EITHER_END}"), ids)
    db.executemany("DELETE FROM flags WHERE store = ? AND memory_id = ?", ids)
    for table in ("findings", "claims"):
        db.executemany(f"DELETE FROM {table} WHERE {_EITHER_END}", ids)
