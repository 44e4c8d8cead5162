"""What every kind of store provides."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol, runtime_checkable

from webapp.domain import Capacity, Capture, Edge, Forgotten, Mark, Memory, Returning, Store, StoreView
from webapp.settings import Settings

MOST_AT_ONCE = 1000
"""Memories in one write. Smaller writes rewrite the same index pages, and so hold the lock longer in all."""

Check = Callable[[StoreView], None]
"""Called by a writer at the last moment before it writes. Raising stops the write."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A store's live memories, in the order in which they were stored, and its marks by old id."""

    memories: Mapping[str, Memory] = field(default_factory=dict)
    marks: Mapping[str, Sequence[Mark]] = field(default_factory=dict)
    mark_caveat: str = ""
    """Set where a mark does not change what the agent recalls: why, and what would."""
    removal_command: tuple[str, ...] = ()
    """How the store's own tool deletes a memory, whose id comes last."""
    purge_caveat: str = ""
    """What could undo a purge, for its confirmation."""
    warning: str = ""
    """Something beside its memories could not be read."""
    has_decay: bool = False
    decay_levels: tuple[tuple[str, float], ...] = ()
    """The strengths at which the agent itself acts, by name."""
    has_experts: bool = False
    reuses_ids: bool = False
    """Another text under the same id is another memory, and not an edit."""
    capacity: Capacity | None = None
    forgotten: Sequence[Forgotten] = ()

    def memory(self, memory_id: str) -> Memory | None:
        return self.memories.get(memory_id)

    def marks_on(self, old_id: str) -> Sequence[Mark]:
        return self.marks.get(old_id, ())


@dataclass(frozen=True)
class Discovery:
    stores: Sequence[Store] = ()
    errors: Sequence[str] = ()
    """Places that should hold stores and could not be searched."""
    places: Sequence[str] = ()


class Reader(Protocol):
    """Has no way to write."""

    def fingerprint(self) -> Hashable | None:
        """Changes whenever the store does, without opening it. None when that cannot be told."""

    def read(self) -> Snapshot: ...


class Writer(StoreView, Protocol):
    """Carries writes out. Whether they are allowed is for the `check` to say."""

    @property
    def most_at_once(self) -> int:
        """How many memories one purge or restore may take."""

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        """Each as it will be once those before it are gone. Raises Stale if one is not live."""

    def mark_in(self, edge: Edge) -> Mark | None: ...

    def edges_in(self, capture: Capture) -> Sequence[Edge]:
        """The edges that are saved in its record."""

    def mark(self, mark: Mark, check: Check) -> None: ...

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        """Removes the memory's marks, or only the one by `new_id`."""

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check, /) -> None:
        """Records `forwarded` and removes the memories last captured. Raises Stale if one has changed."""

    def id_for_restore(self, capture: Capture) -> str:
        """The memory's own id, or a new one if another memory has taken it."""

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> Mapping[str, str]:
        """In one step: brings the memories back, adds `edges`, and removes the `withdrawn` (old, new) marks.

        Returns, by id, what a person should know of any that is not as it was.
        """


@runtime_checkable
class PlainWriter(Protocol):
    """For a store with no room for marks, whose ids come from its texts. Our state keeps its marks."""

    def ids(self) -> Sequence[str]:
        """In the store's order."""

    def memory(self, memory_id: str) -> Memory | None: ...

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]: ...

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        """Calls `check` under the store's lock."""

    def put_back(self, captures: Sequence[Capture]) -> None: ...


class Protecting(Protocol):
    """A writer of a kind that `keeps_protection`."""

    def protect(self, memory: Memory, protected: bool) -> None:
        """Raises Refused if its text has changed."""


class Immunising(Protocol):
    """A writer of a kind that `prunes`, whose own immunity makes a protection hold."""

    def before_immunity(self, memory_id: str) -> str | None:
        """What `undo_immunity` will need. None if the memory is immune already."""

    def immunise(self, memory_id: str) -> None: ...

    def undo_immunity(self, memory_id: str, before: str) -> None: ...


class Archiving(Protocol):
    """A writer of a kind that `has_archive`."""

    def bring_back(self, key: str, now: datetime) -> str:
        """Returns the id that it now has."""

    def erase_forgotten(self, texts: Collection[str]) -> None: ...


class Moving(Protocol):
    """A writer of a store that `has_experts`."""

    def move(self, memory_id: str, expert: str) -> None: ...


class StoreChanged(Exception):
    """The store moved on since the capture, so the journal does not yet hold what would be removed."""


def edges_by_memory(memory_ids: Sequence[str], edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    """Each edge under the first of its ends to be purged, so that it is captured once."""
    turn = {memory_id: at for at, memory_id in enumerate(memory_ids)}
    owned: dict[str, list[Edge]] = {memory_id: [] for memory_id in memory_ids}
    for edge in edges:
        owned[min(edge.source, edge.target, key=lambda end: turn.get(end, len(turn)))].append(edge)
    return owned


@dataclass(frozen=True)
class Kind:
    discover: Callable[[Settings], Discovery]
    reader: Callable[[Store], Reader]
    writer: Callable[[Store, Settings], AbstractContextManager[Writer | PlainWriter]]
    paths: Callable[[Path, str], Sequence[Path]]
    """Where a store would be, given its data dir and local name."""
    keeps_marks: bool = True
    """False goes with a PlainWriter."""
    keeps_protection: bool = False
    prunes: bool = False
    """Its own tool deletes memories that are not immune."""
    has_archive: bool = False
