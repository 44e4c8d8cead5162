"""Where a memory stood in a list, so that a restore can put it back there."""

from collections.abc import Sequence
from typing import TypedDict

_NEIGHBOURS = 5


class Place(TypedDict):
    after: list[str]
    before: list[str]
    """Both nearest first."""
    index: int


def place_of(ids: Sequence[str], memory_id: str) -> Place:
    index = ids.index(memory_id)
    earlier, later = ids[max(index - _NEIGHBOURS, 0) : index], ids[index + 1 : index + 1 + _NEIGHBOURS]
    return Place(after=list(reversed(earlier)), before=list(later), index=index)


def index_for(ids: Sequence[str], place: Place) -> int:
    """Beside the nearest of its neighbours that is still there."""
    for neighbours, offset in ((place["after"], 1), (place["before"], 0)):
        for neighbour in neighbours:
            if neighbour in ids:
                return ids.index(neighbour) + offset
    return min(place["index"], len(ids))
