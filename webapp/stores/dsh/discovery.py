"""Finds DSH's runtime memory in the data dir, its workspaces and its extra sources."""

import os
from pathlib import Path
from urllib.parse import unquote

from webapp.domain import Store
from webapp.errors import Refused
from webapp.settings import AddedStore, Settings
from webapp.stores.base import Discovery
from webapp.stores.dsh.runtime import DERIVED, FOLDER, SOURCE
from webapp.stores.mnemon import discovery as mnemon

KIND_NAME = "dsh"
_LABELS = {"memory": "DSH notes", "user": "DSH user profile"}


def source_in(data_dir: Path) -> Path:
    return data_dir / FOLDER / SOURCE


def discover(settings: Settings) -> Discovery:
    """Mnemon names the place, and reports a data dir or a workspace that cannot be read."""
    found, errors = mnemon.data_dirs(settings), []
    candidates = {
        prefix: place for prefix, place in found.by_prefix.items() if os.path.lexists(place / FOLDER)
    }
    if found.root.name == FOLDER and os.path.lexists(found.root / SOURCE):
        candidates[""] = found.root.parent
    if os.path.lexists(sources := found.root / "sources"):
        try:
            candidates |= {f"sources/{each.name}/": each.resolve() for each in mnemon.folders(sources)}
        except OSError as error:
            errors.append(f"{sources} cannot be read: {error.strerror}.")
    # Under a second name, a symlinked store would not have its protections.
    stores: dict[str, list[Store]] = {}
    for prefix, data_dir in candidates.items():
        try:
            if (source := source_in(data_dir)).exists():
                stores.setdefault(os.path.realpath(source), [_store(prefix, data_dir, t) for t in _LABELS])
        except OSError as error:
            errors.append(f"{data_dir / FOLDER} cannot be read: {error.strerror}.")
    return Discovery([store for targets in stores.values() for store in targets], errors)


def describe_setting(settings: Settings) -> str:
    return mnemon.describe_setting(settings, discover(settings).stores)


def stores_at(path: Path) -> list[AddedStore]:
    """DSH writes its Markdown files anew from the JSON, so an edit of them would vanish."""
    folder = path.parent if path.name in (SOURCE, *DERIVED.values()) else path
    has_derived = all(os.path.lexists(folder / name) for name in DERIVED.values())
    if os.path.lexists(folder / SOURCE) and (folder.name == FOLDER or has_derived):
        data_dir = folder.parent if folder.name == FOLDER else f"the folder that has it as {FOLDER}/"
        raise Refused(
            "It is DSH's runtime memory, which is not added, but read with its data dir. "
            f"Set dataDir to {data_dir}."
        )
    return []


def _store(prefix: str, data_dir: Path, target: str) -> Store:
    owner = unquote(prefix.removeprefix("sources/").rstrip("/"))
    label = f"{_LABELS[target]} ({owner})" if owner else _LABELS[target]
    return Store(KIND_NAME, prefix + target, label, source_in(data_dir), data_dir, target)
