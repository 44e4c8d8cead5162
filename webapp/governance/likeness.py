"""How many of the memories that our records know under one uid are in a store."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from webapp import files
from webapp.domain import Store, digest, dismissal_key, uid_parts
from webapp.errors import StateError, StoreError
from webapp.governance.workspace import Workspace
from webapp.state.baselines import checksum
from webapp.stores import KINDS
from webapp.stores.base import Snapshot

CLEAR_SHARE = 0.5
"""A store with more than this share of a lost store's memories is taken for it."""
_NEARLY_ALL = 0.9


class Likeness:
    """For one round of comparisons. Each side is read once, since every uid may meet a hundred stores."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._version = files.fingerprint(workspace.journal.file.path, workspace.reports.file.path)
        self._recorded = cache(workspace.relocation.known_memories)
        self._last_key = cache(self._read_last_key)
        self._snapshot, self._inspected = cache(self._read_store), cache(self._read_baseline)

    def candidates(
        self, uid: str, stores: Iterable[Store], separate: set[tuple[str, str]]
    ) -> dict[Store, float]:
        """Stores with some of the memories of `uid`, and their share. One of the same name beats the rest."""
        kind, name, _ = uid_parts(uid)
        alike = [store for store in stores if store.kind == kind and (uid, store.uid) not in separate]
        shares = {store: share for store in alike if (share := self.share(uid, store))}
        shares = {
            s: share for s, share in shares.items() if share > CLEAR_SHARE or not self._is_chance(uid, s)
        }
        return {store: share for store, share in shares.items() if store.local_name == name} or shares

    def share(self, uid: str, store: Store, by_journal: bool = False) -> float | None:
        """The fraction of the known memories of `uid` that the store has. None if that cannot be told."""
        snapshot = self._snapshot(store)
        if snapshot is None:
            return None
        return self._workspace.memo.get(
            ("share", uid, store.uid, by_journal),
            self._version and (self._version, snapshot),
            lambda: self._measure(uid, snapshot, {} if by_journal else self._inspected(uid)),
        )

    def is_clear(self, uid: str, store: Store) -> bool:
        """Whether the store can be taken for that of `uid` without asking."""
        share, snapshot = self.share(uid, store) or 0, self._snapshot(store)
        if not (snapshot and KINDS[store.kind].is_added) or store.key == self._last_key(uid):
            return share > CLEAR_SHARE
        # Projects share rules and templates, so under another name the two must be nearly the same.
        known = self._inspected(uid).keys() & snapshot.memories.keys()
        return share >= _NEARLY_ALL and len(known) > CLEAR_SHARE * len(snapshot.memories)

    def _is_chance(self, uid: str, store: Store) -> bool:
        """People copy notes between projects. An added store with a few of them must have the name too."""
        return KINDS[store.kind].is_added and store.key != self._last_key(uid)

    def _read_last_key(self, uid: str) -> str:
        return next((event.store_key for event in self._workspace.log.latest(1, stores=[uid])), "")

    def _measure(self, uid: str, snapshot: Snapshot, inspected: Mapping[str, int]) -> float | None:
        recorded, live = self._recorded(uid), snapshot.memories
        fits = {i: i in live and checksum(live[i].text) == known for i, known in inspected.items()}
        fits |= {i: i in live and digest(live[i].text) == known for i, known in recorded.text_digests.items()}
        fits |= {i: i in live for i in recorded.ids}
        for old, new, texts in recorded.dismissed:
            if old in live and new in live and dismissal_key(live[old].text, live[new].text) == texts:
                fits |= {old: True, new: True}
            else:
                fits.setdefault(old, False)
        expected = [is_held for memory_id, is_held in fits.items() if memory_id not in recorded.purged]
        return sum(expected) / len(expected) if expected else None

    def _read_store(self, store: Store) -> Snapshot | None:
        with suppress(StoreError):
            return self._workspace.read_store_only(store)
        return None

    def _read_baseline(self, uid: str) -> Mapping[str, int]:
        with suppress(StateError):  # A damaged reports.db must not stop a restore.
            return self._workspace.baselines.get(uid).live
        return {}
