"""Finds memories that are stale with no successor, by rules and without a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from webapp.detect.flags import dead_path, expired, junk, secret, status
from webapp.detect.flags.entry import Entry
from webapp.detect.flags.local_files import LocalFiles
from webapp.domain import Flag, Memory


@dataclass(frozen=True)
class Flagging:
    flags: list[Flag] = field(default_factory=list)
    """Also those that are not due yet."""
    paths: dict[str, bool] = field(default_factory=dict)
    """Each local path that was looked up, and whether it exists."""
    cleared: list[Memory] = field(default_factory=list)
    """The memories that have no flag and name no path, and so will have none while they stay the same."""


def find(memories: Sequence[Memory], project_dir: Path | None) -> Flagging:
    """Relative paths are looked up in `project_dir`, if the store belongs to one project."""
    files = LocalFiles(project_dir)
    found = Flagging(paths=files.looked_up)
    for entry in map(Entry, memories):
        found.flags.extend(own := [flag for flag in _flags(entry, files) if flag])
        if not (own or entry.named_paths):
            found.cleared.append(entry.memory)
    return found


def _flags(entry: Entry, files: LocalFiles) -> list[Flag | None]:
    # The to-dos of a template and the paths of a stack trace are no reasons of their own.
    if whole := junk.flag(entry):
        return [secret.flag(entry), whole]
    return [secret.flag(entry), expired.flag(entry), status.flag(entry), dead_path.flag(entry, files)]
