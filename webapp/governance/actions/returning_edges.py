"""Chooses the edges that go back with a restore: those whose two ends will be live. The others wait."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from webapp.domain import Edge, StoreView
from webapp.state.journal import Entry, Restoration


class ReturningEdges:
    def __init__(
        self, view: StoreView, restorations: Mapping[str, Restoration], entries: Sequence[Entry]
    ) -> None:
        """`restorations` is by the id at the purge. `entries` is all that was ever purged from the store."""
        self.edges: list[Edge] = []
        self._view, self._restorations = view, restorations
        self._in_trash = {entry.memory_id: entry.text for entry in entries if entry.in_trash}
        self._renamed = [entry for entry in entries if entry.restored_as not in (None, entry.memory_id)]
        self._marks: set[tuple[str, str]] = set()
        self._live_id = cache(self._find_live_id)

    def marks(self, old_id: str, new_id: str) -> bool:
        """Whether a mark between the two is among those that return."""
        return (old_id, new_id) in self._marks

    def take_waiting(self, waiting: Mapping[int, Edge]) -> None:
        restorations = self._restorations
        for edge_id, edge in waiting.items():
            if edge.marks and edge.marks in restorations and not restorations[edge.marks].keeps_marks:
                if edge.unmarked is None:
                    continue
                edge = Edge(edge.source, edge.target, edge.unmarked)
            if self._take(edge):
                owner = (
                    restorations.get(edge.source)
                    or restorations.get(edge.target)
                    or next(iter(restorations.values()))
                )
                owner.returning_edges.append(edge_id)

    def take_saved(self, restoration: Restoration, saved: Iterable[Edge]) -> None:
        """A saved edge has the ids of the time of the purge. A restore since then may have changed one."""
        now = {e.memory_id: str(e.restored_as) for e in self._renamed if e.id > restoration.entry.id}
        for edge in saved:
            if now:
                edge = replace(
                    edge, source=now.get(edge.source, edge.source), target=now.get(edge.target, edge.target)
                )
            if not self._take(edge):
                restoration.edges_left_waiting.append(edge)

    def _take(self, edge: Edge) -> bool:
        source, target = self._live_id(edge.source), self._live_id(edge.target)
        if not (source and target):
            return False
        self.edges.append(Edge(source, target, edge.data))
        if edge.marks:
            self._marks.add((source, target) if edge.marks == edge.source else (target, source))
        return True

    def _find_live_id(self, end: str) -> str | None:
        if end in self._restorations:
            return self._restorations[end].as_id
        memory = self._view.memory(end)
        # An unrelated memory may have taken the id of one that is still in Trash.
        return end if memory and self._in_trash.get(end, memory.text) == memory.text else None
