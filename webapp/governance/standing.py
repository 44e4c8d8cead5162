"""Where a store stands now: its memories, with our decisions and findings laid over them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from webapp.errors import Refused, StoreError
from webapp.governance import rules
from webapp.governance.workspace import Workspace
from webapp.model import Finding, Mark, Memory, Store, Tier, Verdict, dismissal
from webapp.settings import Settings
from webapp.stores.base import Snapshot


@dataclass(frozen=True)
class Standing:
    store: Store
    snapshot: Snapshot
    protected: frozenset[str]
    dismissed: frozenset[str]
    findings: Mapping[str, Finding]
    settings: Settings
    now: datetime

    @cached_property
    def marks(self) -> dict[str, Mark]:
        marks = (rules.mark_on(self.snapshot, old_id) for old_id in self.snapshot.marks)
        return {mark.old: mark for mark in marks if mark}

    @cached_property
    def open_findings(self) -> dict[str, Finding]:
        """Neither marked nor dismissed; best first."""
        found = filter(self._is_open, self.findings.values())
        return {f.old.id: f for f in sorted(found, key=lambda f: (f.verdict is Verdict.CONFLICT, -f.score))}

    @property
    def listed_findings(self) -> list[Finding]:
        return list(self.open_findings.values())[: self.settings.limit]

    @property
    def purge_rules(self) -> rules.PurgeRules:
        return rules.PurgeRules(self.snapshot, self.protected, self.findings)

    @cached_property
    def tiers(self) -> dict[str, int]:
        counts = Counter(map(self.tier, self.snapshot.memories.values()))
        return {tier.value: counts[tier] for tier in Tier}

    @property
    def faded_count(self) -> int:
        return sum(map(self.is_faded, self.snapshot.memories.values()))

    @property
    def idle_count(self) -> int:
        return sum(map(self.is_idle, self.snapshot.memories.values()))

    def _is_open(self, finding: Finding) -> bool:
        old, new = finding.old, finding.new
        is_swapped = new.id in self.marks and self.marks[new.id].new == old.id
        return not (old.id in self.marks or is_swapped or dismissal(old.text, new.text) in self.dismissed)

    def immunity(self, memory: Memory) -> str:
        return rules.immunity(memory, self.protected)

    def tier(self, memory: Memory) -> Tier:
        if self.immunity(memory):
            return Tier.IMMUNE
        finding = self.open_findings.get(memory.id)
        superseded = memory.id in self.marks or (finding and finding.verdict.suggested)
        return Tier.SUPERSEDED if superseded else Tier.WATCH

    def is_faded(self, memory: Memory) -> bool:
        strength = memory.strength(self.now)
        return strength is not None and strength < self.settings.threshold

    def is_idle(self, memory: Memory) -> bool:
        used = memory.last_used_at
        return used is not None and (self.now - used).total_seconds() > self.settings.max_age_days * 86_400


@dataclass(frozen=True)
class Target:
    """A memory in its store."""

    standing: Standing
    memory: Memory

    @property
    def store(self) -> Store:
        return self.standing.store


@dataclass(frozen=True)
class Survey:
    standings: Sequence[Standing]
    unreadable: Mapping[Store, str]
    errors: Sequence[str]
    places: Sequence[str]

    @property
    def problems(self) -> list[str]:
        return [*self.errors, *self.unreadable.values()]

    def find(self, typed: str, store: Store | None = None) -> Target:
        """A live memory by its id, or by a prefix that fits only one."""
        searched = [s for s in self.standings if store in (None, s.store)]
        prefix = typed.strip()
        found = [Target(s, memory) for s in searched if (memory := s.snapshot.memory(prefix))] or [
            Target(s, memory)
            for s in searched
            for memory in s.snapshot.memories.values()
            if prefix and memory.id.lower().startswith(prefix.lower())
        ]
        if not found:
            where = f" in {store.key}" if store else ""
            raise Refused(" ".join([f"No live memory{where} has the id “{typed}”.", *self.problems]))
        if len(found) > 1:
            examples = ", ".join(f"{target.memory.id} in {target.store.key}" for target in found[:3])
            raise Refused(
                f"“{typed}” fits {len(found)} memories ({examples}). Give more of the id, or --store."
            )
        return found[0]

    def target(self, store_uid: str, memory_id: str) -> Target:
        for standing in self.standings:
            if standing.store.uid == store_uid:
                return Target(standing, rules.live(standing.snapshot, memory_id))
        raise Refused(" ".join(["Its store cannot be found or read.", *self.problems]))


def standing_of(workspace: Workspace, store: Store, settings: Settings) -> Standing:
    snapshot = workspace.read(store)
    return Standing(
        store=store,
        snapshot=snapshot,
        protected=workspace.decisions.protected(store.uid),
        dismissed=workspace.decisions.dismissed(store.uid),
        findings=workspace.findings.current(store.uid, snapshot),
        settings=settings,
        now=workspace.now(),
    )


def survey(workspace: Workspace) -> Survey:
    """Every store. One that cannot be read is named, and does not stop the others (rule 9)."""
    settings, found = workspace.settings(), workspace.discover()
    standings, unreadable = [], {}
    for store in found.stores:
        try:
            standings.append(standing_of(workspace, store, settings))
        except StoreError as error:
            unreadable[store] = str(error)
    return Survey(standings, unreadable, found.errors, found.places)
