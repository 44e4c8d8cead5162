"""Where Claude Code keeps memory, and which project a folder belongs to."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from webapp import files
from webapp.stores.markdown import claude_index, front_matter, listing

_SUBAGENTS = ("agent-memory", "agent-memory-local")
_LONGEST_NAME, _FILES_TRIED = 200, 20


def on_this_machine() -> Iterator[Path]:
    config = files.from_environment("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    yield from within(config)
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        settings = json.loads(files.decode(files.read_at_most(config / "settings.json", 2**20)))
        yield from filter(_has_markdown, [files.user_path(settings["autoMemoryDirectory"])])


def within(folder: Path) -> list[Path]:
    """The memory folders of a config folder, of a project's `.claude`, or of a folder just inside those."""
    patterns = [
        "projects/*/memory",
        *(f"{name}/*" for name in _SUBAGENTS),
        "*/memory" * (folder.name == "projects"),
    ]
    patterns += ["*" * (folder.name in _SUBAGENTS), "memory" * _is_in_its_place(folder / "memory")]
    found = (path for pattern in filter(None, patterns) for path in sorted(folder.glob(pattern)))
    return list(filter(_has_markdown, found))


def is_memory_folder(folder: Path) -> bool:
    return folder.is_dir() and (_is_in_its_place(folder) or _has_topic_files(folder))


def is_for_a_subagent(folder: Path) -> bool:
    return folder.parent.name in _SUBAGENTS


def name_of(folder: Path) -> str:
    """The project's own name, and the subagent's if it has one."""
    project = project_of(folder)
    if is_for_a_subagent(folder):
        return f"{project.name}/{folder.name}" if project else folder.name
    if project:
        return project.name or "root"
    name = (folder.parent if folder.name == "memory" else folder).name
    return name.removeprefix(_encoded(str(Path.home()))).strip("-") or name


def project_of(folder: Path) -> Path | None:
    if folder.name == "memory" and folder.parent.parent.name == "projects":
        encoded = folder.parent.name
        root = f"{encoded[0]}:\\" if os.name == "nt" else "/"
        return _decoded(Path(root), encoded)
    claude = folder.parent.parent if is_for_a_subagent(folder) else folder.parent
    return claude.parent if claude.name == ".claude" and claude.parent != Path.home() else None


def _is_in_its_place(folder: Path) -> bool:
    """Anyone may have a `projects/app/memory`, so that counts only with a name as Claude Code makes them."""
    project = folder.parent
    is_encoded = re.match(r"-|[A-Za-z]--", project.name) or project.parent.parent.name == ".claude"
    is_auto = project.name == ".claude" or (project.parent.name == "projects" and bool(is_encoded))
    return is_for_a_subagent(folder) or (folder.name == "memory" and is_auto)


def _has_topic_files(folder: Path) -> bool:
    if not (folder / claude_index.NAME).exists():
        return False
    for path in sorted(folder.glob("*.md"))[:_FILES_TRIED]:
        with suppress(OSError, UnicodeDecodeError):
            source = files.decode(files.read_at_most(path, listing.LARGEST_FILE))
            lines = claude_index.index_of(source).lines if path.name == claude_index.NAME else ()
            is_topic = all(front_matter.span_of(source, key) for key in ("name", "description"))
            if is_topic or any("/" not in line.target and (folder / line.target).is_file() for line in lines):
                return True
    return False


def _has_markdown(folder: Path) -> bool:
    return any(folder.glob("*.md"))


def _encoded(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _decoded(folder: Path, encoded: str) -> Path | None:
    """The encoding loses characters, so we follow the folders whose names would give it."""
    here = _encoded(str(folder))
    if here == encoded or (len(encoded) > _LONGEST_NAME and here[:_LONGEST_NAME] == encoded[:_LONGEST_NAME]):
        return folder if os.path.isdir(folder) else None
    with suppress(OSError):
        here += "-" * bool(folder.name)  # A root ends in its separator already.
        for name in sorted(os.listdir(folder)):  # noqa: PTH208 (A Path for each name is slow.)
            start = f"{here}{_encoded(name)}-"[:_LONGEST_NAME]
            if f"{encoded}-".startswith(start) and (found := _decoded(folder / name, encoded)):
                return found
    return None
