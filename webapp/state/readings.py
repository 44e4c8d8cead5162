"""How far each store has been read deeply. Only ids and digests are kept here, and no text."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from webapp.domain import digest
from webapp.state.database import Database, stamp

Passage = tuple[str, int]
"""A memory's id, and which part of it. Only a memory that is too long for a page has more than part 0."""


@dataclass(frozen=True)
class ReadingPlan:
    pages: list[list[Passage]]
    page_size: int
    by_topic: bool
    """Whether each page makes sense alone. If not, the pages are one list, oldest first."""
    text_digests: dict[str, str]
    """Of every memory on the pages, by id."""
    unread: list[str]
    """The ids that are new or changed. The others are there as their neighbours."""

    @property
    def id(self) -> str:
        return digest(json.dumps(vars(self)))[:10]


@dataclass
class Reading:
    plan: ReadingPlan
    handed_out: int = 0
    """How many of the pages, from the first on, an agent has been given."""
    done: set[int] = field(default_factory=set)
    """The indices of the pages that have been reported on."""

    @property
    def waiting(self) -> list[int]:
        return [index for index in range(len(self.plan.pages)) if index not in self.done]


@dataclass(frozen=True)
class LastRead:
    at: datetime
    reader: str


@dataclass(frozen=True)
class Readings:
    """A store has at most one reading for each `way`, which is through the agent or through the server."""

    file: Database

    def get(self, store: str, way: str) -> Reading | None:
        with self.file.reading() as db:
            row = db.execute("SELECT * FROM readings WHERE store = ? AND way = ?", (store, way)).fetchone()
        if row is None:
            return None
        plan, (handed_out, done) = json.loads(row["plan"]), json.loads(row["progress"])
        plan["pages"] = [list(map(tuple, page)) for page in plan["pages"]]
        return Reading(ReadingPlan(**plan), handed_out, set(done))

    def save(self, store: str, way: str, reading: Reading) -> None:
        saved = json.dumps(vars(reading.plan)), json.dumps([reading.handed_out, sorted(reading.done)])
        with self.file.writing() as db:
            db.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)", (store, way, *saved))

    def read(self, store: str) -> dict[str, str]:
        """By id, the digest of the text that was read."""
        with self.file.reading() as db:
            query = "SELECT memory_id, text_digest FROM read_memories WHERE store = ?"
            return dict(db.execute(query, (store,)).fetchall())

    def last_read(self, store: str) -> LastRead | None:
        with self.file.reading() as db:
            query = "SELECT at, reader FROM read_memories WHERE store = ? ORDER BY at DESC LIMIT 1"
            row = db.execute(query, (store,)).fetchone()
        return LastRead(datetime.fromisoformat(row["at"]), row["reader"]) if row else None

    def set_read(self, store: str, text_digests: Mapping[str, str], by: LastRead) -> None:
        rows = [(store, *each, stamp(by.at), by.reader) for each in text_digests.items()]
        with self.file.writing() as db:
            db.executemany("INSERT OR REPLACE INTO read_memories VALUES (?, ?, ?, ?, ?)", rows)

    def set_unread(self, store: str, ids: Collection[str]) -> None:
        """The rows stay, since they also say when the store was last read."""
        if ids:
            with self.file.writing() as db:
                query = "UPDATE read_memories SET text_digest = '' WHERE store = ? AND memory_id = ?"
                db.executemany(query, [(store, memory_id) for memory_id in ids])

    def start_over(self, store: str) -> None:
        with self.file.writing() as db:
            db.execute("UPDATE read_memories SET text_digest = '' WHERE store = ?", (store,))
            db.execute("DELETE FROM readings WHERE store = ?", (store,))
