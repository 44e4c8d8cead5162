"""What an installer did, and the one way in which it writes a plugin's folder."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from uuid import uuid4

from webapp.errors import Problem


@dataclass(frozen=True)
class Installed:
    path: Path
    enable: str
    """What the person must add or run to turn it on."""
    warnings: Sequence[str] = ()


def write_plugin(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Writes each relative path, in order, so a manifest should come last. Other files are left alone.

    Every file is drafted before any is replaced: a full disk leaves the installed version whole.
    """
    targets = {_inside(folder, name): content for name, content in contents.items()}
    drafts: dict[Path, Path] = {}
    try:
        for target, content in targets.items():
            if target.is_dir():
                raise Problem(f"Cannot install in {folder}: {target} is a folder. Move it away first.")
            if not target.is_file() or target.read_bytes() != content:
                drafts[target] = target.with_name(f".{target.name}.{uuid4().hex}")
                _write(drafts[target], content)
        for target, draft in drafts.items():
            draft.replace(target)
            if target.suffix == ".py":
                # Python would trust bytecode whose source has the same size and second.
                shutil.rmtree(target.parent / "__pycache__", ignore_errors=True)
    except OSError as error:
        raise Problem(f"Cannot install in {folder}: {error.strerror or error}.") from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


def _inside(folder: Path, name: str) -> Path:
    parts = PurePosixPath(name).parts
    if not parts or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise ValueError(f"{name!r} is not a path inside the plugin's folder")
    return folder.joinpath(*parts)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = 0o777 if content.startswith(b"#!") else 0o666  # LibreFang warns of a script with no run bit.
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
