"""The kinds of store that we can govern."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from webapp import display
from webapp.domain import Store, uid_parts
from webapp.settings import AddedStore, Settings
from webapp.stores import context_decay, dsh, hermes, mcp_memory, mnemon, mome
from webapp.stores.base import Discovery, Kind
from webapp.stores.markdown import claude_code, openclaw, plain

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        mnemon.KIND,
        dsh.KIND,  # After Mnemon, so that its description of dataDir, which counts both kinds, is used.
        context_decay.KIND,
        mome.KIND,
        hermes.KIND,
        mcp_memory.KIND,
        openclaw.KIND,
        claude_code.KIND,
        plain.KIND,
    )
}


def discover(settings: Settings) -> Discovery:
    """The stores in use: those that need no adding, and those that were added."""
    found = [kind.discover(settings) for kind in KINDS.values()]
    # A new dataDir can take in an added store. Under a second name, it would not have its protections.
    paths = {store.path for each in found for store in each.stores}
    found += [_added(added) for added in settings.added if added.path not in paths]
    return Discovery(
        stores=[store for each in found for store in each.stores],
        errors=[error for each in found for error in each.errors],
        places=list(dict.fromkeys(place for each in found for place in each.places)),
    )


def find() -> list[AddedStore]:
    """The stores on this machine that could be added, each once and by its real path."""
    found: dict[Path, AddedStore] = {}
    for kind in KINDS.values():
        with suppress(OSError):  # Nobody has asked for these stores, so a closed folder is no failure.
            for store in kind.find():
                path = Path(os.path.realpath(store.path))
                found.setdefault(path, replace(store, path=path))
    return list(found.values())


def stores_at(typed: Path) -> Sequence[AddedStore]:
    """The first kind that knows the path has it, so the most general kind comes last in KINDS."""
    # A link in a store that we never write belongs to that store, wherever it leads.
    link = Path(os.path.realpath(typed.parent), typed.name)
    asked = [(kind, link) for kind in KINDS.values() if kind.why_never_written and link.is_symlink()]
    asked += [(kind, Path(os.path.realpath(typed))) for kind in KINDS.values()]
    for kind, path in asked:
        if found := kind.stores_at(path):
            return [replace(store, path=Path(os.path.realpath(store.path))) for store in found]
    return ()


def as_store(added: AddedStore) -> Store:
    label = KINDS[added.kind].label(added.name) if added.kind in KINDS else added.name
    return Store(added.kind, added.name, label, added.path, added.path.parent, added.path.name)


def names_of(store: Store) -> tuple[str, ...]:
    """All that pages and commands show of its name, and that a person may therefore type."""
    short_name = KINDS[store.kind].short_name(store.name)
    return store.key, store.label, store.name, short_name, f"{store.kind}:{short_name}"


def whereabouts(uid: str) -> str:
    """For "the store …". An added store's key is not in its uid, so its path stands for it."""
    kind, name, place = uid_parts(uid)
    return f"at {place / name}" if kind in KINDS and KINDS[kind].is_added else f"{kind}:{name} in {place}"


def is_missing(added: AddedStore) -> bool:
    return not os.path.exists(added.path)  # noqa: PTH110 (Path.exists raises for a closed folder.)


def _added(added: AddedStore) -> Discovery:
    if added.kind not in KINDS:
        problem = f"{added.key} is of a kind that this release cannot read. Upgrade Mnemon GC"
    elif is_missing(added):
        problem = f"{added.key} is no longer at {added.path}. If it has moved, add its new place"
    else:
        return Discovery([as_store(added)])
    command = display.command(["mnemon-gc", "remove", added.key])
    return Discovery(errors=[f"{problem}. To stop reading it, remove it in Settings or run `{command}`."])
