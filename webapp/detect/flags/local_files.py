"""Looks up whether paths exist, without opening a file or touching a network file system."""

import os
import re
import stat
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from webapp.detect.flags import mounts

_MOST_LINKS, _PACKAGE_DEPTH, _MOST_FOLDERS = 40, 4, 2000
_WINDOWS_PREFIX = re.compile(r"^\\\\\?\\(?=[A-Za-z]:)")
UNTRACKED = frozenset(
    "node_modules vendor venv .venv .git dist build target out obj coverage __pycache__ "
    "tmp temp .tmp cache .cache logs".split()
)
"""Folders whose files come and go."""


class Unknown(Exception):
    """We cannot know whether the path exists."""


class LocalFiles:
    def __init__(self, project_dir: Path | None) -> None:
        self.project_dir = project_dir.absolute() if project_dir else None
        self.looked_up: dict[str, bool] = {}

    def missing_parts(self, path: Path) -> int:
        """How many names at the end of an absolute path are not there: 0 if it exists. May raise Unknown."""
        try:
            missing = self._walk(path)
        except (OSError, ValueError) as error:
            raise Unknown from error
        self.looked_up[str(path)] = not missing
        return missing

    def folders_with(self, name: str) -> list[Path]:
        """The project's subfolders that hold a folder of this name, as its packages may."""
        return self._parents.get(name, [])

    def _walk(self, path: Path) -> int:
        """Follows links one name at a time, since the system would follow them onto a network."""
        here, names, links = self._local(Path(path.anchor)), list(path.parts[:0:-1]), 0
        own_names = len(names)
        while names:
            is_from_link = len(names) > own_names
            name = names.pop()
            own_names = min(own_names, len(names))
            step = here.parent if name == ".." else self._local(here / name)
            self.looked_up[str(step)] = False
            try:
                found = step.lstat()
            except FileNotFoundError:
                if is_from_link:  # It may lead to a disk that is unplugged.
                    raise
                return len(names) + 1
            self.looked_up[str(step)] = True
            is_junction = getattr(found, "st_reparse_tag", 0) != 0
            if names and (stat.S_ISLNK(found.st_mode) or is_junction):
                if (links := links + 1) > _MOST_LINKS:
                    raise Unknown
                target = here / _WINDOWS_PREFIX.sub("", str(step.readlink()))
                step = self._local(Path(target.anchor))
                names += target.parts[:0:-1]
            here = step
        return 0

    def _local(self, path: Path) -> Path:
        if self._remote is None or path in self._remote or path.anchor.startswith(("//", "\\\\")):
            raise Unknown
        return path

    @cached_property
    def _remote(self) -> set[Path] | None:
        return mounts.remote_mounts()

    @cached_property
    def _parents(self) -> dict[str, list[Path]]:
        """Read only once the project is known to be local."""
        parents = defaultdict(list)
        level = [self.project_dir.resolve()] if self.project_dir else []
        for _ in range(_PACKAGE_DEPTH):
            level = [child for folder in level[:_MOST_FOLDERS] for child in self._subfolders(folder)]
            for folder in level:
                parents[folder.name].append(folder.parent)
        return parents

    def _subfolders(self, folder: Path) -> list[Path]:
        with suppress(OSError), os.scandir(folder) as children:
            named = (each for each in children if each.name not in UNTRACKED)
            local = (each for each in named if Path(each) not in (self._remote or ()))
            return sorted(Path(each) for each in local if each.is_dir(follow_symlinks=False))
        return []
