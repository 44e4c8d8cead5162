"""Where a memory stood in a list, so that a restore can put it back there."""

from collections.abc import Sequence
from typing import TypedDict

_NEIGHBOURS = 5


class Position(TypedDict):
    after: list[str]
    before: list[str]
    """Both nearest first."""
    index: int


def position_of(ids: Sequence[str], memory_id: str) -> Position:
    index = ids.index(memory_id)
    earlier, later = ids[max(index - _NEIGHBOURS, 0) : index], ids[index + 1 : index + 1 + _NEIGHBOURS]
    return Position(after=list(reversed(earlier)), before=list(later), index=index)


def at_removal(ids: Sequence[str], going: Sequence[str]) -> dict[str, Position]:
    """Each memory's position at the moment of its removal, so that a restore can retrace the steps."""
    left, found = list(ids), {}
    for memory_id in filter(set(ids).__contains__, going):
        found[memory_id] = position_of(left, memory_id)
        left.remove(memory_id)
    return found


def index_for(ids: Sequence[str], position: Position) -> int:
    """The index beside the nearest of its old neighbours that is still there."""
    for neighbours, offset in ((position["after"], 1), (position["before"], 0)):
        for neighbour in neighbours:
            if neighbour in ids:
                return ids.index(neighbour) + offset
    return min(position["index"], len(ids))
