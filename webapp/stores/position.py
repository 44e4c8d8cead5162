"""Where a memory stood in a list, so that a restore can put it back there."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from webapp.domain import Capture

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


Placed = tuple[str, Sequence[str], Any]
"""The name of a list, a memory's own keys in it, and the part of its record with `after` and `before`."""


def with_purged_neighbours(
    places_in: Callable[[str, Any], Iterable[Placed]],
) -> Callable[[Sequence[Capture], Sequence[Capture]], list[Capture]]:
    """Makes a kind's function of this name. `places_in` takes a memory's id and its parsed record."""

    def extended(captures: Sequence[Capture], earlier: Sequence[Capture]) -> list[Capture]:
        beside: dict[tuple[str, str], list[Placed]] = defaultdict(list)
        for placed in (p for each in reversed(earlier) for p in places_in(each.id, json.loads(each.record))):
            for neighbour in {*placed[2]["after"], *placed[2]["before"]}:
                beside[placed[0], neighbour].append(placed)
        records = [json.loads(capture.record) for capture in captures]
        for capture, record in zip(captures, records, strict=True):
            for name, keys, place in places_in(capture.id, record):
                _retrace(place, keys, beside[name, keys[0]] or beside[name, keys[-1]])
        return [replace(c, record=json.dumps(record)) for c, record in zip(captures, records, strict=True)]

    return extended


def _retrace(place: Any, keys: Sequence[str], gone: Sequence[Placed]) -> None:
    """Undoes their removals, the latest first, among the neighbours in `place`."""
    row, start = [*reversed(place["after"]), *keys, *place["before"]], len(place["after"])
    for _, its_keys, its_place in (each for each in gone if each[1][0] not in row):
        at = index_for(row, {"after": its_place["after"], "before": its_place["before"], "index": 0})
        row[at:at] = its_keys
        start += len(its_keys) * (at <= start)
    place["after"], place["before"] = row[:start][::-1], row[start + len(keys) :]
