"""Backing up one of our databases, and going on when it is damaged. A damaged file is never deleted."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

_WAIT_SECONDS = 60


def is_damage(error: Exception) -> bool:
    """SQLite's message about a damaged schema quotes it, and may then fail to decode."""
    return isinstance(error, UnicodeDecodeError) or getattr(error, "sqlite_errorname", "").startswith(
        ("SQLITE_CORRUPT", "SQLITE_NOTADB")
    )


def backup_of(path: Path) -> Path:
    return path.with_suffix(".backup.db")


def set_aside_from(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.stem}.damaged-*.db"))


def back_up(db: sqlite3.Connection, path: Path) -> bool:
    """False if the copy shows damage. The last backup stays until a sound one takes its place."""
    with _lock(path), _draft_of(path) as draft:
        with closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)
        if not is_sound(draft):
            return False
        draft.replace(backup_of(path))
        return True


def recover(
    path: Path, migrate: Callable[[sqlite3.Connection], None], salvaged: Sequence[str]
) -> Path | None:
    """Puts the backup in its place, with the rows of `salvaged` tables that can still be read.

    Returns where the damaged file went.
    """
    with _lock(path), _draft_of(path) as draft:
        if is_sound(path):  # Another process got here first.
            return None
        if is_sound(backup_of(path)):
            shutil.copyfile(backup_of(path), draft)
        else:
            _set_aside(backup_of(path), path)
        with closing(sqlite3.connect(draft, isolation_level=None)) as db:
            migrate(db)
            for table in salvaged if path.exists() else ():
                _salvage(path, table, db)
        aside = _set_aside(path, path)
        draft.replace(path)
        return aside


def _set_aside(damaged: Path, named_after: Path) -> Path | None:
    if not damaged.exists():
        return None
    aside = named_after.with_suffix(f".damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db")
    damaged.rename(aside)
    if (rollback := Path(f"{damaged}-journal")).exists():
        rollback.rename(f"{aside}-journal")
    return aside


def _salvage(damaged: Path, table: str, into: sqlite3.Connection) -> None:
    """Copies the rows that can be read. It scans from both ends, since a scan stops at a bad page."""
    rows = []
    for order in ("ASC", "DESC"):
        with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(damaged)) as db:
            db.row_factory = sqlite3.Row
            for row in db.execute(f"SELECT * FROM {table} NOT INDEXED ORDER BY rowid {order}"):
                rows.append(row)
    into.execute("BEGIN")
    with into:
        for row in rows:
            # Name the columns, since the damaged file may have an earlier schema.
            columns, values = ", ".join(row.keys()), ", ".join("?" * len(row))
            into.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({values})", tuple(row))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def is_blank(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0


def is_sound(path: Path) -> bool:
    if is_blank(path):
        return False
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as db:
            return db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if is_damage(error):
            return False
        raise


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), timeout=_WAIT_SECONDS, mode=0o600)
