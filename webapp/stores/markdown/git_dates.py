"""When each line of a file was committed."""

import os
import re
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

_SECONDS = 10
_BLAMED = re.compile(r"^author-time (\d{1,11})$.*?^\t(.*?)$", re.MULTILINE | re.DOTALL)


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


@lru_cache(maxsize=4096)  # One changed file would otherwise start git again for all the others.
def committed_lines(path: Path, version: int) -> Mapping[str, list[datetime]]:
    """The dates of each line's occurrences, by its stripped text. Empty if git does not know the file."""
    # Blaming HEAD, and not the working tree, runs none of the filters that a repository can set.
    command = ["git", "-c", "core.fsmonitor=false", "blame", "--line-porcelain", "--no-textconv", "-w", "-M"]
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        blamed = subprocess.run(
            [*command, "HEAD", "--", path.name],
            cwd=path.parent,
            env=own | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return {}
    dates: dict[str, list[datetime]] = {}
    for seconds, line in _BLAMED.findall(blamed.stdout.decode("utf-8-sig", "replace")):
        dates.setdefault(line.strip("\ufeff \t\r"), []).append(datetime.fromtimestamp(int(seconds), UTC))
    return dates
