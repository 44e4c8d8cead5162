"""Where our files live, and how they are read and written."""

import errno
import os
import stat
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs
import webencodings
from filelock import FileLock, Timeout

from webapp.decay import disk
from webapp.errors import Problem

_APP = "mnemon-gc"
_CLOCK_TICK_SECONDS = 0.05
_COARSE_TICK_SECONDS = 2.5  # FAT, and some network drives.
_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """`templates`, `static` or `config`: inside the package in a wheel, beside it in a checkout."""
    packed = _PACKAGE / "bundled"
    return (packed if packed.is_dir() else _PACKAGE.parent) / folder


def user_path(typed: str) -> Path:
    # Unlike Path.expanduser, this leaves an unknown ~user alone instead of raising.
    return Path(os.path.expanduser(os.path.expandvars(typed))).absolute()  # noqa: PTH111


def from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return user_path(value) if value else None


def settings_path() -> Path:
    folder = from_environment("MNEMON_GC_HOME") or platformdirs.user_config_path(_APP, appauthor=False)
    return folder / "settings.toml"


def state_dir() -> Path:
    return from_environment("MNEMON_GC_HOME") or platformdirs.user_data_path(_APP, appauthor=False)


def model_cache() -> Path:
    """Not under MNEMON_GC_HOME, so that a new home downloads nothing."""
    return platformdirs.user_cache_path(_APP, appauthor=False) / "models"


def make_private_dir(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def read_at_most(path: Path, limit: int) -> bytes:
    """Raises OSError for a larger file, and for a pipe or device, which could block for ever."""
    about = path.stat()
    if not stat.S_ISREG(about.st_mode):
        raise OSError(errno.EINVAL, "it is not a file")
    if about.st_size > limit:
        raise OSError(errno.EFBIG, f"it is larger than {limit >> 20:,} MB")
    return path.read_bytes()


def decode(raw: bytes) -> str:
    """UTF-8, or what a byte order mark declares. Anything else raises: a wrong guess would be saved."""
    return webencodings.decode(raw, "utf-8", errors="strict")[0].replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(raw: bytes) -> str:
    """Decoding with this keeps the byte order mark and the line ends, so encoding gives the same bytes."""
    return webencodings.decode(raw[:3], "utf-8")[1].name


def read_as_written(path: Path, limit: int) -> str:
    """The text that `edit_text` would edit."""
    return webencodings.decode(read_at_most(path, limit), "utf-8", errors="strict")[0]


def edit_text(path: Path, limit: int, edit: Callable[[str], str]) -> None:
    """Replaces a file's text, and keeps its encoding, byte order mark, line ends and permissions."""
    raw = read_at_most(path, limit)
    text, encoding = webencodings.decode(raw, "utf-8", errors="strict")
    order_mark = raw[: len(raw) - len(webencodings.encode(text, encoding))]
    write_atomically(path, order_mark + webencodings.encode(edit(text), encoding), keep_access=True)


def fingerprint(*paths: Path) -> Hashable | None:
    """Changes whenever one of the files does, without opening them. None when that cannot be told."""
    try:
        # Reading a SQLite file leaves an empty WAL behind, which is no change.
        written = [found for path in paths if path.exists() and (found := path.stat()).st_size]
    except OSError:
        return None
    for found in written:
        tick = _CLOCK_TICK_SECONDS if found.st_mtime_ns % 10**9 else _COARSE_TICK_SECONDS
        # A second write within one tick of the file system's clock would not change the times.
        if abs(time.time() - found.st_mtime) < tick:
            return None
    return tuple((found.st_ino, found.st_size, found.st_mtime_ns) for found in written) or None


@cache
def own_code_fingerprint() -> Hashable | None:
    """Changes with any upgrade, so that no result of an earlier version is taken for ours."""
    return fingerprint(*sorted(path for name in ("*.py", "trained/*") for path in _PACKAGE.rglob(name)))


def write_atomically(path: Path, contents: str | bytes, keep_access: bool = False) -> None:
    """Only the owner can read the new file. With `keep_access`, its permissions stay as they are."""
    make_private_dir(path.resolve().parent)
    raw = contents if isinstance(contents, bytes) else contents.replace("\n", os.linesep).encode()
    disk.replace(str(path), raw, confined=False, mode=None if keep_access else 0o600)


@contextmanager
def locked(lock_file: Path, seconds: float, subject: object, error: type[Problem]) -> Iterator[None]:
    """Holds a lock for a write to `subject`. A timeout, or an OSError in the block, is raised as `error`."""
    try:
        make_private_dir(lock_file.parent)
        if not lock_file.exists():
            os.close(disk.open_private(str(lock_file), os.O_RDWR, confined=False))
        # The lock file stays, or another program could lock one that we have just unlinked.
        with FileLock(lock_file, preserve_lock_file=True).acquire(seconds, poll_interval=0.01):
            yield
    except Timeout as cause:
        raise error(f"{subject} is locked by another process. Try again in a moment.") from cause
    except OSError as cause:
        raise error(f"{subject} cannot be written: {cause.strerror or cause}.") from cause
