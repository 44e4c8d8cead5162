"""Opening a Mnemon database, and telling which generation it is."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webapp.domain import Store
from webapp.errors import StoreError

_BUSY_SECONDS = 3.0
_COMMITS_PER_CHECKPOINT = 50
_CACHE_BYTES = 256 * 2**20
_NEWEST_USER_VERSION = 1
_ADVICE = {
    "SQLITE_BUSY": "is locked by another program. Try again in a moment",
    "SQLITE_NOTADB": "is not a SQLite database",
    "SQLITE_CORRUPT": "is damaged",
    "SQLITE_READONLY": "is read-only, or its folder is",
    "SQLITE_CANTOPEN": "cannot be opened. Check its permissions",
    "SQLITE_FULL": "is on a full disk",
}
_WRITTEN = {
    "insights": {"id", "content", "created_at", "updated_at", "deleted_at"},
    "edges": {"source_id", "target_id", "edge_type", "weight", "metadata", "created_at"},
    "oplog": {"operation", "insight_id", "detail", "created_at"},
}


@dataclass(frozen=True)
class Schema:
    columns: dict[str, set[str]]
    user_version: int
    has_supersedes: bool
    has_search_index: bool

    @property
    def unknown(self) -> str:
        """What sets the schema apart from those that we know how to write, if anything."""
        if self.user_version > _NEWEST_USER_VERSION:
            return f"its user_version is {self.user_version}"
        if self.has_search_index:
            return "it has a virtual table"
        for table, needed in _WRITTEN.items():
            if missing := needed - self.columns[table]:
                return f"{table} lacks {', '.join(sorted(missing))}"
        return ""


def read_schema(db: sqlite3.Connection, store: Store) -> Schema:
    columns = {
        table: {row["name"] for row in db.execute(f"PRAGMA table_info({table})")} for table in _WRITTEN
    }
    if not {"id", "content", "deleted_at"} <= columns["insights"]:
        raise StoreError(f"{store.key}: {store.path} is not a Mnemon store: it has no table of insights.")
    tables = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall())
    return Schema(
        columns=columns,
        user_version=db.execute("PRAGMA user_version").fetchone()[0],
        has_supersedes="'supersedes'" in tables.get("edges", ""),
        has_search_index=any(sql.upper().startswith("CREATE VIRTUAL") for sql in tables.values()),
    )


@contextmanager
def naming_errors(store: Store) -> Iterator[None]:
    """Turns SQLite's errors into ones that name the store and the cause."""
    try:
        yield
    except sqlite3.Error as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        advice = _ADVICE.get(code, "could not be used")
        raise StoreError(f"{store.key}: {store.path} {advice} ({error}).") from error
    except UnicodeDecodeError as error:  # SQLite's message quotes the damaged schema.
        raise StoreError(f"{store.key}: {store.path} is damaged (its schema is not UTF-8).") from error
    except OSError as error:
        raise StoreError(f"{store.key}: {store.path} could not be used: {error.strerror}.") from error


@contextmanager
def connect(store: Store, mode: Literal["ro", "rw"]) -> Iterator[sqlite3.Connection]:
    """Neither mode creates a database."""
    with naming_errors(store):
        if not store.path.is_file():
            raise StoreError(f"{store.key}: there is no database at {store.path}.")
        uri = f"{store.path.as_uri()}?mode={mode}"
        if _is_read_only(store):
            if mode == "rw":
                raise StoreError(f"{store.key}: {store.path} {_ADVICE['SQLITE_READONLY']}.")
            uri += "&immutable=1"
        with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda raw: raw.decode("utf-8", "replace")
            yield db


@contextmanager
def plain_rows(db: sqlite3.Connection) -> Iterator[sqlite3.Cursor]:
    """A cursor that gives tuples and rejects bad UTF-8, which a restore would put back garbled."""
    lenient, db.text_factory, cursor = db.text_factory, str, db.cursor()
    cursor.row_factory = None
    try:
        yield cursor
    finally:
        db.text_factory = lenient


def _is_read_only(store: Store) -> bool:
    """Whether the store is read-only and has no WAL, so that it can be opened as immutable.

    Opened the usual way it would fail in a read-only folder, or leave read-only sidecars that stop the agent.
    """
    real = store.path.resolve()
    sidecars = (real.with_name(real.name + suffix) for suffix in ("-wal", "-journal"))
    is_writable = all(os.access(path, os.W_OK) for path in (real, real.parent))
    return not is_writable and not any(path.exists() for path in sidecars)


class DeferredSync:
    """Makes commits durable after the write lock is given back, since waiting for the disk is most of one."""

    def __init__(self, db: sqlite3.Connection, store: Store) -> None:
        self._db, self._wal, self._commits = db, Path(f"{store.path.resolve()}-wal"), 0
        self._is_wal = db.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
        # A large write is otherwise spilled to disk and read back, page by page, under the lock.
        db.execute(f"PRAGMA cache_size = -{_CACHE_BYTES >> 10}")
        if self._is_wal:
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA wal_autocheckpoint = 0")

    def after_commit(self) -> None:
        if self._is_wal:
            # SQLite holds no lock on this file, so closing it drops none.
            with self._wal.open("rb+") as wal:
                os.fsync(wal.fileno())
            self._commits += 1
            if self._commits % _COMMITS_PER_CHECKPOINT == 0:
                self.checkpoint()

    def checkpoint(self) -> None:
        """A passive checkpoint blocks nobody. Without it, closing the connection would make one that does."""
        if self._commits:
            with suppress(sqlite3.Error):  # The WAL keeps what it could not copy.
                self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
