"""A purge: plan it, show the plan, and carry out exactly what was confirmed."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from webapp.display import count
from webapp.domain import Refusal, Store
from webapp.errors import Problem, Refused, StateError
from webapp.governance import moves, rules
from webapp.governance.actions.groups import Groups
from webapp.governance.actions.outcome import Outcome
from webapp.governance.actions.removals import Removals
from webapp.governance.actions.writers import Writers
from webapp.governance.recovery import reconcile
from webapp.governance.store_state import AllStores, StoredMemory, StoreState
from webapp.governance.workspace import Workspace


@dataclass(frozen=True)
class Confirmed:
    """One line of a confirmation, as a front end hands it back."""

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
    def confirmed(self) -> list[Confirmed]:
        return [Confirmed(store.uid, item.memory.id, item.shown_digest) for store, item in self.items]

    @property
    def refusals(self) -> list[Refusal]:
        return [Refusal(target.memory.id, reason) for target, reason in self.refused]


def plan(all_stores: AllStores, named: Sequence[StoredMemory] | None = None, by_person: bool = True) -> Plan:
    """What a purge of the named memories, or else of all marked ones, would do. Changes nothing.

    An agent's list is not the person's naming, so a partial mark must then stand alone (rule 3).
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
                result.refused.append((StoredMemory(state, state.snapshot.memories[memory_id]), str(refusal)))
        # Oldest version first, so that no mark has to be forwarded within the batch.
        order: TopologicalSorter[str] = TopologicalSorter()
        for mark in admitted.values():
            order.add(mark.new, mark.old)
        items = [purge_rules.assess(i, admitted) for i in order.static_order() if i in admitted]
        result.items += [(state.store, item) for item in items]
        result.notes += [note for note in _notes(state, items) if items and note not in result.notes]
    return result


def _notes(state: StoreState, items: Sequence[rules.Purgeable]) -> Iterator[str]:
    if capacity := state.snapshot.capacity:
        freed = capacity.freed_by([item.memory.text for item in items])
        yield (
            f"{state.store.label}: frees {freed:,} characters, "
            f"leaving {capacity.used - freed:,} of {capacity.limit:,} in use."
        )
    if lapsed := state.lapsed_protections:
        yield (
            f"{state.store.label}: {count(len(lapsed), 'memory')} that you protected changed or went. "
            "Check that no new version is in this list."
        )
    if state.snapshot.purge_caveat:
        yield state.snapshot.purge_caveat


def purge(
    workspace: Workspace, confirmed: Sequence[Confirmed], on_step: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome(batch=f"{workspace.now():%Y%m%d}-{secrets.token_hex(4)}")
    shown_digests: dict[str, dict[str, str]] = defaultdict(dict)
    for line in confirmed:
        shown_digests[line.store][line.id] = line.shown_digest
    with outcome.until_interrupted(), Writers(workspace) as writers:
        for uid, shown in shown_digests.items():
            try:
                store = workspace.store(uid)
                moves.require_answered(moves.questions(workspace), uid)
                removal = Removals(workspace, store, str(outcome.batch), shown)
            except Problem as problem:
                outcome.refuse(shown, problem)
            else:
                Groups(writers, outcome, on_step).write(store, list(shown), str, removal.run)
    with suppress(StateError):  # On a full disk, the person must still hear what was done.
        if outcome.is_interrupted:
            reconcile(workspace)
        entries = workspace.journal.batch(str(outcome.batch))
        if outcome.is_interrupted:  # It may have come between a write and our note of it.
            outcome.done = [entry.memory_id for entry in entries]
        outcome.batch = outcome.batch if entries else None
    return outcome
