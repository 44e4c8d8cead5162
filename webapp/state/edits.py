"""The journal's steps for corrections and lifts, which change a memory and leave it live."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from webapp.domain import Edge
from webapp.state import log, waiting_edges
from webapp.state.database import Database
from webapp.state.journal import Entry
from webapp.state.log import Event


@dataclass(frozen=True)
class Edits:
    file: Database

    def finish(self, entry: Entry) -> None:
        renamed = entry.successor_id if entry.successor_id != entry.memory_id else ""
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'purged' WHERE id = ?", (entry.id,))
            log.append(db, event := entry.event(entry.at, entry.via, entry.action, renamed))
            _carry_protection(db, event, entry.memory_id, entry.successor_id)

    def removed_marks(self, entry: Entry) -> list[Edge]:
        with self.file.reading() as db:
            return waiting_edges.marks_of_entry(db, entry.id)

    def begin_undo(self, entry: Entry) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'restoring' WHERE id = ?", (entry.id,))

    def finish_undo(self, entry: Entry, at: datetime, via: str) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE entries SET state = 'restored', record = '' WHERE id = ?", (entry.id,))
            db.execute("DELETE FROM edges WHERE entry = ?", (entry.id,))
            log.append(db, event := entry.event(at, via, "restore"))
            _carry_protection(db, event, entry.successor_id, entry.memory_id)


def _carry_protection(db: sqlite3.Connection, cause: Event, was: str, now: str) -> None:
    """For stores whose ids come from the text. It is logged, or the old id's protection would seem lapsed."""
    update = "UPDATE OR REPLACE protections SET memory_id = ? WHERE store = ? AND memory_id = ?"
    if was != now and db.execute(update, (now, cause.store, was)).rowcount:
        for action, memory_id in (("unprotect", was), ("protect", now)):
            event = Event(
                cause.at, cause.via, action, cause.store, cause.store_key, memory_id, note="carried over"
            )
            log.append(db, event)
