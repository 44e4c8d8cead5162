"""Durable writes. Hooks pass `confined`, since LibreFang's sandbox kills them on chmod, chown or truncate."""

from __future__ import annotations

import _thread
import os
import stat
import sys

_BINARY = getattr(os, "O_BINARY", 0)
_PRIVATE = 0o600


def pause(seconds: float) -> None:
    """Sleeps on a lock. The system call behind time.sleep varies by version, and a sandbox may forbid it."""
    held = _thread.allocate_lock()
    held.acquire()
    held.acquire(timeout=seconds)


def make_folder(folder: str, confined: bool) -> None:
    if os.path.isdir(folder):
        return
    parent = os.path.dirname(folder)
    if parent != folder:
        make_folder(parent, confined)
    try:
        os.mkdir(folder, 0o700)
    except FileExistsError:
        return
    if not confined:
        _match_owner(folder, os.stat(parent))
    _sync_folder(parent)


def open_private(path: str, flags: int, confined: bool) -> int:
    """Opens or creates the file. A new one can be read only by the owner of its folder."""
    handle = os.open(path, flags | os.O_CREAT | _BINARY, _PRIVATE)
    if not confined:
        _match_owner(handle, os.stat(os.path.dirname(path)))
    return handle


def append_lines(path: str, lines: bytes, confined: bool) -> None:
    with open(open_private(path, os.O_RDWR | os.O_APPEND, confined), "r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        torn = file.read(1) not in (b"", b"\n")  # After a crash, do not join a half-written line.
        file.write(b"\n" + lines if torn else lines)
        file.flush()
        os.fsync(file.fileno())
    if not size:
        _sync_folder(os.path.dirname(path))


def replace(path: str, content: bytes, confined: bool, mode: int | None = None) -> None:
    """Readers see the old file or the new one. With no `mode`, the file keeps its owner and permissions."""
    commit(write_draft(path, content, confined, mode), path)


def write_draft(path: str, content: bytes, confined: bool, mode: int | None = None) -> str:
    """The caller must hold a lock: the draft has a fixed name, so that one left by a crash is replaced."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name}.draft")
    before = os.stat(target) if os.path.exists(target) else None
    if mode is None:
        mode = stat.S_IMODE(before.st_mode) if before else _PRIVATE
        if before and not os.access(target, os.W_OK):  # A rename would get round the permission.
            raise PermissionError(13, "it is read-only")
    discard(draft)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), "wb") as file:
            if not confined:
                _match_owner(file.fileno(), before or os.stat(folder), mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        discard(draft)
        raise
    return draft


def commit(draft: str, path: str) -> None:
    try:
        _rename(draft, os.path.realpath(path))  # A symlink stays a symlink.
    except BaseException:
        discard(draft)
        raise
    _sync_folder(os.path.dirname(draft))


def _match_owner(file: str | int, like: os.stat_result, mode: int | None = None) -> None:
    """Copies the owner from `like` and sets `mode`, or sudo or our umask could lock the agent out."""
    if sys.platform == "win32":
        return
    try:
        if mode is not None:
            os.chmod(file, mode)
        os.chown(file, like.st_uid if os.geteuid() == 0 else -1, like.st_gid)
    except OSError:
        pass  # We lack the permission, or the file system has no owners.


def _rename(draft: str, target: str) -> None:
    # Retry on Windows, which refuses the rename while a reader has the target open.
    for _ in range(50 if sys.platform == "win32" else 0):
        try:
            return os.replace(draft, target)
        except PermissionError:
            pause(0.02)
    return os.replace(draft, target)


def discard(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def _sync_folder(folder: str) -> None:
    try:
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
    except OSError:
        pass  # Windows and some network file systems cannot sync a folder. The write itself succeeded.
