"""Makes a whole writer of one whose store has no room for marks, by keeping them in our state.

The two cannot change in one step. The steps are ordered so that a crash between them leaves each marked
memory with a mark that leads to a live successor, or with none.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from webapp.domain import Capture, Edge, Mark, Memory, Returning
from webapp.state.journal_marks import JournalMarks
from webapp.stores.base import MOST_AT_ONCE, Check, PlainWriter, edges_by_memory


@dataclass(frozen=True)
class JournalMarksWriter:
    plain: PlainWriter
    kept: JournalMarks
    store: str
    most_at_once = MOST_AT_ONCE

    def memory(self, memory_id: str) -> Memory | None:
        return self.plain.memory(memory_id)

    def marks_on(self, old_id: str) -> list[Mark]:
        return [mark for mark in self._marks() if mark.old == old_id]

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
        self._change(add=[mark])

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        self._change(remove=[m for m in self.marks_on(old_id) if new_id in (None, m.new)])

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check) -> None:
        self._change(add=forwarded)
        self.plain.remove(captures, lambda: check(self))
        self._change(remove=self._touching([capture.id for capture in captures]))

    def id_for_restore(self, capture: Capture) -> str:
        return capture.id

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> dict[str, str]:
        ids = {each.as_id for each in returning}
        self._change(remove=[mark for mark in self._marks() if mark.old in ids])
        self.plain.put_back([each.capture for each in returning])
        marks = [mark for mark in map(Mark.from_edge, edges) if (mark.old, mark.new) not in withdrawn]
        self._change(marks, [mark for mark in self._marks() if (mark.old, mark.new) in withdrawn])
        return {}

    def _marks(self) -> list[Mark]:
        return self.kept.all(self.store, self.plain.ids())

    def _change(self, add: Iterable[Mark] = (), remove: Iterable[Mark] = ()) -> None:
        self.kept.change(self.store, self.plain.ids(), add, remove)

    def _touching(self, memory_ids: Sequence[str]) -> list[Mark]:
        return [mark for mark in self._marks() if mark.old in memory_ids or mark.new in memory_ids]
