"""Adds retirements to the writer of a store whose own marks need a successor, by keeping them in our journal.

After a crash between the store's step and the journal's, a memory is at worst no longer retired.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from webapp.domain import Capture, Edge, Mark, Returning
from webapp.state.journal_marks import JournalMarks
from webapp.stores.base import Check, Writer


def _retirement_in(edge: Edge) -> Mark | None:
    return mark if edge.source == edge.target and (mark := Mark.from_edge(edge)).is_retirement else None


@dataclass
class JournalRetirementsWriter:
    """Made anew for each write, under the change lock, so no check reads the journal in the store's lock."""

    inner: Writer
    journal: JournalMarks
    store: str

    def __post_init__(self) -> None:
        self._load()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def marks_on(self, old_id: str) -> list[Mark]:
        return [*self.inner.marks_on(old_id), *self._of([old_id])]

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        return [
            replace(each, edges=(*each.edges, *(mark.as_edge() for mark in self._of([each.id]))))
            for each in self.inner.capture(memory_ids)
        ]

    def mark_in(self, edge: Edge) -> Mark | None:
        return _retirement_in(edge) or self.inner.mark_in(edge)

    def mark(self, mark: Mark, check: Check) -> None:
        if mark.is_retirement:
            check(self)
            self._change(add=[mark])
        else:
            self.inner.mark(mark, lambda view: check(self))

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        if new_id != old_id and self.inner.marks_on(old_id):
            self.inner.unmark(old_id, new_id)
        if new_id in (None, old_id):
            self._change(remove=self._of([old_id]))

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check) -> None:
        self.inner.purge(captures, forwarded, lambda view: check(self))
        self._change(remove=self._of([capture.id for capture in captures]))

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> Mapping[str, str]:
        self._change(remove=self._of([each.as_id for each in returning]))
        notes = self.inner.restore(returning, [e for e in edges if not _retirement_in(e)], withdrawn)
        self._change(add=list(filter(None, map(_retirement_in, edges))))
        return notes

    def correct(self, capture: Capture, text: str, check: Check) -> None:
        in_store = tuple(edge for edge in capture.edges if not _retirement_in(edge))
        self.inner.correct(replace(capture, edges=in_store), text, lambda view: check(self))
        self._change(remove=self._of([capture.id]))

    def undo_correction(self, capture: Capture, now_id: str, marks: Sequence[Edge], check: Check) -> None:
        in_store = [edge for edge in marks if not _retirement_in(edge)]
        self.inner.undo_correction(capture, now_id, in_store, lambda view: check(self))
        self._change(add=list(filter(None, map(_retirement_in, marks))))

    def _of(self, memory_ids: Sequence[str]) -> list[Mark]:
        return [self._retired[memory_id] for memory_id in memory_ids if memory_id in self._retired]

    def _change(self, add: Sequence[Mark] = (), remove: Sequence[Mark] = ()) -> None:
        if add or remove:
            self.journal.change(self.store, add, remove)
            self._load()

    def _load(self) -> None:
        self._retired = {mark.old: mark for mark in self.journal.all(self.store)}
