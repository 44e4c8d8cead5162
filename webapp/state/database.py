"""A versioned SQLite file that only its owner can read."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from webapp.errors import StateError
from webapp.files import make_private_dir


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Database:
    path: Path
    migrations: Sequence[str]
    """Scripts in order; `user_version` counts those applied. Never edit one that was released."""
    if_damaged: str
    durable: bool = True

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            with db:
                yield db

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                make_private_dir(self.path.parent)
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")  # Erased text must not linger in free pages.
                db.execute(f"PRAGMA synchronous = {'EXTRA' if self.durable else 'OFF'}")
                db.execute("PRAGMA fullfsync = ON")
                if _version(db) != len(self.migrations):
                    self._migrate(db)
                yield db
        except sqlite3.Error as error:
            damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            advice = f" {self.if_damaged}" if damaged else ""
            raise StateError(f"{self.path} cannot be used: {error}.{advice}") from error
        except OSError as error:
            raise StateError(f"{self.path} cannot be used: {error.strerror}.") from error

    def _migrate(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        with db:
            version = _version(db)  # Another process may have got here first.
            if version > len(self.migrations):
                raise StateError(f"{self.path} was written by a newer Mnemon GC. Upgrade to open it.")
            for script in self.migrations[version:]:
                # Not executescript, which would commit halfway.
                for statement in script.split(";"):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(self.migrations)}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
