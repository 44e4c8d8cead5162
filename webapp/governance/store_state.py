"""Where a store stands now: its memories, with our decisions and findings laid over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice

from webapp import files
from webapp.decay.credentials import mask
from webapp.domain import (
    EXPERTS,
    Finding,
    Forgotten,
    Mark,
    Memory,
    Store,
    Tier,
    Verdict,
    digest,
    dismissal_key,
)
from webapp.errors import Refused, StoreError
from webapp.governance import moves, rules
from webapp.governance.arrays import Mask, MemoryArrays, Numbers, arrays_of, count
from webapp.governance.workspace import Workspace
from webapp.settings import Settings
from webapp.stores import KINDS
from webapp.stores.base import Snapshot


@dataclass(frozen=True)
class StoreState:
    store: Store
    snapshot: Snapshot
    protected: frozenset[str]
    once_protected: frozenset[str]
    """All that the person has protected and not unprotected."""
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

    @cached_property
    def listed_findings(self) -> list[Finding]:
        return list(islice(self.open_findings.values(), self.settings.limit))

    @property
    def left_off(self) -> int:
        """Open findings beyond the limit."""
        return len(self.open_findings) - len(self.listed_findings)

    @cached_property
    def lapsed_protections(self) -> list[str]:
        """Protected memories that something else has removed or rewritten (rule 4)."""
        return sorted(
            i for i in self.once_protected if i not in self.protected or not self.snapshot.memory(i)
        )

    @cached_property
    def prunable_protections(self) -> list[Memory]:
        """Protected memories that the store's own tool could still prune."""
        memories = map(self.snapshot.memory, sorted(self.protected) if KINDS[self.store.kind].prunes else ())
        return [memory for memory in memories if memory and not memory.immunity]

    @property
    def purge_rules(self) -> rules.PurgeRules:
        return rules.PurgeRules(self.snapshot, self.protected, self.findings)

    @property
    def columns(self) -> MemoryArrays:
        return arrays_of(self.snapshot)

    @cached_property
    def in_tier(self) -> dict[Tier, Mask]:
        immune = self.columns.immune | self.columns.among(self.protected)
        suggested = (old_id for old_id, finding in self.open_findings.items() if finding.verdict.suggested)
        superseded = self.columns.among([*self.marks, *suggested]) & ~immune
        return {Tier.IMMUNE: immune, Tier.SUPERSEDED: superseded, Tier.WATCH: ~(immune | superseded)}

    @cached_property
    def tiers(self) -> dict[str, int]:
        return {tier.value: count(mask) for tier, mask in self.in_tier.items()}

    @property
    def has_experts(self) -> bool:
        """If not, the router classifies its memories."""
        return self.snapshot.has_experts

    @cached_property
    def expert_sizes(self) -> dict[str, dict[str, int]]:
        return {
            expert: {
                tier.value: count(mask & self.columns.of_expert(expert))
                for tier, mask in self.in_tier.items()
            }
            for expert in EXPERTS
        }

    @property
    def forgotten(self) -> Sequence[Forgotten]:
        return self.snapshot.forgotten

    @cached_property
    def strengths(self) -> Numbers:
        return self.columns.laws.at(self.now.timestamp())

    @cached_property
    def faded(self) -> Mask:
        return self.strengths < self.settings.threshold

    @cached_property
    def idle(self) -> Mask:
        return self.now.timestamp() - self.columns.last_used > self.settings.max_age_days * 86_400

    @property
    def faded_count(self) -> int:
        return count(self.faded)

    @property
    def idle_count(self) -> int:
        return count(self.idle)

    def _is_open(self, finding: Finding) -> bool:
        old, new = finding.old, finding.new
        is_swapped = new.id in self.marks and self.marks[new.id].new == old.id
        return not (old.id in self.marks or is_swapped or dismissal_key(old.text, new.text) in self.dismissed)

    def immunity(self, memory: Memory) -> str:
        return rules.immunity(memory, self.protected)

    def tier(self, memory: Memory) -> Tier:
        return next(tier for tier, mask in self.in_tier.items() if mask[self.columns.row[memory.id]])

    def expert(self, memory: Memory) -> str:
        return self.columns.expert(memory)

    def is_faded(self, memory: Memory) -> bool:
        return bool(self.faded[self.columns.row[memory.id]])

    def is_idle(self, memory: Memory) -> bool:
        return bool(self.idle[self.columns.row[memory.id]])


@dataclass(frozen=True)
class StoredMemory:
    """A memory in its store."""

    state: StoreState
    memory: Memory

    @property
    def store(self) -> Store:
        return self.state.store


@dataclass(frozen=True)
class Pair:
    state: StoreState
    old: Memory
    new: Memory
    reason: str = ""

    @classmethod
    def of(cls, state: StoreState, finding: Finding) -> "Pair":
        return cls(state, finding.old, finding.new)

    @property
    def texts(self) -> str:
        return digest(self.old.text, self.new.text)

    @property
    def finding(self) -> Finding | None:
        finding = self.state.findings.get(self.old.id)
        return finding if finding and finding.new.id == self.new.id else None

    def masked(self, quote: str) -> str:
        """A mark must not copy a secret to a second place in the store."""
        return mask(quote, self.old.text, self.new.text)

    def swapped(self) -> "Pair":
        return Pair(self.state, self.new, self.old, "You swapped the direction of a finding.")


@dataclass(frozen=True)
class AllStores:
    states: Sequence[StoreState]
    unreadable: Mapping[Store, str]
    errors: Sequence[str]
    places: Sequence[str]
    moves: Sequence[moves.Move]
    """The open questions on whether a store has moved."""

    @property
    def problems(self) -> list[str]:
        warnings = filter(None, (state.snapshot.warning for state in self.states))
        return [*self.errors, *self.unreadable.values(), *warnings]

    def find(self, typed: str, store: Store | None = None) -> StoredMemory:
        """A live memory by its id, or by a prefix that fits only one."""
        searched = [s for s in self.states if store in (None, s.store)]
        prefix = typed.strip()
        found = [StoredMemory(s, memory) for s in searched if (memory := s.snapshot.memory(prefix))] or [
            StoredMemory(s, memory)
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

    def target(self, store_uid: str, memory_id: str) -> StoredMemory:
        for state in self.states:
            if state.store.uid == store_uid:
                return StoredMemory(state, rules.live(state.snapshot, memory_id))
        raise Refused(" ".join(["Its store cannot be found or read.", *self.problems]))


def read_store_state(workspace: Workspace, store: Store, settings: Settings) -> StoreState:
    """Worked out again when the store, our state or the settings change, and else once a minute."""
    snapshot, now = workspace.read(store), workspace.now()
    fingerprint = files.fingerprint(workspace.journal.file.path, workspace.findings.file.path)

    def work_out() -> StoreState:
        return StoreState(
            store=store,
            snapshot=snapshot,
            protected=workspace.decisions.protected(store.uid) | arrays_of(snapshot).protected,
            once_protected=workspace.decisions.once_protected(store.uid),
            dismissed=workspace.decisions.dismissed(store.uid),
            findings=workspace.findings.current(store.uid, snapshot),
            settings=settings,
            now=now,
        )

    version = fingerprint and (fingerprint, store, snapshot, settings, now.timestamp() // 60)
    return workspace.memo.get(("standing", store.uid), version, work_out)


def read_stores(workspace: Workspace) -> AllStores:
    """Every store. One that cannot be read is named, and does not stop the others (rule 9)."""
    moves.follow(workspace)
    settings, found = workspace.settings(), workspace.discover()
    states, unreadable = [], {}
    for store in found.stores:
        try:
            states.append(read_store_state(workspace, store, settings))
        except StoreError as error:
            unreadable[store] = str(error)
    asked = [move for move in moves.questions(workspace) if move.store in found.stores]
    return AllStores(states, unreadable, found.errors, found.places, asked)
