"""The kinds of store that we can govern."""

import os

from webapp import display
from webapp.domain import Store
from webapp.settings import AddedStore, Settings
from webapp.stores import context_decay, hermes, mnemon, mome
from webapp.stores.base import Discovery, Kind
from webapp.stores.markdown import claude_code, openclaw, plain

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        mnemon.KIND,
        context_decay.KIND,
        mome.KIND,
        hermes.KIND,
        openclaw.KIND,
        claude_code.KIND,
        plain.KIND,
    )
}


def discover(settings: Settings) -> Discovery:
    found = [kind.discover(settings) for kind in KINDS.values()] + list(map(_added, settings.added))
    return Discovery(
        stores=[store for each in found for store in each.stores],
        errors=[error for each in found for error in each.errors],
        places=list(dict.fromkeys(place for each in found for place in each.places)),
    )


def as_store(added: AddedStore) -> Store:
    label = KINDS[added.kind].label(added.name)
    return Store(added.kind, added.name, label, added.path, added.path.parent, added.path.name)


def _added(added: AddedStore) -> Discovery:
    if added.kind not in KINDS:
        problem = f"{added.key} is of a kind that this release cannot read. Upgrade Mnemon GC"
    elif not os.path.exists(added.path):  # noqa: PTH110 (Path.exists raises if a folder is closed to us.)
        problem = f"{added.key} is no longer at {added.path}. If it has moved, add its new place"
    else:
        return Discovery([as_store(added)])
    command = display.command(["mnemon-gc", "remove", added.key])
    return Discovery(errors=[f"{problem}. To stop reading it, remove it in Settings or run `{command}`."])
