"""The present state of each store: its memories, combined with our findings and the person's decisions."""

import math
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
    Flag,
    Mark,
    Memory,
    Store,
    Tier,
    Verdict,
    digest,
    dismissal_key,
)
from webapp.governance import flags, rules
from webapp.governance.arrays import Mask, MemoryArrays, Numbers, count
from webapp.governance.findings import combined
from webapp.governance.workspace import Workspace
from webapp.settings import Settings
from webapp.state.claims import Claim
from webapp.state.report import ListedFlag
from webapp.stores import KINDS
from webapp.stores.base import Kind, Snapshot


@dataclass(frozen=True)
class StoreState:
    store: Store
    snapshot: Snapshot
    arrays: MemoryArrays
    protected: frozenset[str]
    once_protected: frozenset[str]
    """All that the person has protected and not unprotected."""
    dismissed: frozenset[str]
    detected: Mapping[str, Finding]
    """The detector's findings. Purges go by these alone, so that no reader has a say in what one loses."""
    detected_flags: Sequence[Flag]
    kept_flags: frozenset[str]
    claims: Sequence[Claim]
    settings: Settings
    now: datetime

    @property
    def kind(self) -> Kind:
        return KINDS[self.store.kind]

    @cached_property
    def marks(self) -> dict[str, Mark]:
        marks = (rules.mark_on(self.snapshot, old_id) for old_id in self.snapshot.marks)
        return {mark.old: mark for mark in marks if mark}

    @cached_property
    def findings(self) -> Mapping[str, Finding]:
        return combined(self.detected, self.claims, self.snapshot.memories, self.dismissed)

    @cached_property
    def due_flags(self) -> list[Flag]:
        """Whether kept or not."""
        return flags.due(self._own_flags, self.claims, self.snapshot.memories, self.now, self.settings)

    @cached_property
    def flags(self) -> list[Flag]:
        """Those that wait for a decision."""
        return [f for f in self.due_flags if flags.is_open(f, self.marks.get(f.memory.id), self.kept_flags)]

    @property
    def listed_flags(self) -> list[ListedFlag]:
        return list(map(ListedFlag.of, self.flags[: self.settings.limit]))

    @property
    def next_flag_at(self) -> float:
        """The Unix time at which another flag comes due."""
        times = (flag.due_at(self.settings.max_age_days) for flag in self._own_flags)
        return min((time for time in times if time >= self.now.timestamp()), default=math.inf)

    @property
    def _own_flags(self) -> list[Flag]:
        return [*self.detected_flags, *self.snapshot.flags]

    @cached_property
    def open_findings(self) -> dict[str, Finding]:
        """The findings that are neither marked nor dismissed, best first."""
        found = filter(self._is_open, self.findings.values())
        return {f.old.id: f for f in sorted(found, key=lambda f: (f.verdict is Verdict.CONFLICT, -f.score))}

    @property
    def listed_findings(self) -> list[Finding]:
        return list(islice(self.open_findings.values(), self.settings.limit))

    @property
    def left_off(self) -> int:
        """Open findings beyond the limit."""
        return len(self.open_findings) - len(self.listed_findings)

    @property
    def lapsed_protections(self) -> list[str]:
        """Protected memories that something else has removed or rewritten (rule 4)."""
        return sorted(
            i for i in self.once_protected if i not in self.protected or not self.snapshot.memory(i)
        )

    @property
    def prunable_protections(self) -> list[Memory]:
        """Protected memories that the store's own tool could still prune."""
        memories = map(self.snapshot.memory, sorted(self.protected) if self.kind.prunes else ())
        return [memory for memory in memories if memory and not memory.immunity]

    @property
    def purge_rules(self) -> rules.PurgeRules:
        return rules.PurgeRules(self.snapshot, self.protected, self.detected)

    @cached_property
    def in_tier(self) -> dict[Tier, Mask]:
        immune = self.arrays.immune | self.arrays.among(self.protected)
        suggested = (old_id for old_id, finding in self.open_findings.items() if finding.verdict.suggested)
        superseded = self.arrays.among([*self.marks, *suggested]) & ~immune
        return {Tier.IMMUNE: immune, Tier.SUPERSEDED: superseded, Tier.WATCH: ~(immune | superseded)}

    @property
    def tiers(self) -> dict[str, int]:
        return {tier.value: count(mask) for tier, mask in self.in_tier.items()}

    @property
    def expert_sizes(self) -> dict[str, dict[str, int]]:
        experts = self.arrays.experts
        return {
            expert: {tier.value: count(mask & (experts == index)) for tier, mask in self.in_tier.items()}
            for index, expert in enumerate(EXPERTS)
        }

    @cached_property
    def strengths(self) -> Numbers:
        return self.arrays.decay.at(self.now.timestamp())

    @cached_property
    def faded(self) -> Mask:
        return self.strengths < self.settings.threshold

    @cached_property
    def idle(self) -> Mask:
        return self.now.timestamp() - self.arrays.last_used > self.settings.max_age_days * 86_400

    @property
    def faded_count(self) -> int:
        return count(self.faded)

    @property
    def idle_count(self) -> int:
        return count(self.idle)

    def _is_open(self, finding: Finding) -> bool:
        old, new = finding.old, finding.new
        # A successor that is retired, or marked the other way round, replaces nothing.
        is_settled = new.id in self.marks and self.marks[new.id].new in (old.id, new.id)
        return not (old.id in self.marks or is_settled or dismissal_key(old.text, new.text) in self.dismissed)

    def immunity(self, memory: Memory) -> str:
        return rules.immunity(memory, self.protected)

    def mark_effect(self, is_retirement: bool = False) -> str:
        """What a mark does for the agent's recall in this store."""
        if is_retirement and self.kind.keeps_marks and not self.kind.keeps_retirements:
            return (
                f"{self.kind.program} cannot see that a memory is retired, and recalls it until it is purged."
            )
        return self.snapshot.mark_caveat or self.kind.mark_effect

    def advice_on_immune(self, memory: Memory, mark: Mark | None = None) -> str:
        way = "unprotected" if memory.id in self.protected else "have its immunity lifted"
        return f"{self.mark_effect(bool(mark and mark.is_retirement))} It can be corrected, or {way}."

    def notes_if_immune(self, memory: Memory, mark: Mark) -> list[str]:
        """What to tell the person who has just made this mark."""
        if not (why := self.immunity(memory)):
            return []
        return [
            f"{memory.id[:8]} is immune ({why}), so no purge takes it. {self.advice_on_immune(memory, mark)}"
        ]

    def flags_on(self, memory_id: str) -> list[Flag]:
        return self._flags_by_id.get(memory_id, [])

    @cached_property
    def _flags_by_id(self) -> dict[str, list[Flag]]:
        by_id: dict[str, list[Flag]] = {}
        for flag in self.flags:
            by_id.setdefault(flag.memory.id, []).append(flag)
        return by_id

    def tier(self, memory: Memory) -> Tier:
        return next(tier for tier, mask in self.in_tier.items() if mask[self.arrays.row[memory.id]])

    def expert(self, memory: Memory) -> str:
        return EXPERTS[int(self.arrays.experts[self.arrays.row[memory.id]])]

    def is_faded(self, memory: Memory) -> bool:
        return bool(self.faded[self.arrays.row[memory.id]])

    def is_idle(self, memory: Memory) -> bool:
        return bool(self.idle[self.arrays.row[memory.id]])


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
    """Two memories of one store, about which a decision is made."""

    state: StoreState
    old: Memory
    new: Memory
    reason: str = ""

    @classmethod
    def of(cls, state: StoreState, finding: Finding) -> "Pair":
        return cls(state, finding.old, finding.new)

    @property
    def texts_digest(self) -> str:
        return digest(self.old.text, self.new.text)

    @property
    def finding(self) -> Finding | None:
        finding = self.state.findings.get(self.old.id)
        return (
            finding
            if finding and (finding.new.id, finding.new.text) == (self.new.id, self.new.text)
            else None
        )

    def masked(self, quote: str) -> str:
        """Masks the secrets in a quotation, so that a mark does not copy one within the store."""
        return mask(quote, self.old.text, self.new.text)

    def swapped(self) -> "Pair":
        return Pair(self.state, self.new, self.old, "You swapped the direction of a finding.")


def read_store_state(workspace: Workspace, store: Store, settings: Settings) -> StoreState:
    """Reused for up to a minute, unless the store, our own files or the settings change."""
    snapshot, now, memo = workspace.read(store), workspace.now(), workspace.memo
    arrays = memo.get(("arrays", store.uid), snapshot, lambda: MemoryArrays(list(snapshot.memories.values())))
    fingerprint = files.fingerprint(workspace.journal.file.path, workspace.findings.file.path)

    def compute() -> StoreState:
        return StoreState(
            store=store,
            snapshot=snapshot,
            arrays=arrays,
            protected=workspace.decisions.protected(store.uid) | arrays.protected,
            once_protected=workspace.decisions.once_protected(store.uid),
            dismissed=workspace.decisions.dismissed(store.uid),
            detected=workspace.findings.current(store.uid, snapshot),
            detected_flags=workspace.flags.current(store.uid, snapshot),
            kept_flags=workspace.decisions.kept_flags(store.uid),
            claims=workspace.claims.current(store.uid, snapshot),
            settings=settings,
            now=now,
        )

    version = fingerprint and (fingerprint, store, snapshot, settings, now.timestamp() // 60)
    return memo.get(("state", store.uid), version, compute)
