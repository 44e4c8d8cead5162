"""A purge: plan it, show the plan, and carry out exactly what was confirmed."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from webapp.errors import Problem, Refused, StateError
from webapp.governance import moves, rules
from webapp.governance.groups import Groups
from webapp.governance.outcome import Outcome
from webapp.governance.reconcile import reconcile
from webapp.governance.removals import Removals
from webapp.governance.standing import Standing, Survey, Target
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers
from webapp.model import Refusal, Store
from webapp.phrases import count


@dataclass(frozen=True)
class Confirmed:
    """One line of a confirmation, as a front end hands it back."""

    store: str
    id: str
    seal: str


@dataclass
class Plan:
    items: list[tuple[Store, rules.Purgeable]] = field(default_factory=list)
    refused: list[tuple[Target, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What else a confirmation must say."""

    @property
    def confirmed(self) -> list[Confirmed]:
        return [Confirmed(store.uid, item.memory.id, item.seal) for store, item in self.items]

    @property
    def refusals(self) -> list[Refusal]:
        return [Refusal(target.memory.id, reason) for target, reason in self.refused]


def plan(survey: Survey, named: Sequence[Target] | None = None, by_person: bool = True) -> Plan:
    """What a purge of the named memories, or else of all marked ones, would do. Changes nothing.

    An agent's list is not the person's naming, so a partial mark must then stand alone (rule 3).
    """
    is_named = named is not None and (by_person or len(named) == 1)
    result = Plan()
    for standing in survey.standings:
        wanted = (
            standing.marks if named is None else [t.memory.id for t in named if t.store == standing.store]
        )
        purge_rules = standing.purge_rules
        admitted = {}
        for memory_id in dict.fromkeys(wanted):
            try:
                moves.require_answered(survey.moves, standing.store.uid)
                admitted[memory_id] = purge_rules.admit(memory_id, named=is_named)
            except Refused as refusal:
                result.refused.append((Target(standing, standing.snapshot.memories[memory_id]), str(refusal)))
        # Oldest version first, so that no mark has to be forwarded within the batch.
        order: TopologicalSorter[str] = TopologicalSorter()
        for mark in admitted.values():
            order.add(mark.new, mark.old)
        items = [purge_rules.assess(i, admitted) for i in order.static_order() if i in admitted]
        result.items += [(standing.store, item) for item in items]
        result.notes += [note for note in _notes(standing, items) if items and note not in result.notes]
    return result


def _notes(standing: Standing, items: Sequence[rules.Purgeable]) -> Iterator[str]:
    if capacity := standing.snapshot.capacity:
        freed = capacity.freed_by([item.memory.text for item in items])
        yield (
            f"{standing.store.label}: frees {freed:,} characters, "
            f"leaving {capacity.used - freed:,} of {capacity.limit:,} in use."
        )
    if lapsed := standing.lapsed_protections:
        yield (
            f"{standing.store.label}: {count(len(lapsed), 'memory')} that you protected changed or went. "
            "Check that no new version is in this list."
        )
    if standing.snapshot.purge_caveat:
        yield standing.snapshot.purge_caveat


def purge(
    workspace: Workspace, confirmed: Sequence[Confirmed], on_step: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome(batch=f"{workspace.now():%Y%m%d}-{secrets.token_hex(4)}")
    seals: dict[str, dict[str, str]] = defaultdict(dict)
    for line in confirmed:
        seals[line.store][line.id] = line.seal
    with outcome.until_interrupted(), Writers(workspace) as writers:
        for uid, shown in seals.items():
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
