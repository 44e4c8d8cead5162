"""Reading and writing stores that are lists of JSON records. A mark is saved in the record that it is on."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from webapp.decay import decisions
from webapp.domain import Capture, Edge, Mark, Memory, Returning, Store, digest, storable
from webapp.errors import Refused, StoreError
from webapp.stores import position
from webapp.stores.base import MOST_AT_ONCE, Check, StoreChanged, edges_by_memory

Record = dict[str, Any]
Parts = dict[str, list[Record]]
"""A store's records, by the file that holds them."""


@dataclass
class Records:
    """A store as it was read, and what has changed in it since."""

    format: "RecordFormat"
    parts: Parts
    changed: dict[str, int] = field(default_factory=dict)
    """How many records each changed part has gained."""

    @cached_property
    def by_id(self) -> dict[str, tuple[str, Record]]:
        """By id. Two records with one id and text are one memory: a crash during a move can leave both."""
        found: dict[str, tuple[str, Record]] = {}
        for part, records in self.parts.items():
            for record in records:
                _, first = found.setdefault(str(record["id"]), (part, record))
                if self.text(first) != self.text(record):
                    raise StoreError(
                        f"{self.format.store.key} is damaged: two different memories have the id "
                        f"{record['id']}. Give one of them another id in {self.format.store.path}."
                    )
        return found

    def text(self, record: Record) -> str:
        return storable(record[self.format.text_key])

    def memory(self, memory_id: str) -> Memory | None:
        if memory_id not in self.by_id:
            return None
        part, record = self.by_id[memory_id]
        return self.format.to_memory(part, record, self.text(record))

    def marks_on(self, old_id: str) -> list[Mark]:
        saved = decisions.marks(self.by_id[old_id][1]) if old_id in self.by_id else []
        return [Mark.from_fields(old_id, fields) for fields in saved]

    def marks_touching(self, memory_ids: Collection[str]) -> list[Mark]:
        ids = set(memory_ids)
        return [mark for marks in self.marks().values() for mark in marks if ids & {mark.old, mark.new}]

    def memories(self) -> dict[str, Memory]:
        return {memory_id: memory for memory_id in self.by_id if (memory := self.memory(memory_id))}

    def marks(self) -> dict[str, list[Mark]]:
        decided = (memory_id for memory_id, (_, record) in self.by_id.items() if decisions.KEY in record)
        return {memory_id: marks for memory_id in decided if (marks := self.marks_on(memory_id))}

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        if not self.by_id.keys() >= set(memory_ids):
            raise StoreChanged
        found = {part: position.at_removal(self._ids(part), memory_ids) for part in self.parts}
        edges = edges_by_memory(memory_ids, (mark.as_edge() for mark in self.marks_touching(memory_ids)))
        captures = []
        for memory_id in memory_ids:
            part, record = self.by_id[memory_id]
            unmarked = dict(record)
            decisions.set_field(unmarked, "marks", None)
            saved = self.format.to_json({"part": part, "place": found[part][memory_id], "record": unmarked})
            captures.append(Capture(memory_id, self.text(record), saved, tuple(edges[memory_id])))
        return captures

    def decide(self, memory_id: str, name: str, value: object) -> None:
        part, record = self.by_id[memory_id]
        decisions.set_field(record, name, value)
        self.changed.setdefault(part, 0)

    def add_mark(self, mark: Mark) -> None:
        if mark.old in self.by_id:
            self.decide(mark.old, "marks", [*self._marks_except(mark.old, mark.new), mark.fields()])

    def remove_marks(self, old_id: str, new_id: str | None) -> None:
        if self.marks_on(old_id):
            self.decide(old_id, "marks", new_id and self._marks_except(old_id, new_id))

    def copies(self, memory_id: str) -> Iterator[Record]:
        """Each record with this id, for the caller to change."""
        for part, records in self.parts.items():
            for record in (record for record in records if str(record["id"]) == memory_id):
                self.changed.setdefault(part, 0)
                yield record

    def remove(self, memory_id: str) -> None:
        for part, records in self.parts.items():
            kept = [record for record in records if str(record["id"]) != memory_id]
            if len(kept) < len(records):
                self.changed[part] = self.changed.get(part, 0) + len(kept) - len(records)
                records[:] = kept
        self.by_id.pop(memory_id, None)

    def insert(self, part: str, record: Record, place: position.Position | None = None) -> None:
        ids = self._ids(part)
        self.parts[part].insert(position.index_for(ids, place) if place else len(ids), record)
        self.by_id[str(record["id"])] = (part, record)
        self.changed[part] = self.changed.get(part, 0) + 1

    def _marks_except(self, old_id: str, new_id: str) -> list[Record]:
        return [saved for saved in decisions.marks(self.by_id[old_id][1]) if saved["new"] != new_id]

    def _ids(self, part: str) -> list[str]:
        return [str(record["id"]) for record in self.parts[part]]


@dataclass
class RecordFormat(ABC):
    """How one kind of store keeps its records."""

    store: Store
    text_key = "text"

    @abstractmethod
    def fingerprint(self) -> Hashable | None: ...

    @abstractmethod
    def records(self) -> Records:
        """Takes no lock."""

    @abstractmethod
    def to_memory(self, part: str, record: Record, text: str) -> Memory: ...

    def to_json(self, value: object) -> str:
        return json.dumps(value)


class RecordWriter(ABC):
    most_at_once = MOST_AT_ONCE

    def __init__(self, record_format: RecordFormat) -> None:
        self._format = record_format
        self._seen: tuple[Hashable, Records] | None = None

    @abstractmethod
    def _editing(self) -> AbstractContextManager[Records]:
        """Reads under the store's lock, and saves what the block has changed."""

    @abstractmethod
    def _unused_id(self) -> str: ...

    @abstractmethod
    def _derived_from(self, text: str) -> Record:
        """The fields that a record has for searching this text."""

    def _revive(self, record: Record, purged_at: datetime) -> str:
        """Adjusts a record that is being restored, if its kind needs that, and says how."""
        return ""

    def memory(self, memory_id: str) -> Memory | None:
        return self._records().memory(memory_id)

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        return self._records().marks_on(old_id)

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        return self._records().capture(memory_ids)

    def mark_in(self, edge: Edge) -> Mark:
        return Mark.from_edge(edge)

    def edges_in(self, capture: Capture) -> Sequence[Edge]:
        return ()

    def mark(self, mark: Mark, check: Check) -> None:
        with self._changing() as records:
            check(records)
            records.add_mark(mark)

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        with self._changing() as records:
            records.remove_marks(old_id, new_id)

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check) -> None:
        ids = [capture.id for capture in captures]
        with self._changing() as records:
            check(records)
            if records.capture(ids) != list(captures):
                raise StoreChanged
            for mark in records.marks_touching(ids):
                if mark.old not in ids:
                    records.remove_marks(mark.old, mark.new)
            for mark in forwarded:
                records.add_mark(mark)
            for memory_id in ids:
                records.remove(memory_id)

    def id_for_restore(self, capture: Capture) -> str:
        holder = self.memory(capture.id)
        return capture.id if holder is None or holder.text == capture.text else self._unused_id()

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> dict[str, str]:
        notes = {}
        with self._changing() as records:
            for each in returning:
                saved, holder = json.loads(each.capture.record), records.memory(each.as_id)
                if holder is None:
                    record = saved["record"] | ({} if each.as_id == each.capture.id else {"id": each.as_id})
                    notes[each.as_id] = self._revive(record, each.purged_at)
                    records.insert(saved["part"], record, saved["place"])
                elif holder.text != each.capture.text:
                    raise Refused("Another memory has just taken its id. Try again.")
                records.remove_marks(each.as_id, None)
            for edge in edges:
                records.add_mark(Mark.from_edge(edge))
            for old_id, new_id in withdrawn:
                records.remove_marks(old_id, new_id)
        return {memory_id: note for memory_id, note in notes.items() if note}

    def correct(self, capture: Capture, text: str, check: Check) -> None:
        with self._changing() as records:
            check(records)
            if records.capture([capture.id]) != [capture]:
                raise StoreChanged
            for mark in records.marks_touching([capture.id]):
                records.remove_marks(mark.old, mark.new)
            self._rewrite(records, capture.id, {self._format.text_key: text, **self._derived_from(text)})

    def undo_correction(self, capture: Capture, now_id: str, marks: Sequence[Edge], check: Check) -> None:
        saved = json.loads(capture.record)["record"]
        names = (self._format.text_key, *self._derived_from(capture.text))
        with self._changing() as records:
            check(records)
            self._rewrite(records, now_id, {name: saved[name] for name in names if name in saved})
            for edge in marks:
                records.add_mark(Mark.from_edge(edge))

    def _rewrite(self, records: Records, memory_id: str, fields: Record) -> None:
        for record in records.copies(memory_id):
            was_protected = decisions.is_protected(record, records.text(record))
            record.update(fields)
            if was_protected:
                decisions.set_field(record, "protected", digest(records.text(record)))

    @contextmanager
    def _changing(self) -> Iterator[Records]:
        self._seen = None
        with self._editing() as records:
            yield records

    def _records(self) -> Records:
        fingerprint = self._format.fingerprint()
        if fingerprint is None or self._seen is None or self._seen[0] != fingerprint:
            self._seen = (fingerprint, self._format.records())
        return self._seen[1]
