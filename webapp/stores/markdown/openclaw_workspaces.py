"""Where OpenClaw's workspaces are, and how to know one that is elsewhere."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from webapp import files

MEMORY_PLACES = ("MEMORY.md", "memory.md", "USER.md", "memory", "users")
_BESIDE_SOUL = ("IDENTITY.md", "HEARTBEAT.md", "TOOLS.md", "MEMORY.md", "USER.md", "memory")
_DAILY_NOTE = re.compile(r"\d{4}-\d\d-\d\d.*\.md")


def configured() -> dict[Path, str]:
    """Each existing workspace's resolved path, and its agent's name with that of any profile."""
    home = files.from_environment("OPENCLAW_HOME") or Path.home()
    chosen = files.from_environment("OPENCLAW_STATE_DIR")
    found: dict[Path, str] = {}
    for state in filter(None, (chosen, home / ".openclaw", *sorted(home.glob(".openclaw-*")))):
        profile = "" if state == chosen else state.name.partition("-")[2]
        for agent, folder in _workspaces(state, is_main=not profile):
            if os.path.isdir(folder):
                found.setdefault(Path(os.path.realpath(folder)), f"{profile}/{agent}".lstrip("/"))
    return found


def looks_like_one(folder: Path) -> bool:
    def has(*names: str) -> bool:
        return any(os.path.exists(folder / name) for name in names)

    if folder.parent.name.startswith(".openclaw") and folder.name.startswith("workspace"):
        return True
    if has(".openclaw/workspace-state.json", "memory/.dreams") or (has("SOUL.md") and has(*_BESIDE_SOUL)):
        return True
    # Other agents keep daily notes too, but in a hidden folder of their own or with MEMORY.md among them.
    is_anothers = folder.name.startswith(".") or has("memory/MEMORY.md")
    return not is_anothers and any(_DAILY_NOTE.fullmatch(note.name) for note in folder.glob("memory/*.md"))


def linked_to() -> dict[Path, Path]:
    """The files and folders that a configured workspace's memory is linked to, each with that workspace."""
    return {
        Path(os.path.realpath(path)): folder
        for folder in configured()
        for path in (*(folder / place for place in MEMORY_PLACES), *folder.glob("memory/*.md"))
        if os.path.islink(path)  # noqa: PTH114
    }


def holding(*paths: Path) -> Path | None:
    """The workspace that a resolved path is, or is a file of. A project inside one does not count."""
    known, linked = configured(), linked_to()
    if through_link := next(
        (linked[at] for each in paths for at in (each, *each.parents) if at in linked), None
    ):
        return through_link
    for path, folder in ((each, folder) for each in paths for folder in (each, *each.parents)):
        inside = path.relative_to(folder).parts
        is_its_own = not inside or inside[0] in MEMORY_PLACES or (len(inside) == 1 and not path.is_dir())
        if is_its_own and (folder in known or looks_like_one(folder)):
            return folder
    return None


def _workspaces(state: Path, is_main: bool) -> Iterator[tuple[str, Path]]:
    chosen = files.from_environment("OPENCLAW_CONFIG_PATH") if is_main else None
    agents = _table(_config(chosen or state / "openclaw.json"), "agents")
    root = _path(_table(agents, "defaults").get("workspace"))
    moved = files.from_environment("OPENCLAW_WORKSPACE_DIR") if is_main else None
    for agent in (entries := _table(agents, "entries")):
        if folder := _path(_table(entries, agent).get("workspace")) or (root and root / agent):
            yield agent, folder
    yield from (("main", folder) for folder in (root, moved, state / "workspace") if folder)
    yield from ((folder.name.partition("-")[2], folder) for folder in sorted(state.glob("workspace-*")))


def _config(path: Path) -> object:
    """A damaged file hides only the workspaces that it moves, and `add` still knows those by their files."""
    with suppress(OSError, ValueError, RecursionError):
        return _parsed(files.decode(files.read_at_most(path, 2**20)))
    return None


@lru_cache(maxsize=8)  # The parser is slow, and every page asks for each Markdown folder.
def _parsed(text: str) -> object:
    import json5

    return json5.loads(text)


def _table(parent: object, name: str) -> dict[str, Any]:
    table = parent.get(name) if isinstance(parent, dict) else None
    return table if isinstance(table, dict) else {}


def _path(value: object) -> Path | None:
    return files.user_path(value) if isinstance(value, str) and value.strip() else None
