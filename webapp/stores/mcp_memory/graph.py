"""The server's file: one entity or relation a line. Each observation of an entity is a memory."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from webapp.domain import Memory, digest, storable
from webapp.stores import entry_ids
from webapp.stores.node_file import Damaged, loads, require_few_enough

OBSERVATIONS = "observations"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # Unlike splitlines, this leaves a U+2028 within its string.


@dataclass(frozen=True)
class Entity:
    key: str
    """Stands for its name. The server lets one call create a name twice, so repeats are numbered."""
    line: int
    ids: list[str]


@dataclass(frozen=True)
class Graph:
    lines: list[str]
    """With their line ends."""
    entities: dict[str, Entity]
    """By key, in the file's order."""
    memories: dict[str, Memory]
    holders: dict[str, Entity]
    """By memory id."""
    ignored_lines: list[int]
    """The numbers of those that have observations and an unknown type."""

    @property
    def entries(self) -> list[tuple[str, str]]:
        return [(memory.heading, memory.text) for memory in self.memories.values()]


def prefix(name: str) -> str:
    return f"{name}: " if name else ""


def is_graph_item(item: object) -> bool:
    fields = {"entity": {"name", OBSERVATIONS}, "relation": {"from", "to"}}
    return isinstance(item, dict) and any(
        item.get("type") == kind and keys <= item.keys() for kind, keys in fields.items()
    )


def parse(text: str) -> Graph:
    lines = _LINE.findall(text)
    items, ignored = _entities(lines)
    names = {at: storable(item["name"]) for at, item in items.items()}
    texts = {at: [prefix(names[at]) + storable(o) for o in item[OBSERVATIONS]] for at, item in items.items()}
    ids = iter(entry_ids.ids_of([(names[at], each) for at in items for each in texts[at]]))
    graph, repeats, seen = Graph(lines, {}, {}, {}, ignored), Counter(names.values()), Counter[str]()
    for at, name in names.items():
        entity = Entity(digest(name, str(seen[name]))[:12], at, [next(ids) for _ in texts[at]])
        seen[name] += 1
        graph.entities[entity.key] = entity
        details = (("Entity type", storable(str(items[at].get("entityType") or ""))),)
        for index, (memory_id, each) in enumerate(zip(entity.ids, texts[at], strict=True)):
            # Where a name has two lines, no order shows which observation came later.
            position = index if repeats[name] == 1 else 0
            memory = Memory(memory_id, each, details=details, heading=name, position=position)
            graph.memories[memory_id], graph.holders[memory_id] = memory, entity
    return graph


def _entities(lines: list[str]) -> tuple[dict[int, dict[str, Any]], list[int]]:
    """By line. Like the server, we skip blank lines and unknown types, and fail on any other line."""
    entities, ignored, memories, has_items, is_graph = {}, [], 0, False, False
    for at, line in enumerate(lines):
        if not line.strip():
            continue
        item = loads(line.rstrip("\n"), at + 1)
        if not isinstance(item, dict):
            raise Damaged(f"line {at + 1:,} is not an object")
        has_items, is_graph = True, is_graph or is_graph_item(item)
        if item.get("type") == "entity":
            observations = item.get(OBSERVATIONS)
            if not isinstance(observations, list) or not all(isinstance(o, str) for o in observations):
                raise Damaged(f"the entity on line {at + 1:,} has no list of texts as its observations")
            if not isinstance(item.get("name"), str):
                raise Damaged(f"the entity on line {at + 1:,} has no name")
            entities[at], memories = item, memories + len(observations)
            require_few_enough(memories)
        elif item.get(OBSERVATIONS):
            ignored.append(at + 1)
    if has_items and not is_graph:
        raise Damaged("none of its lines is an entity or a relation")
    return entities, ignored
