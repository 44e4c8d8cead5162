"""The kinds of store that we can govern."""

from webapp.settings import Settings
from webapp.stores import context_decay, hermes, mnemon, mome
from webapp.stores.base import Discovery, Kind

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (mnemon.KIND, context_decay.KIND, mome.KIND, hermes.KIND)
}


def discover(settings: Settings) -> Discovery:
    found = [kind.discover(settings) for kind in KINDS.values()]
    return Discovery(
        stores=[store for each in found for store in each.stores],
        errors=[error for each in found for error in each.errors],
        places=list(dict.fromkeys(place for each in found for place in each.places)),
    )
