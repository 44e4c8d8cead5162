"""Where our files live, and how they are read and written."""

import codecs
import os
import tempfile
from pathlib import Path

import platformdirs

_APP = "mnemon-gc"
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


def decode(raw: bytes) -> str:
    """Text as editors and shells save it: UTF-8, or UTF-16 with a byte order mark."""
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return raw.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the new one, which only its owner can read."""
    target = path.resolve()  # A symlink from a dotfiles folder stays a symlink.
    make_private_dir(target.parent)
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as draft:
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
