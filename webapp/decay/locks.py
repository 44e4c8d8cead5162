"""One writer at a time, among processes and among the threads of each."""

from __future__ import annotations

import _thread
import os
import sys
import time

from . import disk

if sys.platform == "win32":
    import msvcrt

    def _try_lock(handle: int) -> None:
        msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)

    def _unlock(handle: int) -> None:
        msvcrt.locking(handle, msvcrt.LK_UNLCK, 1)

else:
    import fcntl  # Use lockf. LibreFang's sandbox kills a hook that calls flock.

    def _try_lock(handle: int) -> None:
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(handle: int) -> None:
        fcntl.lockf(handle, fcntl.LOCK_UN)


# A lockf lock is per process, and closing any handle on the file releases it. So threads take turns to open.
_THREAD_LOCKS: dict[str, _thread.LockType] = {}
_MAX_PAUSE_SECONDS = 0.02


class Lock:
    """The constructor takes the lock or raises TimeoutError. The system releases it if the holder dies."""

    def __init__(self, path: str, timeout: float, confined: bool) -> None:
        deadline = time.monotonic() + timeout
        self._thread_lock = _THREAD_LOCKS.setdefault(os.path.realpath(path), _thread.allocate_lock())
        if not self._thread_lock.acquire(timeout=timeout):
            raise TimeoutError
        try:
            self._handle = _locked_handle(path, deadline, confined)
        except BaseException:
            self._thread_lock.release()
            raise

    def release(self) -> None:
        try:
            _unlock(self._handle)
        finally:
            os.close(self._handle)
            self._thread_lock.release()


def _locked_handle(path: str, deadline: float, confined: bool) -> int:
    handle = disk.open_private(path, os.O_RDWR, confined)
    wait = 0.001
    try:
        while True:
            try:
                _try_lock(handle)
                return handle
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise TimeoutError from None
            disk.pause(wait)
            wait = min(wait * 2, _MAX_PAUSE_SECONDS)
    except BaseException:
        os.close(handle)
        raise
