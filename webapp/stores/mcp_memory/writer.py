"""Purges, restores and corrects observations. Every other line keeps its bytes."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from webapp.domain import Capture, Memory, Store
from webapp.stores import copies, entry_ids, json_text, position
from webapp.stores.base import StoreChanged
from webapp.stores.json_text import Cut, JsonList
from webapp.stores.mcp_memory import graph
from webapp.stores.mcp_memory.graph import OBSERVATIONS, Graph
from webapp.stores.node_file import NodeFile
from webapp.stores.position import Position


class _Record(TypedDict):
    cut: Cut
    position: Position
    name: str
    entity: str
    entity_position: Position
    empty_entity: str
    """Its line with no observations, in case the entity is deleted before the restore."""


class GraphWriter:
    """The server takes no lock, so all that guards a write is a last look just before the rename."""

    def __init__(self, store: Store) -> None:
        self._file = NodeFile(store, graph.parse)

    def memory(self, memory_id: str) -> Memory | None:
        return self._file.read().memories.get(memory_id)

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        return _without(self._file.read(), memory_ids)[1]

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        now = self._file.checked(check)
        self._save(now, _without(now, [capture.id for capture in captures])[0])

    def put_back(self, captures: Sequence[Capture]) -> None:
        now = self._file.read()
        returning: list[tuple[Capture, _Record]] = [
            (capture, json.loads(capture.record)) for capture in captures if capture.id not in now.memories
        ]
        now = _with_entities(now, [record for _, record in returning])
        first_copy = dict(zip(reversed(now.entries), reversed(now.memories), strict=True))
        entities = {record["entity"]: now.entities[record["entity"]] for _, record in returning}
        lists = {entity.line: JsonList(now.lines[entity.line], OBSERVATIONS) for entity in entities.values()}
        ids = {key: list(entity.ids) for key, entity in entities.items()}
        for capture, record in returning:
            its_ids, copy = ids[record["entity"]], first_copy.get((record["name"], capture.text))
            at = copies.index_before(copy, its_ids, _index_for(its_ids, record["position"]))
            its_ids.insert(at, capture.id)
            lists[entities[record["entity"]].line].put_back(at, record["cut"])
        if returning:
            self._save(now, lists)

    def correct(self, capture: Capture, text: str, check: Callable[[], None]) -> None:
        now = self._file.checked(check)
        entry_ids.require_earliest_copies(now.entries, [capture.id])
        copies.require_unique(text, now.memories.values())
        observation = text.removeprefix(graph.prefix(now.memories[capture.id].heading))
        self._set(now, capture.id, json_text.string(observation))

    def undo_correction(self, capture: Capture, now_id: str, check: Callable[[], None]) -> None:
        now = self._file.checked(check)
        copies.require_undoable(now.entries, now_id, capture)
        self._set(now, now_id, json.loads(capture.record)["cut"]["written"])

    def _set(self, now: Graph, memory_id: str, written: str) -> None:
        entity = now.holders[memory_id]
        observations = JsonList(now.lines[entity.line], OBSERVATIONS)
        observations.items[entity.ids.index(memory_id)] = written
        self._save(now, {entity.line: observations})

    def _save(self, now: Graph, changed: Mapping[int, JsonList]) -> None:
        self._file.replace("".join(str(changed.get(at, line)) for at, line in enumerate(now.lines)))


def _without(now: Graph, memory_ids: Sequence[str]) -> tuple[dict[int, JsonList], list[Capture]]:
    """The changed lines, by number, and a capture of each observation."""
    if not now.memories.keys() >= set(memory_ids):
        raise StoreChanged
    entry_ids.require_earliest_copies(now.entries, set(memory_ids))
    going = defaultdict(list)
    for memory_id in memory_ids:
        going[now.holders[memory_id].key].append(memory_id)
    lists, captures, keys = {}, {}, list(now.entities)
    for key, its_ids in going.items():
        entity, entity_position = now.entities[key], position.position_of(keys, key)
        observations = lists[entity.line] = JsonList(now.lines[entity.line], OBSERVATIONS)
        empty = (observations.opening + observations.closing).rstrip("\r\n")
        for memory_id, place in position.at_removal(entity.ids, its_ids).items():
            memory, cut = now.memories[memory_id], observations.cut(place["index"])
            record = _Record(
                cut=cut,
                position=place,
                name=memory.heading,
                entity=key,
                entity_position=entity_position,
                empty_entity=empty,
            )
            captures[memory_id] = Capture(memory_id, memory.text, json.dumps(record))
    return lists, [captures[memory_id] for memory_id in memory_ids]


def _index_for(ids: Sequence[str], place: Position) -> int:
    """With all its earlier neighbours gone, it moves up. Otherwise it would stand after newer ones."""
    return position.index_for(ids, {**place, "index": place["index"] - len(place["after"])})


def _with_entities(now: Graph, records: Sequence[_Record]) -> Graph:
    """Brings back, with no observations, the entities that have been deleted."""
    missing = {record["entity"]: record for record in records if record["entity"] not in now.entities}
    if not missing:
        return now
    line_end = "\r\n" if now.lines and now.lines[0].endswith("\r\n") else "\n"
    lacks_last_end = not (now.lines and now.lines[-1].endswith("\n"))
    lines = [line if line.endswith("\n") else line + line_end for line in now.lines]
    key_of = {entity.line: key for key, entity in now.entities.items()}
    keys = [key_of.get(at, "") for at in range(len(lines))]
    for key, record in sorted(missing.items(), key=lambda item: item[1]["entity_position"]["index"]):
        at = _index_for(keys, record["entity_position"])
        keys.insert(at, key)
        lines.insert(at, record["empty_entity"] + line_end)
    text = "".join(lines)
    return graph.parse(text.removesuffix(line_end) if lacks_last_end else text)
