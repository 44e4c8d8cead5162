"""Purges, restores, corrects and lifts the entries of one target, and keeps the derived files in step."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from webapp.domain import Capture, Memory, Store
from webapp.stores import copies, entry_ids, json_text, position
from webapp.stores.base import StoreChanged
from webapp.stores.dsh import lock, runtime
from webapp.stores.dsh.runtime import Runtime
from webapp.stores.json_text import JsonList
from webapp.stores.node_file import NodeFile


class DshWriter:
    """It never refuses for lack of room: we cannot see DSH's setting for the cap, and it loads any size."""

    def __init__(self, store: Store) -> None:
        self._path = store.path
        self._file = NodeFile(store, partial(runtime.parse, target=store.local_name))

    def memory(self, memory_id: str) -> Memory | None:
        return self._file.read().memories.get(memory_id)

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        return _without(self._file.read(), memory_ids)[1]

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        with self._changing(check) as now:
            entries, removed = _without(now, [capture.id for capture in captures])
            if list(map(_written, removed)) != list(map(_written, captures)):
                raise StoreChanged
            self._save(entries)

    def put_back(self, captures: Sequence[Capture]) -> None:
        with self._changing(lambda: None) as now:
            entries, ids = JsonList(now.text, "entries"), list(now.ids)
            first_copy = dict(zip(reversed(now.entries), reversed(now.memories), strict=True))
            for capture in (capture for capture in captures if capture.id not in now.memories):
                record = json.loads(capture.record)
                copy = first_copy.get((record["scope"], capture.text))
                at = copies.index_before(copy, ids, position.index_for(ids, record["position"]))
                ids.insert(at, capture.id)
                entries.put_back(at, record["cut"])
            if ids != now.ids:
                self._save(entries)

    def correct(self, capture: Capture, text: str, check: Callable[[], None]) -> None:
        with self._changing(check) as now:
            if _written(_without(now, [capture.id])[1][0]) != _written(capture):
                raise StoreChanged
            copies.require_unique(text, now.memories.values())
            self._set(now, capture.id, "content", json_text.string(text))

    def undo_correction(self, capture: Capture, now_id: str, check: Callable[[], None]) -> None:
        with self._changing(check) as now:
            copies.require_undoable(now.entries, now_id, capture)
            self._set(now, now_id, "content", json_text.value_as_written(_written(capture), "content"))

    def before_lift(self, memory_id: str) -> str:
        now = self._file.read()
        entry = JsonList(now.text, "entries").items[_index(now, memory_id)]
        return json_text.value_as_written(entry, "importance")

    def lift(self, memory_id: str, check: Callable[[], None]) -> None:
        with self._changing(check) as now:
            self._set(now, memory_id, "importance", json_text.string("normal"))

    def undo_lift(self, memory_id: str, before: str, check: Callable[[], None]) -> None:
        with self._changing(check) as now:
            self._set(now, memory_id, "importance", before)

    @contextmanager
    def _changing(self, check: Callable[[], None]) -> Iterator[Runtime]:
        self._file.read()  # So that DSH does not wait while we parse.
        with lock.locked(self._path):
            yield self._file.checked(check)

    def _set(self, now: Runtime, memory_id: str, key: str, written: str) -> None:
        entries, at = JsonList(now.text, "entries"), _index(now, memory_id)
        entries.items[at] = json_text.with_value(entries.items[at], key, written)
        self._save(entries)

    def _save(self, entries: JsonList) -> None:
        def derive(new: Runtime) -> dict[Path, bytes]:
            return {self._path.with_name(name): content for name, content in new.derived.items()}

        self._file.replace(str(entries), derive)


def _index(now: Runtime, memory_id: str) -> int:
    if memory_id not in now.memories:
        raise StoreChanged
    return now.ids.index(memory_id)


def _without(now: Runtime, memory_ids: Sequence[str]) -> tuple[JsonList, list[Capture]]:
    if not now.memories.keys() >= set(memory_ids):
        raise StoreChanged
    entry_ids.require_earliest_copies(now.entries, set(memory_ids))
    entries, captures = JsonList(now.text, "entries"), []
    for memory_id, place in position.at_removal(now.ids, memory_ids).items():
        memory = now.memories[memory_id]
        record = {"cut": entries.cut(place["index"]), "position": place, "scope": memory.scope}
        captures.append(Capture(memory_id, memory.text, json.dumps(record)))
    return entries, captures


def _written(capture: Capture) -> str:
    return str(json.loads(capture.record)["cut"]["written"])
