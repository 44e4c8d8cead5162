"""What the installers share: their result, the environment that they pass on, and writing their files."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from webapp import files
from webapp.decay import disk
from webapp.errors import Problem

_OWN_HOMES = ("MNEMON_GC_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_STORE_HOMES = ("MNEMON_DATA_DIR", "LIBREFANG_HOME", "HERMES_HOME")


@dataclass(frozen=True)
class Installed:
    path: Path
    enable: str
    """What the person must add or run to turn it on."""
    warnings: Sequence[str] = ()


def location_variables() -> dict[str, str]:
    """A service starts without the shell's variables, and would otherwise use other stores and settings."""
    return {name: str(path) for name in _OWN_HOMES + _STORE_HOMES if (path := files.from_environment(name))}


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Writes each relative path, in order, so a manifest should come last. Other files are left alone.

    All are written to temporary files first, so that a full disk leaves the installed version whole.
    """
    drafts: dict[Path, str] = {}
    try:
        for name, content in contents.items():
            target = folder / name
            if target.is_dir():
                raise Problem(f"Cannot install in {folder}: {target} is a folder. Move it away first.")
            if not target.is_file() or target.read_bytes() != content:
                target.parent.mkdir(parents=True, exist_ok=True)
                mode = 0o755 if content.startswith(b"#!") else 0o644  # LibreFang wants scripts executable.
                drafts[target] = disk.write_draft(str(target), content, confined=False, mode=mode)
        for target, draft in drafts.items():
            disk.commit(draft, str(target))
            if target.suffix == ".py":
                # Python would reuse the bytecode if the new source has the same size and the same second.
                shutil.rmtree(target.parent / "__pycache__", ignore_errors=True)
    except OSError as error:
        raise Problem(f"Cannot install in {folder}: {error.strerror or error}.") from error
    finally:
        for draft in drafts.values():
            disk.discard(draft)
