"""Backing up one of our databases, and going on when it is damaged. A damaged file is never deleted."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

_WAIT_SECONDS = 60


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def backup_of(path: Path) -> Path:
    return path.with_suffix(".backup.db")


def set_aside_from(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.stem}.damaged-*.db"))


def back_up(db: sqlite3.Connection, path: Path) -> None:
    """The last backup stays until a sound one takes its place."""
    draft = path.with_suffix(".draft")
    with _lock(path):
        try:
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as copy:
                db.backup(copy)
            if is_sound(draft):
                draft.replace(backup_of(path))
        finally:
            draft.unlink(missing_ok=True)


def recover(path: Path) -> Path | None:
    """Puts the backup in its place, if there is a sound one. Returns where the damaged file went."""
    with _lock(path):
        if is_sound(path):  # Another process got here first.
            return None
        aside = None
        if path.exists():
            aside = path.with_suffix(f".damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db")
            path.rename(aside)
            if (rollback := Path(f"{path}-journal")).exists():
                rollback.rename(f"{aside}-journal")
        if is_sound(backup_of(path)):
            draft = path.with_suffix(".draft")
            shutil.copy(backup_of(path), draft)
            draft.replace(path)
        return aside


def is_blank(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0


def is_sound(path: Path) -> bool:
    if is_blank(path):
        return False
    try:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as db:
            return db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except UnicodeError:  # In the message about a damaged schema.
        return False
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), timeout=_WAIT_SECONDS, mode=0o600)
