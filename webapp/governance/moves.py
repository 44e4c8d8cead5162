"""Stores that have moved. A store's uid includes its folder, so after a move we go by the memories in it.

If the match is clear, our records follow the store. If not, the person is asked, and nothing is purged from
the store or restored to it until they answer.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from webapp import display, stores
from webapp.domain import Store, uid_parts
from webapp.errors import Refused, SettingsError
from webapp.governance.likeness import Likeness
from webapp.governance.workspace import Workspace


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
        return f"the store {stores.whereabouts(self.origin)}"

    @property
    def question(self) -> str:
        return (
            f"{self.store.key} in {self.store.data_dir} holds memories that we know from "
            f"{self.origin_name}. Has that store moved here, or are they two stores?"
        )

    def command(self, answer: str) -> str:
        words = ["mnemon-gc", "moves", f"--{answer}", "--store", self.store.key]
        words += ["--from", str(self.origin_dir)]
        has_data_dir = "dataDir" in stores.KINDS[self.store.kind].settings
        return display.command(words + ["--data-dir", str(self.store.data_dir)] * has_data_dir)


def follow(workspace: Workspace) -> None:
    """Moves the records of each store that has left its place and is clearly another of the stores in use."""
    with suppress(SettingsError):  # The caller reports damaged settings when it next needs them.
        records, in_use, likeness = workspace.relocation, _in_use(workspace), Likeness(workspace)
        decided, separate = records.decided(), records.separate()
        absent = sorted((decided | records.inspected()) - {store.uid for store in in_use})
        real_paths = {store: os.path.realpath(store.path) for store in in_use if absent}
        for uid in absent:
            # The old place may now be a symlink to the store.
            old_paths = list(map(os.path.realpath, _paths(uid)))
            linked = [store for path in old_paths for store in in_use if real_paths[store] == path]
            # One file may hold several stores.
            linked = [store for store in linked if store.local_name == uid_parts(uid)[1]] or linked
            shares = {} if linked or exists(uid) else likeness.candidates(uid, in_use, separate)
            clear = [store for store in shares if likeness.is_clear(uid, store) and store.uid not in decided]
            # Added stores often share some notes by chance.
            rivals = [store for store in shares if store in clear or not stores.KINDS[store.kind].is_added]
            if linked or len(rivals) == len(clear) == 1:
                _move(workspace, Move(uid, (linked or clear)[0]))


def questions(workspace: Workspace) -> list[Move]:
    """The moves that `follow` could not be sure of, and that the person must answer."""
    records, likeness = workspace.relocation, Likeness(workspace)
    by_uid, separate, found = {store.uid: store for store in _in_use(workspace)}, records.separate(), []
    for uid in sorted(records.decided()):
        kind = uid_parts(uid)[0]
        others = [store for its_uid, store in by_uid.items() if its_uid != uid and store.kind == kind]
        # A store in the old place settles nothing unless it has our memories: agents create new ones.
        if others and not (uid in by_uid and likeness.share(uid, by_uid[uid], by_journal=True) != 0):
            found += [Move(uid, store) for store in likeness.candidates(uid, others, separate)]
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
            workspace.relocation.keep_separate(move.origin, move.store.uid, held)
            _log(workspace, move, "separate")


def is_unfamiliar(workspace: Workspace, store: Store) -> bool:
    """Whether it holds none of the memories that our decisions there are about."""
    return Likeness(workspace).share(store.uid, store, by_journal=True) == 0


def questions_in_view(workspace: Workspace, origin_dir: Path | None) -> list[Move]:
    """The open questions on the stores in view. With `origin_dir`, also a move that we did not notice."""
    in_view = workspace.discover().stores
    asked = [move for move in questions(workspace) if move.store in in_view]
    if origin_dir is None:
        return asked
    places = (origin_dir, Path(os.path.realpath(origin_dir)))

    def is_meant(uid: str, store: Store) -> bool:
        kind, name, place = uid_parts(uid)
        # An added store can be renamed too. The person then names both its old path and the store.
        is_named = place / name in places and bool(workspace.store_key) and not exists(uid)
        return kind == store.kind and (is_named or (place in places and name == store.local_name))

    return [move for move in asked if move.origin_dir in places] or [
        Move(uid, store)
        for uid in sorted(workspace.relocation.decided())
        for store in in_view
        if uid != store.uid and is_meant(uid, store)
    ]


def exists(uid: str) -> bool:
    return any(map(os.path.exists, _paths(uid)))


def why_not_found(uid: str) -> str:
    (kind, name, place), store = uid_parts(uid), stores.whereabouts(uid)
    if exists(uid):
        return f"It is from the store {store}, which --data-dir or --store leaves out."
    advice, origin = "Point Mnemon GC at its new place", ["--from", str(place)]
    if kind in stores.KINDS and stores.KINDS[kind].is_added:
        advice = "Add its new place with `mnemon-gc add PATH`, which prints its KEY"
        origin = ["--store", "KEY", "--from", str(place / name)]
    command = display.command(["mnemon-gc", "moves", "--follow", *origin])
    return (
        f"It is from the store {store}, which is no longer there, and none of the stores found looks like "
        f"it. {advice}. If it is then still not recognised, run `{command}`."
    )


def _in_use(workspace: Workspace) -> Sequence[Store]:
    """All stores found, including those that --store leaves out."""
    return stores.discover(workspace.settings()).stores


def _paths(uid: str) -> Sequence[Path]:
    kind, name, place = uid_parts(uid)
    return stores.KINDS[kind].paths(place, name) if kind in stores.KINDS else []


def _move(workspace: Workspace, move: Move) -> dict[str, str]:
    """If the destination has another store's records, they get a spare uid. Returns {old uid: spare}."""
    records, store, set_aside = workspace.relocation, move.store, {}
    if store.uid in records.decided() and is_unfamiliar(workspace, store):
        former = replace(store, data_dir=store.data_dir / f"(until {workspace.now():%Y-%m-%d %H.%M.%S})")
        records.move(store.uid, former)
        set_aside[store.uid] = former.uid
    records.move(move.origin, store)
    _log(workspace, move, "follow")
    workspace.memo.clear()
    return set_aside


def _log(workspace: Workspace, move: Move, action: str) -> None:
    workspace.log.add(workspace.event(action, move.store, "", note=f"from {move.origin_dir}"))
    workspace.journal.file.back_up()
