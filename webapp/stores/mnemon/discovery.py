"""Finds the stores in a data dir, without opening or creating any."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from webapp import files
from webapp.display import count
from webapp.domain import Store, storable
from webapp.settings import Settings
from webapp.stores.base import Discovery

KIND_NAME = "mnemon"
DATABASE = "mnemon.db"
_STORE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


@dataclass(frozen=True)
class DataDirs:
    """The folders that the dataDir setting stands for. DSH keeps its runtime memory in them too."""

    root: Path
    by_prefix: dict[str, Path] = field(default_factory=dict)
    """The root and its workspaces, by what their stores' names start with."""
    errors: Sequence[str] = ()


def data_dirs(settings: Settings) -> DataDirs:
    chosen = settings.chosen_data_dir
    root = Path(os.path.realpath(chosen or Path.home() / ".mnemon"))
    found = {}
    try:
        if not root.exists():
            return DataDirs(root, errors=[f"The data dir {root} does not exist."] if chosen else [])
        if not root.is_dir():
            advice = "Name the folder that Mnemon keeps data in."
            return DataDirs(root, errors=[f"The data dir {root} is a file. {advice}"])
        root = found[""] = _data_dir_meant_by(root)
        workspaces = folders(root / "workspaces")
    except OSError as error:
        return DataDirs(root, found, [_unreadable(root, error)])
    short_names = [workspace.name[:8] for workspace in workspaces]
    for workspace, short in zip(workspaces, short_names, strict=True):
        found[f"{short if short_names.count(short) == 1 else workspace.name}/"] = workspace.resolve()
    return DataDirs(root, found)


def discover(settings: Settings) -> Discovery:
    found = data_dirs(settings)
    stores: list[Store] = []
    errors = list(found.errors)
    for prefix, data_dir in found.by_prefix.items():
        try:
            stores += _stores_in(data_dir, prefix)
        except OSError as error:
            errors.append(_unreadable(data_dir, error))
    return Discovery(_once_each(stores), list(dict.fromkeys(errors)), [str(found.root)])


def describe_setting(settings: Settings, other_stores: Sequence[Store] = ()) -> str:
    found = discover(settings)
    stores = count(len(found.stores) + len(other_stores), "store")
    return " ".join(found.errors) or f"{stores} found in {found.places[0]}."


def project_dir(data_dir: Path) -> Path | None:
    """A workspace has its own data dir as `.mnemon`, beside its repository's `.git`."""
    folder = data_dir.parent
    is_project = data_dir.name == ".mnemon" and os.path.lexists(folder / ".git")
    return folder if is_project and folder != Path.home() else None


def paths(data_dir: Path, name: str) -> list[Path]:
    flat = [data_dir / DATABASE] if name in ("default", "default.flat") else []
    return [data_dir / "data" / name / DATABASE, *flat]


def _once_each(stores: list[Store]) -> list[Store]:
    """Drops symlinked duplicates. Under a second name, a store would not have its protections."""
    chosen: dict[str, Store] = {}
    for store in stores:
        real = os.path.realpath(store.path)
        if real not in chosen or real == str(store.path):
            chosen[real] = store
    return list(chosen.values())


def _unreadable(folder: Path, error: OSError) -> str:
    return f"The data dir {folder} cannot be read: {error.strerror}."


def _data_dir_meant_by(folder: Path) -> Path:
    """People also name the project that holds a `.mnemon`, or a folder inside the data dir."""
    if (folder / ".mnemon").is_dir() and not _has_stores(folder):
        return (folder / ".mnemon").resolve()
    if folder.name == "data" and _has_stores(folder.parent) and not _has_stores(folder):
        return folder.parent
    return folder


def _has_stores(folder: Path) -> bool:
    return (folder / DATABASE).exists() or any(folder.glob(f"data/*/{DATABASE}"))


def folders(parent: Path) -> list[Path]:
    return sorted(child for child in parent.iterdir() if child.is_dir()) if parent.is_dir() else []


def _stores_in(data_dir: Path, prefix: str) -> Iterator[Store]:
    found = {f.name: f / DATABASE for f in folders(data_dir / "data") if _STORE_NAME.fullmatch(f.name)}
    if (flat := data_dir / DATABASE).exists():
        if data_dir.parent.name == "data" and not found:
            # The user named one store's own folder. Give it the same uid as when its data dir is named.
            found, data_dir = {data_dir.name: flat}, data_dir.parent.parent
        else:
            # Mnemon does not move a flat store if `default` exists. Its own names never have a dot.
            stranded = "default" in found and found["default"].exists()
            found["default.flat" if stranded else "default"] = flat
    labels = _display_names(data_dir)
    for name in sorted(found, key=lambda name: (name != "default", name)):
        yield Store(KIND_NAME, prefix + name, labels.get(name) or prefix + name, found[name], data_dir, name)


def _display_names(data_dir: Path) -> dict[str, str]:
    """DSH's names for its Memory Spaces. They are only labels, so a damaged file hides no store."""
    try:
        listed = json.loads(files.decode((data_dir / "data" / ".dsh-memory-bodies.json").read_bytes()))
        return {
            str(body.get("id")).strip(): storable(body["name"].strip())
            for body in listed["bodies"]
            if isinstance(body, dict)
            and isinstance(body.get("name"), str)
            and body.get("providerId") in (None, "", "mnemon-native")
        }
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {}
