"""What each kind of store must provide. `Kind`, at the end, is all that other packages know of it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol

from webapp.domain import Capture, Edge, Flag, Forgotten, Mark, Memory, Returning, Store, StoreView
from webapp.settings import AddedStore, Settings
from webapp.stores.capacity import Capacity

MOST_AT_ONCE = 1000
"""Memories in one write. Smaller writes would rewrite the same index pages, and lock for longer in total."""

Check = Callable[[StoreView], None]
"""Called by a writer at the last moment before it writes. Raising stops the write."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A store's live memories, in the order in which they were stored, and its marks by old id."""

    memories: Mapping[str, Memory] = field(default_factory=dict)
    marks: Mapping[str, Sequence[Mark]] = field(default_factory=dict)
    mark_caveat: str = ""
    """Set where a mark does not change what the agent recalls: why, and what would."""
    warning: str = ""
    """Set if the memories were read, but another file of the store could not be."""
    capacity: Capacity | None = None
    forgotten: Sequence[Forgotten] = ()
    flags: Sequence[Flag] = ()
    """Those that only this kind of store can tell, such as `unloaded`."""
    purge_notes: Mapping[str, str] = field(default_factory=dict)
    """What else the confirmation of a memory's purge must say, by its id."""
    project_dir: Path | None = None
    """The folder that its memories' relative paths start from, if it belongs to one project."""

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
    """An inspection is given only this, so it has no way to write."""

    def fingerprint(self) -> Hashable | None:
        """Changes whenever the store does, without opening it. None when that cannot be told."""

    def read(self) -> Snapshot: ...


class Writer(StoreView, Protocol):
    """Carries writes out. Whether they are allowed is for the `check` to say."""

    @property
    def most_at_once(self) -> int:
        """How many memories one purge or restore may take."""

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        """Saves what a restore needs, for removal in this order. Raises StoreChanged if one is not live."""

    def mark_in(self, edge: Edge) -> Mark | None: ...

    def edges_in(self, capture: Capture) -> Sequence[Edge]:
        """The edges, other than marks, that the capture's record holds."""

    def mark(self, mark: Mark, check: Check) -> None: ...

    def unmark(self, old_id: str, new_id: str | None = None) -> None:
        """Removes the memory's marks, or only the one by `new_id`."""

    def purge(self, captures: Sequence[Capture], forwarded: Sequence[Mark], check: Check, /) -> None:
        """Adds the `forwarded` marks and removes the memories. Raises StoreChanged if one differs."""

    def id_for_restore(self, capture: Capture) -> str:
        """The memory's own id, or a new one if another memory has taken it."""

    def restore(
        self, returning: Sequence[Returning], edges: Sequence[Edge], withdrawn: Sequence[tuple[str, str]]
    ) -> Mapping[str, str]:
        """In one step: brings the memories back, adds `edges`, and removes the `withdrawn` (old, new) marks.

        Returns a note, by id, for each memory that could not come back exactly as it was.
        """

    def correct(self, capture: Capture, text: str, check: Check, /) -> None:
        """Replaces the text, renews what was derived from it, and removes the capture's marks.

        Raises StoreChanged if the memory differs from the capture.
        """

    def undo_correction(self, capture: Capture, now_id: str, marks: Sequence[Edge], check: Check, /) -> None:
        """Puts back the captured text, what was derived from it, and `marks`. Later use is kept."""


class PlainWriter(Protocol):
    """For a store with no room for marks, which our journal then keeps. Its ids must come from its texts."""

    def memory(self, memory_id: str) -> Memory | None: ...

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]: ...

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        """Calls `check` under the store's lock."""

    def put_back(self, captures: Sequence[Capture]) -> None: ...

    def correct(self, capture: Capture, text: str, check: Callable[[], None]) -> None: ...

    def undo_correction(self, capture: Capture, now_id: str, check: Callable[[], None]) -> None: ...


class Protecting(Protocol):
    """A writer of a kind that `keeps_protection`."""

    def protect(self, memory: Memory, protected: bool) -> None:
        """Raises Refused if its text has changed."""


class Immunising(Protocol):
    """A writer of a kind that `prunes`. It makes a protected memory immune to that pruning."""

    def before_immunity(self, memory_id: str) -> str | None:
        """What `undo_immunity` will need. None if the memory is immune already."""

    def immunise(self, memory_id: str) -> None: ...

    def undo_immunity(self, memory_id: str, before: str) -> None: ...


class Lifting(Protocol):
    """A writer of a kind whose memories can have an `immunity`."""

    def before_lift(self, memory_id: str) -> str:
        """What `undo_lift` will need."""

    def lift(self, memory_id: str, before: str, check: Check) -> None:
        """Raises StoreChanged if `before` is out of date."""

    def undo_lift(self, memory_id: str, before: str, check: Check) -> None: ...


class PlainLifting(Protocol):
    """`Lifting`, for a PlainWriter."""

    def before_lift(self, memory_id: str) -> str: ...

    def lift(self, memory_id: str, check: Callable[[], None]) -> None: ...

    def undo_lift(self, memory_id: str, before: str, check: Callable[[], None]) -> None: ...


class Archiving(Protocol):
    """A writer of a kind that `has_archive`."""

    def bring_back(self, key: str, now: datetime) -> tuple[str, str]:
        """Returns the id that the memory now has, and a note on how it differs from before."""

    def erase_forgotten(self, texts: Collection[str]) -> None: ...


class Moving(Protocol):
    """A writer of a kind that `has_experts`."""

    def move(self, memory_id: str, expert: str) -> None: ...


class StoreChanged(Exception):
    """The store has changed since the capture, so the journal's copy is not what would be removed."""


def edges_by_memory(memory_ids: Sequence[str], edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    """Assigns each edge to whichever of its ends is purged first, so that it is captured only once."""
    turn = {memory_id: at for at, memory_id in enumerate(memory_ids)}
    owned: dict[str, list[Edge]] = {memory_id: [] for memory_id in memory_ids}
    for edge in edges:
        owned[min(edge.source, edge.target, key=lambda end: turn.get(end, len(turn)))].append(edge)
    return owned


@dataclass(frozen=True)
class Kind:
    name: str
    """The start of its stores' keys."""
    program: str
    """The program that owns such stores, as messages name it."""
    reader: Callable[[Store], Reader]
    writer: Callable[[Store, Settings], AbstractContextManager[Writer | PlainWriter]]
    paths: Callable[[Path, str], Sequence[Path]] = lambda folder, name: [folder / name]
    """Where a store would be, given its data dir and local name."""
    discover: Callable[[Settings], Discovery] = lambda settings: Discovery()
    """The stores that are read without being added."""
    find: Callable[[], Sequence[AddedStore]] = tuple
    """The stores on this machine that the person could add."""
    stores_at: Callable[[Path], Sequence[AddedStore]] = lambda path: ()
    """What `add` of a resolved path means, if it is of this kind. Raises Refused if it must not be added."""
    label: Callable[[str], str] = str
    """An added store's label, given its name."""
    short_name: Callable[[str], str] = str
    """Shortens a store's name for tables."""
    is_alias: Callable[[str, Store], bool] = lambda typed, store: False
    """Whether --store means this store, though it is neither its key nor its label."""
    settings: Mapping[str, Callable[[Settings], str]] = field(default_factory=dict)
    """The settings that only this kind reads, each with a function that says what its value does."""
    check_text: Callable[[Snapshot, Memory, str], None] = lambda snapshot, memory, text: None
    """Raises Refused if the store cannot take this text in place of the memory's."""
    text_as_stored: Callable[[Store, Memory, str], str] = lambda store, memory, text: text
    """A corrected text as it would be read back: with its heading, say. It may also raise Refused."""
    corrected_id: Callable[[Memory, str], str] = lambda memory, text: memory.id
    """The id that a memory has once it has this text."""
    text_key: Callable[[str], str] | None = None
    """Set if a move or a new heading changes an id. It gives the part that comes from the words alone."""
    with_purged_neighbours: Callable[[Sequence[Capture], Sequence[Capture]], Sequence[Capture]] | None = None
    """Tells captures of the earlier ones that stood beside them, so that they can return in any order."""
    with_summaries: Callable[[Capture, Mapping[str, str]], Capture] = lambda capture, summaries: capture
    """Makes a correction of this capture also replace these of its `Memory.summaries`."""

    is_added: bool = False
    """Its stores are read only once the person adds them."""
    keeps_marks: bool = True
    """If not, its writer is a PlainWriter."""
    keeps_retirements: bool = False
    """If not, our journal keeps them."""
    keeps_protection: bool = False
    prunes: bool = False
    """Its program deletes memories that are not immune."""
    has_archive: bool = False
    has_experts: bool = False
    has_decay: bool = False
    decay_levels: tuple[tuple[str, float], ...] = ()
    """The strengths at which its program acts, by name, highest first."""
    decay_note: str = ""
    """Shown with its curves: how its memories fade, and what its records do not tell."""
    reuses_ids: bool = False
    """Another text under the same id is another memory, and not an edit."""

    why_never_written: str = ""
    """Set if its own agent must make every change. The person then gets a message to paste."""
    mark_effect: str = ""
    """What a mark does for recall, where the snapshot has no `mark_caveat`."""
    purge_caveat: str = ""
    """Shown before a purge: what could undo it."""
    correction_caveat: str = ""
    lift_effect: str = ""
    """Shown before a lift: what it changes in the store."""
    when_full: str = ""
    """What its program does at the cap."""
    erase_caveat: str = ""
    """Shown after an erasure: where the store itself still has the text."""
    on_vanished: str = "{} edited or removed outside Mnemon GC."
    """A report's sentence on memories that went without a purge. `{}` is their count."""
    on_returned: str = "A running agent may write its own copy back: stop it, then purge again."
