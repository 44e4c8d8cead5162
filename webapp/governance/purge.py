"""A purge: plan it, show the plan, and carry out exactly what was confirmed."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from webapp.errors import Refused, StateError, StoreError
from webapp.governance import rules
from webapp.governance.outcome import Outcome
from webapp.governance.standing import Standing, Survey, Target, standing_of
from webapp.governance.workspace import Workspace
from webapp.governance.writing import Writers
from webapp.model import Mark, Refusal, Store, StoreView, digest, dismissal
from webapp.state.journal import Removal
from webapp.stores.base import Stale, Writer

_ATTEMPTS = 3
_LOST_ON_THE_WAY = "whatever it shares with its first successor, which was only partly superseded."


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
    if standing.snapshot.purge_caveat:
        yield standing.snapshot.purge_caveat


def purge(
    workspace: Workspace, confirmed: Sequence[Confirmed], on_step: Callable[[], None] = lambda: None
) -> Outcome:
    outcome = Outcome()
    batch = f"{workspace.now():%Y%m%d}-{secrets.token_hex(4)}"
    members = defaultdict(set)
    for line in confirmed:
        members[line.store].add(line.id)
    standings: dict[str, Standing] = {}
    with Writers(workspace) as writers:
        for line in confirmed:
            with outcome.attempt(line.id):
                if line.store not in standings:
                    standings[line.store] = standing_of(
                        workspace, workspace.store(line.store), workspace.settings()
                    )
                standing = standings[line.store]
                with writers.change(standing.store) as writer:
                    _Purge(workspace, writer, standing, batch, members[line.store], line).run()
                outcome.done.append(line.id)
            on_step()
    outcome.batch = batch
    with suppress(StateError):  # On a full disk, the person must still hear what was done.
        outcome.batch = batch if workspace.journal.batch(batch) else None
    return outcome


@dataclass(frozen=True)
class _Purge:
    """The purge of one memory."""

    workspace: Workspace
    writer: Writer
    standing: Standing
    batch: str
    members: set[str]
    line: Confirmed

    def run(self) -> None:
        workspace, journal = self.workspace, self.workspace.journal
        protected = workspace.decisions.protected(self.line.store)

        def check(view: StoreView) -> None:
            self._assess(view, protected)

        for _ in range(_ATTEMPTS):
            item = self._assess(self.writer, protected)
            capture = self.writer.capture(self.line.id)
            if capture is None:
                continue
            incoming, forwarded = self.writer.marks_by(self.line.id), self._forwarded(item)
            kept_pairs = (item.successor, rules.live(self.writer, item.mark.new))
            removal = Removal(
                store=self.standing.store,
                capture=capture,
                successor=item.successor,
                dismissals={dismissal(item.memory.text, later.text): later.id for later in kept_pairs},
                forwarded=[(mark.old, mark.new) for mark in forwarded],
            )
            entry = journal.begin_purge(self.batch, workspace.now(), workspace.via, removal)
            try:
                self.writer.purge(capture, forwarded, check)
            except (Stale, Refused) as stop:
                journal.cancel_purge(entry)
                self._withdraw(forwarded)
                if isinstance(stop, Refused):
                    raise
                continue
            except StoreError:
                # The CLI can fail after its first step. Then the memory is gone, and belongs in Trash.
                if self.writer.memory(self.line.id):
                    self._withdraw(forwarded)
                    self._mark_again(incoming)
                    raise
            journal.finish_purge(entry)
            return
        raise Refused("The agent kept changing it while we were purging. Try again.")

    def _assess(self, view: StoreView, protected: frozenset[str]) -> rules.Purgeable:
        item = rules.PurgeRules(view, protected, self.standing.findings).assess(self.line.id, self.members)
        if item.seal != self.line.seal:
            raise Refused("It, its mark or its successor has changed since the confirmation was shown.")
        return item

    def _forwarded(self, item: rules.Purgeable) -> list[Mark]:
        """Purging B of A -> B -> C leaves A marked, now by C (rule 5)."""
        writer = self.writer
        successor = rules.live(writer, item.mark.new)
        purge_rules = rules.PurgeRules(writer, (), self.standing.findings)
        return [
            replace(
                mark,
                new=successor.id,
                reason="Its first successor was superseded in turn, and purged.",
                texts=digest(rules.live(writer, mark.old).text, successor.text),
                loses=purge_rules.loses(mark) or (item.loses and _LOST_ON_THE_WAY),
            )
            for mark in {
                mark.old: mark for mark in writer.marks_by(item.memory.id) if rules.holds(writer, mark)
            }.values()
            if mark.old != successor.id
            and all(other.new != successor.id for other in writer.marks_on(mark.old))
        ]

    def _withdraw(self, forwarded: Sequence[Mark]) -> None:
        """The CLI makes these in steps of their own, so they can outlive a purge that failed."""
        for mark in forwarded:
            if any(made.new == mark.new for made in self.writer.marks_on(mark.old)):
                self.writer.unmark(mark.old, mark.new)

    def _mark_again(self, incoming: Sequence[Mark]) -> None:
        """A store of several files can fail after it has written those that held these."""
        for mark in incoming:
            if all(made.new != mark.new for made in self.writer.marks_on(mark.old)):
                self.writer.mark(mark, lambda view: None)
