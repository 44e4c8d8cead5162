"""What a purge would do, for the person to confirm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from webapp.display import count
from webapp.domain import Refusal, Store
from webapp.errors import Refused
from webapp.governance import moves, rules
from webapp.governance.all_stores import AllStores
from webapp.governance.store_state import StoredMemory, StoreState
from webapp.stores import KINDS


@dataclass(frozen=True)
class Confirmed:
    """One memory that the person confirmed, as a front end hands it back."""

    store: str
    id: str
    shown_digest: str


@dataclass
class Plan:
    items: list[tuple[Store, rules.Purgeable]] = field(default_factory=list)
    refused: list[tuple[StoredMemory, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What else a confirmation must say."""

    @property
    def requested(self) -> int:
        """How many of the items are in stores that we never write, and so go into a message."""
        return sum(map(self.is_requested, (store for store, _ in self.items)))

    @property
    def purged(self) -> int:
        return len(self.items) - self.requested

    @staticmethod
    def is_requested(store: Store) -> bool:
        return bool(KINDS[store.kind].why_never_written)

    @property
    def question(self) -> str:
        purge = f"Purge {count(self.purged, 'memory')}"
        if self.purged and self.requested:
            return f"{purge}, and make a message that asks your agent to remove {self.requested:,} more?"
        if self.requested:
            return f"Make a message that asks your agent to remove {count(self.requested, 'memory')}?"
        return f"{purge}?"

    @property
    def confirmed(self) -> list[Confirmed]:
        return [Confirmed(store.uid, item.memory.id, item.shown_digest) for store, item in self.items]

    @property
    def refusals(self) -> list[Refusal]:
        return [Refusal(stored.memory.id, reason) for stored, reason in self.refused]


def plan(all_stores: AllStores, named: Sequence[StoredMemory] | None = None, by_person: bool = True) -> Plan:
    """What a purge of the named memories, or else of all marked ones, would do. Changes nothing.

    A partly superseded memory must be named by the person, or be the only one that an agent names (rule 3).
    """
    is_named = named is not None and (by_person or len(named) == 1)
    result = Plan()
    for state in all_stores.states:
        wanted = state.marks if named is None else [t.memory.id for t in named if t.store == state.store]
        purge_rules = state.purge_rules
        admitted = {}
        for memory_id in dict.fromkeys(wanted):
            try:
                moves.require_answered(all_stores.moves, state.store.uid)
                admitted[memory_id] = purge_rules.admit(memory_id, named=is_named)
            except Refused as refusal:
                stored = StoredMemory(state, state.snapshot.memories[memory_id])
                result.refused.append((stored, _with_advice(stored, str(refusal))))
        # Oldest version first, so that no mark has to be forwarded within the batch.
        order: TopologicalSorter[str] = TopologicalSorter()
        for mark in admitted.values():
            order.add(mark.new, *{mark.old} - {mark.new})
        items = [purge_rules.assess(i, admitted) for i in order.static_order() if i in admitted]
        result.items += [(state.store, item) for item in items]
        result.notes += [note for note in _notes(state, items) if items and note not in result.notes]
    return result


def _with_advice(stored: StoredMemory, reason: str) -> str:
    state, memory = stored.state, stored.memory
    if (mark := state.marks.get(memory.id)) and state.immunity(memory):
        return f"{reason} {state.advice_on_immune(memory, mark)}"
    return reason


def _notes(state: StoreState, items: Sequence[rules.Purgeable]) -> Iterator[str]:
    if why := state.kind.why_never_written:
        yield (
            f"Nothing will be written to {state.store.label}. {why} So you get a message to paste to your "
            "agent, which removes the entries itself. They do not go to Trash."
        )
    if (capacity := state.snapshot.capacity) and capacity.measures_text:
        freed = capacity.freed_by([item.memory.text for item in items])
        yield (
            f"{state.store.label}: frees {count(freed, capacity.unit)}, "
            f"leaving {capacity.used - freed:,} of {capacity.limit:,} in use."
        )
    going = {item.memory.id for item in items}
    retired = {item.memory.id for item in items if item.mark.is_retirement}
    for mark in (m for m in state.marks.values() if m.new in retired and m.old not in going):
        yield f"The mark on {mark.old[:8]} lapses with its retired successor, and it counts as current again."
    if lapsed := state.lapsed_protections:
        yield (
            f"{state.store.label}: {count(len(lapsed), 'memory')} that you protected changed or went. "
            "Check that no new version is in this list."
        )
    yield from filter(None, (state.snapshot.purge_notes.get(item.memory.id) for item in items))
    if state.kind.purge_caveat:
        yield state.kind.purge_caveat
