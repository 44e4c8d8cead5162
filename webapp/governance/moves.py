"""Stores that have moved. Our records know a store by its place, so it is recognised by what it holds.

Where that is clear the records follow. Where it is not, the person is asked, and nothing is purged from the
store or restored to it until they answer.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from webapp import display, files, stores
from webapp.domain import Store, digest, dismissal_key, uid_parts
from webapp.errors import Refused, SettingsError, StateError, StoreError
from webapp.governance.workspace import Workspace
from webapp.state.baselines import Baselines, checksum
from webapp.state.log import Event
from webapp.state.relocation import Relocation
from webapp.stores.base import Snapshot


@dataclass(frozen=True)
class Move:
    """A store in use that may be the one which our records know as `origin`."""

    origin: str
    store: Store

    @property
    def origin_dir(self) -> Path:
        return uid_parts(self.origin)[2]

    @property
    def origin_name(self) -> str:
        kind, name, place = uid_parts(self.origin)
        return f"{kind}:{name} in {place}"

    @property
    def question(self) -> str:
        return (
            f"{self.store.key} in {self.store.data_dir} holds memories that we know from "
            f"{self.origin_name}. Has that store moved here, or are they two stores?"
        )

    def command(self, answer: str) -> str:
        words = [
            "mnemon-gc",
            "moves",
            f"--{answer}",
            "--store",
            self.store.key,
            "--from",
            str(self.origin_dir),
        ]
        return display.command(
            words + ["--data-dir", str(self.store.data_dir)] * (self.store.kind == "mnemon")
        )


def follow(workspace: Workspace) -> None:
    """Moves the records of each store that has left its place and is clearly another of the stores in use."""
    with suppress(SettingsError):  # Whatever needs the settings next reports their damage.
        records, in_use = _records(workspace), _in_use(workspace)
        decided, separate = records.decided(), records.separate()
        for uid in sorted((decided | records.inspected()) - {store.uid for store in in_use}):
            linked = [store for store in in_use if _is_same_file(uid, store)]
            shares = {} if linked or is_there(uid) else _likely(workspace, uid, in_use, separate)
            clear = [store for store, share in shares.items() if share > 0.5 and store.uid not in decided]
            if linked or len(shares) == len(clear) == 1:
                _move(workspace, Move(uid, (linked or clear)[0]))


def questions(workspace: Workspace) -> list[Move]:
    """After `follow`: the stores in use that hold memories which another store's decisions are about."""
    records, in_use = _records(workspace), _in_use(workspace)
    by_uid, separate, found = {store.uid: store for store in in_use}, records.separate(), []
    for uid in sorted(records.decided()):
        others = [store for store in in_use if store.uid != uid and store.kind == uid_parts(uid)[0]]
        # Its tool makes a new, empty store in the place of one that was moved.
        if others and not (uid in by_uid and _share(workspace, uid, by_uid[uid], by_journal=True) != 0):
            found += [Move(uid, store) for store in _likely(workspace, uid, others, separate)]
    return found


def require_answered(asked: Iterable[Move], uid: str) -> None:
    for move in asked:
        if uid in (move.origin, move.store.uid):
            raise Refused(
                f"{move.question} Answer in the dashboard, or with `{move.command('follow')}` if it has "
                "moved, and --separate in place of --follow if not."
            )


def answer(workspace: Workspace, asked: Sequence[Move], has_moved: bool) -> None:
    """The caller holds the lock for changes."""
    set_aside: dict[str, str] = {}
    for move in asked:
        if has_moved:
            set_aside |= _move(workspace, replace(move, origin=set_aside.get(move.origin, move.origin)))
        else:
            held = list(workspace.read_store_only(move.store).memories)
            _records(workspace).keep_separate(move.origin, move.store.uid, held)
            _log(workspace, move, "separate")


def is_unfamiliar(workspace: Workspace, store: Store) -> bool:
    """Whether it holds none of the memories that our decisions there are about."""
    return _share(workspace, store.uid, store, by_journal=True) == 0


def named(workspace: Workspace, origin_dir: Path | None) -> list[Move]:
    """The open questions on the stores in view. With `origin_dir`, also a move that we did not notice."""
    in_view = workspace.discover().stores
    asked = [move for move in questions(workspace) if move.store in in_view]
    if origin_dir is None:
        return asked
    places = (origin_dir, Path(os.path.realpath(origin_dir)))
    return [move for move in asked if move.origin_dir in places] or [
        Move(uid, store)
        for uid in sorted(_records(workspace).decided())
        for store in in_view
        for kind, name, place in [uid_parts(uid)]
        if uid != store.uid and place in places and (kind, name) == (store.kind, store.local_name)
    ]


def is_there(uid: str) -> bool:
    return any(map(os.path.exists, _paths(uid)))


def not_found(uid: str) -> str:
    kind, name, place = uid_parts(uid)
    if is_there(uid):
        return f"Its store is {kind}:{name} in {place}, which --data-dir or --store leaves out."
    command = display.command(["mnemon-gc", "moves", "--follow", "--from", str(place)])
    return (
        f"Its store, {kind}:{name}, is no longer in {place}, and none of the stores found looks like it. "
        f"Point Mnemon GC at its new place. If it is then still not recognised, run `{command}`."
    )


def _records(workspace: Workspace) -> Relocation:
    return Relocation(workspace.journal.file, workspace.reports.file, workspace.cache_file)


def _in_use(workspace: Workspace) -> Sequence[Store]:
    """Whatever --store leaves out is in use too."""
    return stores.discover(workspace.settings()).stores


def _paths(uid: str) -> Sequence[Path]:
    kind, name, place = uid_parts(uid)
    return stores.KINDS[kind].paths(place, name) if kind in stores.KINDS else []


def _is_same_file(uid: str, store: Store) -> bool:
    """As when a link was left in the old place."""
    return os.path.realpath(store.path) in map(os.path.realpath, _paths(uid))


def _likely(
    workspace: Workspace, uid: str, candidates: Iterable[Store], separate: set[tuple[str, str]]
) -> dict[Store, float]:
    """The stores that hold some of what `uid` held, each with its share. One of the same name comes first."""
    kind, name, _ = uid_parts(uid)
    alike = [store for store in candidates if store.kind == kind and (uid, store.uid) not in separate]
    shares = {store: share for store in alike if (share := _share(workspace, uid, store))}
    return {store: share for store, share in shares.items() if store.local_name == name} or shares


def _share(workspace: Workspace, uid: str, store: Store, by_journal: bool = False) -> float | None:
    """How much of what we know of `uid` is in the store. None if nothing is known, or it cannot be read."""
    try:
        snapshot = workspace.read_store_only(store)
    except StoreError:
        return None
    fingerprint = files.fingerprint(workspace.journal.file.path, workspace.reports.file.path)
    return workspace.memo.get(
        ("share", uid, store.uid, by_journal),
        fingerprint and (fingerprint, snapshot),
        lambda: _compared(workspace, uid, snapshot, by_journal),
    )


def _compared(workspace: Workspace, uid: str, snapshot: Snapshot, by_journal: bool) -> float | None:
    traces, live = _records(workspace).traces(uid), snapshot.memories
    inspected: Mapping[str, int] = {}
    with suppress(StateError):  # A restore must not need the reports.
        inspected = {} if by_journal else Baselines(workspace.reports.file).get(uid).live
    fits = {i: i in live and checksum(live[i].text) == known for i, known in inspected.items()}
    fits |= {i: i in live and digest(live[i].text) == known for i, known in traces.texts.items()}
    fits |= {i: i in live for i in traces.ids}
    for old, new, texts in traces.dismissed:
        if old in live and new in live and dismissal_key(live[old].text, live[new].text) == texts:
            fits |= {old: True, new: True}
        else:
            fits.setdefault(old, False)
    expected = [is_held for memory_id, is_held in fits.items() if memory_id not in traces.purged]
    return sum(expected) / len(expected) if expected else None


def _move(workspace: Workspace, move: Move) -> dict[str, str]:
    """Records of a store that had this place before are set aside, to follow it. Returns their new uid."""
    records, store, set_aside = _records(workspace), move.store, {}
    if store.uid in records.decided() and is_unfamiliar(workspace, store):
        former = replace(store, data_dir=store.data_dir / f"(until {workspace.now():%Y-%m-%d %H.%M.%S})")
        records.move(store.uid, former)
        set_aside[store.uid] = former.uid
    records.move(move.origin, store)
    _log(workspace, move, "follow")
    workspace.memo.clear()
    return set_aside


def _log(workspace: Workspace, move: Move, action: str) -> None:
    store = move.store
    workspace.log.add(
        Event(workspace.now(), workspace.via, action, store.uid, store.key, note=f"from {move.origin_dir}")
    )
    workspace.journal.file.back_up()
