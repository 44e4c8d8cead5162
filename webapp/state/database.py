"""A versioned SQLite file that only its owner can read."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from webapp.errors import StateError
from webapp.files import make_private_dir
from webapp.state import damage


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Database:
    path: Path
    migrations: Sequence[str]
    """Scripts in order; `user_version` counts those applied. Never edit one that was released."""
    if_damaged: str
    """What is lost with it, and how to go on."""
    durable: bool = True
    salvaged: Sequence[str] = ()
    """The tables whose readable rows are rescued from a damaged file."""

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

    def compact(self) -> None:
        """Rewrites the file, since a page that SQLite has rearranged can keep old bytes."""
        with self._connect() as db:
            db.execute("VACUUM")

    def back_up(self) -> None:
        with self._connect() as db:
            is_sound = damage.back_up(db, self.path)
        if not is_sound:
            self.check()

    def check(self) -> None:
        """Finds damage in pages that nothing has read yet."""
        with self._naming_errors():
            if not damage.is_blank(self.path) and not damage.is_sound(self.path):
                raise self._recovered()

    def set_aside(self) -> list[Path]:
        return damage.set_aside_from(self.path)

    def notices(self) -> list[str]:
        """A notice for each damaged file that was set aside, until the person moves that file."""
        return [
            f"{self.path.name} was damaged, and is kept as {aside}. {self.if_damaged} "
            "Move that file away to clear this notice."
            for aside in self.set_aside()
        ]

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with self._naming_errors():
            try:
                with closing(self._open()) as db:
                    yield db
            except (sqlite3.Error, UnicodeDecodeError) as error:
                if damage.is_damage(error):
                    raise self._recovered() from error
                raise

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StateError(f"{self.path} cannot be used: {error}.") from error
        except OSError as error:
            raise StateError(f"{self.path} cannot be used: {error.strerror or error}.") from error

    def _recovered(self) -> StateError:
        aside = damage.recover(self.path, self._migrate, self.salvaged)
        if aside and not self.durable:
            aside.unlink()  # A damaged cache is of no use, and may still quote erased memories.
        kept = f", and is kept as {aside}" if aside and self.durable else ""
        return StateError(f"{self.path.name} was damaged{kept}. {self.if_damaged} Try again.")

    def _open(self) -> sqlite3.Connection:
        if damage.is_blank(self.path):
            make_private_dir(self.path.parent)
            if damage.backup_of(self.path).exists():
                damage.recover(self.path, self._migrate, ())
            # Open the file only if it is new: closing it would drop this process's SQLite locks on it.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
        db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
        try:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # Erased text must not linger in free pages.
            db.execute(f"PRAGMA synchronous = {'EXTRA' if self.durable else 'OFF'}")
            db.execute("PRAGMA fullfsync = ON")
            if _version(db) != len(self.migrations):
                self._migrate(db)
        except BaseException:
            db.close()
            raise
        return db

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
