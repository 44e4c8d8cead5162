"""Where a memory stood in a list, so that a restore can put it back there."""

from collections.abc import Sequence
from typing import TypedDict

_NEIGHBOURS = 5


class Place(TypedDict):
    after: list[str]
    before: list[str]
    """Both nearest first."""
    index: int


def _place_of(ids: Sequence[str], memory_id: str) -> Place:
    index = ids.index(memory_id)
    earlier, later = ids[max(index - _NEIGHBOURS, 0) : index], ids[index + 1 : index + 1 + _NEIGHBOURS]
    return Place(after=list(reversed(earlier)), before=list(later), index=index)


def at_removal(ids: Sequence[str], going: Sequence[str]) -> dict[str, Place]:
    """The place of each that goes, once those before it have gone. Restores then retrace the same steps."""
    left, found = list(ids), {}
    for memory_id in filter(set(ids).__contains__, going):
        found[memory_id] = _place_of(left, memory_id)
        left.remove(memory_id)
    return found


def index_for(ids: Sequence[str], place: Place) -> int:
    """Beside the nearest of its neighbours that is still there."""
    for neighbours, offset in ((place["after"], 1), (place["before"], 0)):
        for neighbour in neighbours:
            if neighbour in ids:
                return ids.index(neighbour) + offset
    return min(place["index"], len(ids))
