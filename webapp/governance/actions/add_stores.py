"""Adding stores to those that are read, and removing them. Neither changes a store."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from webapp import stores
from webapp.domain import Store, storable
from webapp.errors import Refused, StoreError
from webapp.governance import moves
from webapp.governance.actions.outcome import Outcome
from webapp.governance.likeness import Likeness
from webapp.governance.queries import store_list
from webapp.governance.workspace import Workspace
from webapp.settings import AddedStore
from webapp.stores.base import Snapshot

WHAT_STAYS = "No file was changed. Trash, marks and protections apply again if you add a store again."
_WAIT_SECONDS = 60


def add(workspace: Workspace, paths: Sequence[Path]) -> Outcome:
    """`done` has the keys of the new stores. A store that is read already is only noted."""
    outcome = Outcome()
    with workspace.lock("addition", _WAIT_SECONDS):
        addition = _Addition(workspace)
        for path in dict.fromkeys(paths):
            with outcome.attempt(storable(str(path))):
                for store in addition.stores_at(path):
                    with outcome.attempt(storable(str(store.path))):
                        outcome.notes += addition.take(store)
        if not addition.taken:
            return outcome
        workspace.settings_file.add_stores(addition.taken)
    _log(workspace, "add", addition.taken)
    moves.follow(workspace)
    outcome.done = [store.key for store in addition.taken]
    outcome.notes += store_list.where_text_goes(workspace.settings())
    return outcome


def remove(workspace: Workspace, keys: Sequence[str]) -> Outcome:
    """Our records know a store by its place, so they apply again when it is added again."""
    outcome, settings = Outcome(), workspace.settings()
    added = {store.key: store for store in settings.added}
    for key in dict.fromkeys(keys):
        if key in added:
            outcome.done.append(key)
        else:
            outcome.refuse([key], _why_not_removed(key, stores.discover(settings).stores))
    if outcome.done:
        workspace.settings_file.remove_stores(outcome.done)
        _log(workspace, "remove", [added[key] for key in outcome.done])
    return outcome


def _why_not_removed(key: str, in_use: Sequence[Store]) -> str:
    for store in (store for store in in_use if store.key == key):
        return (
            f"It was not added, so it cannot be removed: it is read because it is in {store.data_dir}, "
            f"where {stores.KINDS[store.kind].program} keeps its memory."
        )
    return "No added store has this key. `mnemon-gc stores` lists the keys."


def _log(workspace: Workspace, action: str, changed: Sequence[AddedStore]) -> None:
    workspace.log.add(
        *(workspace.event(action, stores.as_store(store), "", note=str(store.path)) for store in changed)
    )


class _Addition:
    """Checks each store against those in use, and against those taken before it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, settings = workspace, workspace.settings()
        self._found = {store.path: store for store in store_list.found(workspace)}
        self._in_use = {_real(store.path): store for store in stores.discover(settings).stores}
        self._missing = [store for store in settings.added if stores.is_missing(store)]
        self._keys = {store.key for store in self._in_use.values()} | {store.key for store in settings.added}
        self._likeness = Likeness(workspace)
        self._files: dict[Store, set[Path]] = {}
        self.taken: list[AddedStore] = []

    def stores_at(self, typed: Path) -> Sequence[AddedStore]:
        path = _real(typed)
        # A store that was found through a link is known by that link's project, which its real path hides.
        if known := self._in_use.get(path) or self._found.get(path):
            return [AddedStore(known.kind, known.name, path)]
        try:
            path.stat()
            there = stores.stores_at(typed)
        except FileNotFoundError:
            raise Refused("There is no such file or folder.") from None
        except OSError as error:
            raise Refused(f"It cannot be read: {error.strerror}.") from error
        if not there:
            raise Refused(
                "It holds no memory of a kind that can be added. Give the file or folder in which an agent "
                "keeps its memories. A Mnemon data dir is not added, but set as dataDir."
            )
        return there

    def take(self, added: AddedStore) -> list[str]:
        """Returns what the person should be told."""
        if known := self._in_use.get(added.path):
            return [f"{added.path} is already read, as {known.key}."]
        if not all(char.isprintable() or char in "\xa0\u202f\u3000" for char in str(added.path)):
            raise Refused("Its path holds a character that the settings file cannot keep. Rename it.")
        proposed, added = store_list.named(added), store_list.named(added, self._keys)
        snapshot = self._workspace.read_store_only(stores.as_store(added))
        files = _files_of(added.path, snapshot)
        self._refuse_overlap(added, files)
        notes = [snapshot.warning] if snapshot.warning else []
        if former := self._former_place(proposed):
            self._missing.remove(former)
            added = replace(added, name=former.name)
            notes.append(f"{added.key} is now read from {added.path}, in place of {former.path}.")
        store = self._in_use[added.path] = stores.as_store(added)
        self._files[store] = files
        self._keys.add(added.key)
        self.taken.append(added)
        return notes

    def _refuse_overlap(self, added: AddedStore, files: set[Path]) -> None:
        """In two stores, a memory that is protected in one could be purged from the other."""
        for path, other in self._in_use.items():
            theirs = self._files_in_use(path, other)
            is_inside = added.path.is_relative_to(path)
            is_nested = other.kind == added.kind and (is_inside or path.is_relative_to(added.path))
            # Only two folders that both have memories can show that the outer one skips the inner one.
            is_unclear = is_nested and not (files and theirs and path.is_dir() and added.path.is_dir())
            if files & theirs or is_unclear:
                if is_inside:
                    raise Refused(f"It is part of {other.key}, which is already read from {path}.")
                raise Refused(
                    f"{min(files & theirs, default=path)} is already read, as {other.key}, and one file "
                    "cannot be in two stores. Remove that store first, or add the other files one by one."
                )

    def _files_in_use(self, path: Path, store: Store) -> set[Path]:
        if store not in self._files:
            try:
                snapshot = self._workspace.read_store_only(store) if path.is_dir() else Snapshot()
            except StoreError:
                snapshot = Snapshot()
            self._files[store] = _files_of(path, snapshot)
        return self._files[store]

    def _former_place(self, added: AddedStore) -> AddedStore | None:
        """The missing store that this one is, by its memories. Where they say little, the name decides."""
        store = stores.as_store(added)
        for missing in sorted(self._missing, key=lambda each: each.key != added.key):
            if missing.kind == added.kind:
                uid = stores.as_store(missing).uid
                is_namesake = missing.key == added.key and self._likeness.share(uid, store) != 0
                if is_namesake or self._likeness.is_clear(uid, store):
                    return missing
        return None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _files_of(path: Path, snapshot: Snapshot) -> set[Path]:
    if not path.is_dir():
        return {path}
    return {_real(path / name) for name in {memory.file for memory in snapshot.memories.values()}}
