"""Turns a PlainWriter into a full Writer, by keeping its store's marks in our journal.

Store and journal cannot change in one step. The steps are ordered so that, after a crash between them, each
memory has either no mark or one that leads to a live successor.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from webapp.domain import Capture, Edge, Mark, Memory, Returning
from webapp.state.journal_marks import JournalMarks
from webapp.stores.base import MOST_AT_ONCE, Check, PlainLifting, PlainWriter, edges_by_memory


@dataclass(frozen=True)
class _View:
    plain: PlainWriter
    marks: Mapping[str, Sequence[Mark]]

    def memory(self, memory_id: str) -> Memory | None:
        return self.plain.memory(memory_id)

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        return self.marks.get(old_id, ())


@dataclass(frozen=True)
class JournalMarksWriter:
    plain: PlainWriter
    marks: JournalMarks
    store: str
    most_at_once = MOST_AT_ONCE

    def memory(self, memory_id: str) -> Memory | None:
        return self.plain.memory(memory_id)

    def marks_on(self, old_id: str) -> list[Mark]:
        return [mark for mark in self.marks.all(self.store) if mark.old == old_id]

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        edges = edges_by_memory(memory_ids, (mark.as_edge() for mark in self._touching(memory_ids)))
        return [
            replace(capture, edges=tuple(edges[capture.id])) for capture in self.plain.capture(memory_ids)
        ]

    def mark_in(self, edge: Edge) -> Mark:
        return Mark.from_edge(edge)

    def edges_in(self, capture: Capture) -> Sequence[Edge]:
        return ()

    def mark(self, mark: Mark, check: Check) -> None:
        check(self)
        self.marks.change(self.store, add=[mark])

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        self.marks.change(self.store, remove=[m for m in self.marks_on(old_id) if new_id in (None, m.new)])

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check) -> None:
        self.marks.change(self.store, add=forwarded)
        self.plain.remove(captures, self._at_the_write(check))
        self.marks.change(self.store, remove=self._touching([capture.id for capture in captures]))

    def id_for_restore(self, capture: Capture) -> str:
        return capture.id

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> dict[str, str]:
        ids = {each.as_id for each in returning}
        self.marks.change(self.store, remove=[mark for mark in self.marks.all(self.store) if mark.old in ids])
        self.plain.put_back([each.capture for each in returning])
        marks = [mark for mark in map(Mark.from_edge, edges) if (mark.old, mark.new) not in withdrawn]
        self.marks.change(
            self.store,
            marks,
            [mark for mark in self.marks.all(self.store) if (mark.old, mark.new) in withdrawn],
        )
        return {}

    def correct(self, capture: Capture, text: str, check: Check) -> None:
        self.plain.correct(capture, text, self._at_the_write(check))
        self.marks.change(self.store, remove=self._touching([capture.id]))

    def undo_correction(self, capture: Capture, now_id: str, marks: Sequence[Edge], check: Check) -> None:
        self.plain.undo_correction(capture, now_id, self._at_the_write(check))
        self.marks.change(self.store, add=list(map(Mark.from_edge, marks)))

    def before_lift(self, memory_id: str) -> str:
        return cast(PlainLifting, self.plain).before_lift(memory_id)

    def lift(self, memory_id: str, before: str, check: Check) -> None:
        cast(PlainLifting, self.plain).lift(memory_id, self._at_the_write(check))

    def undo_lift(self, memory_id: str, before: str, check: Check) -> None:
        cast(PlainLifting, self.plain).undo_lift(memory_id, before, self._at_the_write(check))

    def _at_the_write(self, check: Check) -> Callable[[], None]:
        """Reads the marks beforehand, so that no agent waits for our journal. Only we change them."""
        by_old: dict[str, list[Mark]] = {}
        for mark in self.marks.all(self.store):
            by_old.setdefault(mark.old, []).append(mark)
        return lambda: check(_View(self.plain, by_old))

    def _touching(self, memory_ids: Sequence[str]) -> list[Mark]:
        return [
            mark for mark in self.marks.all(self.store) if mark.old in memory_ids or mark.new in memory_ids
        ]
