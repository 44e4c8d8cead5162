"""DSH's lock: a file that exists for as long as a program works on the folder."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webapp import files
from webapp.decay import disk
from webapp.domain import digest
from webapp.errors import StoreError

_NAME = ".memories.lock"
_STALE_SECONDS = 30
_WAIT_SECONDS = _STALE_SECONDS + 5  # DSH holds it for moments, so a long wait is for a dead program's lock.
_POLL_SECONDS = 0.02


@contextmanager
def locked(source: Path) -> Iterator[None]:
    """DSH leaves the file empty. We sign it, to know one of ours after a crash."""
    lock = source.with_name(_NAME)
    signature = f"mnemon-gc {digest(platform.node(), str(files.state_dir()))}".encode()
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        while not _take(lock, signature):
            if time.monotonic() > deadline:
                raise StoreError(f"{source} is locked by another process. Try again in a moment.")
            _break_if_abandoned(lock, signature)
            time.sleep(_POLL_SECONDS)
    except OSError as error:
        raise StoreError(f"{source} cannot be written: {error.strerror}.") from error
    try:
        yield
    finally:
        with suppress(OSError):  # The write is over, and a lock that stays goes stale.
            if lock.read_bytes() == signature:  # Otherwise DSH has found ours stale, and this is its own.
                lock.unlink()


def _take(lock: Path, signature: bytes) -> bool:
    try:
        handle = disk.open_private(str(lock), os.O_WRONLY | os.O_EXCL, confined=False)
    except FileExistsError:
        return False
    try:
        with open(handle, "wb") as file:  # noqa: PTH123
            file.write(signature)
    except BaseException:
        lock.unlink()
        raise
    return True


def _break_if_abandoned(lock: Path, signature: bytes) -> None:
    """The writers that sign alike take turns under the change lock, so no live one can hold this."""
    with suppress(FileNotFoundError):
        about = lock.stat()
        is_ours = about.st_size == len(signature) and lock.read_bytes() == signature
        if is_ours or time.time() - about.st_mtime > _STALE_SECONDS:
            lock.unlink()
