"""What every kind of store provides."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol, runtime_checkable

from webapp.model import Capacity, Capture, Edge, Forgotten, Mark, Memory, Store, StoreView
from webapp.settings import Settings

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
    is_in_order: bool = False
    """Its memories have no dates, and their order is that of their age."""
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

    def marks_by(self, new_id: str) -> Sequence[Mark]: ...

    def capture(self, memory_id: str) -> Capture | None: ...

    def mark(self, mark: Mark, check: Check) -> None: ...

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        """Removes the memory's marks, or only the one by `new_id`."""

    def purge(self, capture: Capture, forwarded: Sequence[Mark], check: Check) -> None:
        """Records `forwarded` and removes the memory. Raises Stale if it no longer matches `capture`."""

    def id_for_restore(self, capture: Capture) -> str:
        """The memory's own id, or a new one if another memory has taken it."""

    def restore(
        self, capture: Capture, as_id: str, edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> None:
        """In one step: brings the memory back, adds `edges`, and removes the `withdrawn` (old, new) marks."""


@runtime_checkable
class PlainWriter(Protocol):
    """For a store with no room for marks, whose ids come from its texts. Our state keeps its marks."""

    def ids(self) -> Sequence[str]:
        """In the store's order."""

    def memory(self, memory_id: str) -> Memory | None: ...

    def capture(self, memory_id: str) -> Capture | None: ...

    def remove(self, capture: Capture, check: Callable[[], None]) -> None:
        """Calls `check` under the store's lock."""

    def put_back(self, capture: Capture) -> None: ...


class Protecting(Protocol):
    """A writer of a kind that `keeps_protection`."""

    def protect(self, memory: Memory, protected: bool) -> None:
        """Raises Refused if its text has changed."""


class Archiving(Protocol):
    """A writer of a kind that `has_archive`."""

    def bring_back(self, key: str, now: datetime) -> str:
        """Returns the id that it now has."""

    def erase_forgotten(self, keys: Sequence[str]) -> None: ...


class Moving(Protocol):
    """A writer of a store that `has_experts`."""

    def move(self, memory_id: str, expert: str) -> None: ...


class Stale(Exception):
    """The store moved on since the capture, so the journal does not yet hold what would be removed."""


@dataclass(frozen=True)
class Kind:
    discover: Callable[[Settings], Discovery]
    reader: Callable[[Store], Reader]
    writer: Callable[[Store, Settings], AbstractContextManager[Writer | PlainWriter]]
    keeps_marks: bool = True
    """False goes with a PlainWriter."""
    keeps_protection: bool = False
    has_archive: bool = False
