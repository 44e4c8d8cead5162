"""Makes a whole writer of one whose store has no room for marks, by keeping them in our state.

The two cannot change in one step. The steps are ordered so that a crash between them leaves each marked
memory with a mark that leads to a live successor, or with none.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from webapp.model import Capture, Edge, Mark, Memory
from webapp.state.kept_marks import KeptMarks
from webapp.stores.base import Check, PlainWriter


@dataclass(frozen=True)
class MarkKeeper:
    plain: PlainWriter
    kept: KeptMarks
    store: str

    def memory(self, memory_id: str) -> Memory | None:
        return self.plain.memory(memory_id)

    def marks_on(self, old_id: str) -> list[Mark]:
        return [mark for mark in self._marks() if mark.old == old_id]

    def marks_by(self, new_id: str) -> list[Mark]:
        return [mark for mark in self._marks() if mark.new == new_id]

    def capture(self, memory_id: str) -> Capture | None:
        capture = self.plain.capture(memory_id)
        return capture and replace(capture, edges=tuple(mark.as_edge() for mark in self._touching(memory_id)))

    def mark(self, mark: Mark, check: Check) -> None:
        check(self)
        self._change(add=[mark])

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        self._change(remove=[m for m in self.marks_on(old_id) if new_id in (None, m.new)])

    def purge(self, capture: Capture, forwarded: Sequence[Mark], check: Check) -> None:
        self._change(add=forwarded)
        self.plain.remove(capture, lambda: check(self))
        self._change(remove=self._touching(capture.id))

    def id_for_restore(self, capture: Capture) -> str:
        return capture.id

    def restore(
        self, capture: Capture, as_id: str, edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> None:
        self._change(remove=self.marks_on(as_id))
        self.plain.put_back(capture)
        self._change(map(Mark.from_edge, edges), [m for m in self._marks() if (m.old, m.new) in withdrawn])

    def _marks(self) -> list[Mark]:
        return self.kept.all(self.store, self.plain.ids())

    def _change(self, add: Iterable[Mark] = (), remove: Iterable[Mark] = ()) -> None:
        self.kept.change(self.store, self.plain.ids(), add, remove)

    def _touching(self, memory_id: str) -> list[Mark]:
        return self.marks_on(memory_id) + self.marks_by(memory_id)
