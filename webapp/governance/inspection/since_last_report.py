"""What has changed in a store since the last completed report that read it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from webapp.domain import dismissal_key
from webapp.governance.queries import capacity, trash
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.baselines import Baseline, checksum
from webapp.state.journal import Action, State
from webapp.state.news import NewsItem, Topic
from webapp.state.report import VANISHED, ListedFinding, StoreSummary

_VANISHED_IDS_KEPT = 100
_NOT_QUOTED = "A memory was changed or removed outside Mnemon GC, so it is not quoted"


@dataclass(frozen=True)
class Purges:
    """What the journal says that we have purged from a store, or replaced in it."""

    ids: frozenset[str]
    corrected: frozenset[str]
    checksums: frozenset[tuple[str, int]]
    """Each id with a checksum of its text."""
    orphans: list[str]
    returned: list[str]

    @classmethod
    def of(cls, workspace: Workspace, state: StoreState) -> "Purges":
        uid = state.store.uid
        entries = [entry for entry in workspace.journal.unsettled() if entry.store == uid]
        entries += workspace.journal.removed_from(uid)
        corrections = workspace.journal.of_store(uid, Action.CORRECT)
        texts = [(entry.memory_id, entry.text) for entry in entries]
        texts += [(e.successor_id, e.new_text) for e in corrections if e.state is State.RESTORED]
        return cls(
            ids=frozenset(entry.memory_id for entry in entries if entry.action is Action.PURGE),
            corrected=frozenset(entry.memory_id for entry in entries if entry.action is Action.CORRECT),
            checksums=frozenset((memory_id, checksum(text)) for memory_id, text in texts),
            orphans=[entry.memory_id for entry in trash.orphans(workspace, state)],
            returned=[entry.memory_id for entry in trash.returned(workspace, state)],
        )


@dataclass(frozen=True)
class Changes:
    baseline: Baseline
    state: StoreState
    purges: Purges
    open: dict[str, list[str]]
    new: frozenset[str]
    resolved: dict[str, str]
    """By old id: what became of the finding."""
    vanished: list[str]

    def summary(self) -> StoreSummary:
        state = self.state
        return replace(
            StoreSummary.of(state.store),
            tiers=state.tiers,
            experts=state.expert_sizes,
            previous=self.baseline.report,
            open=len(state.open_findings),
            new=len(self.new),
            resolutions=dict(Counter(self.resolved.values())),
            left_off=state.left_off,
            marked=len(state.marks),
            faded=state.faded_count,
            idle=state.idle_count,
            flagged=len({flag.memory.id for flag in state.flags}),
            flag_counts=dict(Counter(flag.kind for flag in state.flags)),
            flags_left_off=max(len(state.flags) - state.settings.limit, 0),
            nearly_full=capacity.nearly_full(state),
            orphans=self.purges.orphans,
            returned=self.purges.returned,
            lapsed_protections=state.lapsed_protections,
            prunable_protections=[memory.id for memory in state.prunable_protections],
            vanished=len(self.vanished),
            vanished_ids=self.vanished[:_VANISHED_IDS_KEPT],
            is_back=bool(self.baseline.gone),
        )

    def listed(self, earlier: Iterable[ListedFinding]) -> list[ListedFinding]:
        """The open findings, and then those of the previous report that are now resolved."""
        listed = [ListedFinding.of(f, f.old.id in self.new) for f in self.state.listed_findings]
        return listed + [self._resolved(f) for f in earlier if not f.resolution and f.old in self.resolved]

    def _resolved(self, f: ListedFinding) -> ListedFinding:
        """A text that another program has removed is not quoted again, since it may have been private."""
        old, new = self._quotable(f.old, f.old_text), self._quotable(f.new, f.new_text)
        how = self.resolved[f.old]
        if old and new:
            return replace(f, is_new=False, resolution=how)
        return ListedFinding(f.old, f.new, old, new, f.verdict, f.score, _NOT_QUOTED, "", "", False, how)

    def _quotable(self, memory_id: str, text: str) -> str:
        memory = self.state.snapshot.memory(memory_id)
        is_held = (memory and memory.text == text) or (memory_id, checksum(text)) in self.purges.checksums
        return text if is_held else ""

    def next_baseline(self, report: int) -> Baseline:
        secrets = [flag.memory.id for flag in self.state.flags if flag.kind == "secret"]
        live = {memory.id: checksum(memory.text) for memory in self.state.snapshot.memories.values()}
        return Baseline(report, live, self.open, self.purges.orphans, self.purges.returned, secrets)

    def news(self, report: int, following: Baseline) -> list[NewsItem]:
        """What leads from the last baseline to the following one, as far as a notice tells it."""
        item = partial(NewsItem, report, self.state.store.uid, self.state.store.label)
        known = {topic: set(ids) for topic, ids in self.baseline.unsettled.items()}
        known[Topic.FINDING] -= self.new  # With another successor or text, it is another finding.
        found = [
            item(topic, i) for topic, ids in following.unsettled.items() for i in ids if i not in known[topic]
        ]
        if self.vanished:
            found.append(item(Topic.VANISHED, amount=len(self.vanished)))
        if self.baseline.gone == VANISHED:
            found.append(item(Topic.STORE_BACK))
        return found


def compare(baseline: Baseline, state: StoreState, purges: Purges) -> Changes:
    """Compares all open findings, so the limit has no say in what is new or resolved."""
    found = {old: [finding.new.id, finding.texts_digest] for old, finding in state.open_findings.items()}
    live = state.snapshot.memories
    forgotten = {(dropped.memory_id, checksum(dropped.text)) for dropped in state.snapshot.forgotten}

    def has_vanished(memory_id: str, known: int) -> bool:
        """A reused id counts as vanished. An entry that we purged and then erased has an empty text."""
        memory = live.get(memory_id)
        if memory and (not state.kind.reuses_ids or checksum(memory.text) == known):
            return False
        ours = {(memory_id, known), (memory_id, checksum(""))}
        return not (ours & purges.checksums or ours & forgotten)

    return Changes(
        baseline,
        state,
        purges,
        open=found,
        new=frozenset(old for old, pair in found.items() if baseline.open.get(old) != pair),
        resolved={
            old: _resolution(state, purges, old, pair[0])
            for old, pair in baseline.open.items()
            if found.get(old) != pair
        },
        vanished=[memory_id for memory_id, known in baseline.live.items() if has_vanished(memory_id, known)],
    )


def _resolution(state: StoreState, purges: Purges, old_id: str, new_id: str) -> str:
    old, new = state.snapshot.memory(old_id), state.snapshot.memory(new_id)
    if old_id in state.marks or (new_id in state.marks and state.marks[new_id].new in (old_id, new_id)):
        return "marked"
    if {old_id, new_id} & purges.corrected - purges.ids:
        return "corrected"
    if old is None or new is None:
        return "purged" if (new_id if old else old_id) in purges.ids else "gone"
    return "dismissed" if dismissal_key(old.text, new.text) in state.dismissed else "no longer found"
