"""What has changed in a store since the last completed report that read it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from webapp.domain import dismissal_key
from webapp.governance.queries import trash
from webapp.governance.store_state import StoreState
from webapp.governance.workspace import Workspace
from webapp.state.baselines import Baseline, UnsentNews, checksum
from webapp.state.report import ListedFinding

_LEFT = "A memory was changed or removed outside Mnemon GC, so it is not quoted"


@dataclass(frozen=True)
class Purges:
    """The journal's account of a store. Taken beside its snapshot, since both move on during a search."""

    ids: frozenset[str]
    texts: frozenset[tuple[str, int]]
    orphans: list[str]
    returned: list[str]

    @classmethod
    def of(cls, workspace: Workspace, state: StoreState) -> "Purges":
        uid = state.store.uid
        entries = [entry for entry in workspace.journal.unsettled() if entry.store == uid]
        entries += workspace.journal.removed_from(uid)
        return cls(
            ids=frozenset(entry.memory_id for entry in entries),
            texts=frozenset((entry.memory_id, checksum(entry.text)) for entry in entries),
            orphans=[entry.memory_id for entry in trash.orphans(workspace, state)],
            returned=[entry.memory_id for entry in trash.returned(workspace, state)],
        )


@dataclass(frozen=True)
class Change:
    baseline: Baseline
    state: StoreState
    purges: Purges
    open: dict[str, list[str]]
    new: frozenset[str]
    resolved: dict[str, str]
    """By old id: what became of the finding."""
    vanished: list[str]

    def resolved_among(self, earlier: Iterable[ListedFinding]) -> Iterator[ListedFinding]:
        """The previous report's findings that are resolved. What other hands removed is not quoted again."""
        for finding in earlier:
            if not finding.resolution and finding.old in self.resolved:
                finding = replace(finding, is_new=False, resolution=self.resolved[finding.old])
                old, new = (
                    self._quotable(finding.old, finding.old_text),
                    self._quotable(finding.new, finding.new_text),
                )
                if old and new:
                    yield finding
                else:
                    judged = finding.verdict, finding.score, _LEFT
                    yield ListedFinding(
                        finding.old, finding.new, old, new, *judged, "", "", False, finding.resolution
                    )

    def _quotable(self, memory_id: str, text: str) -> str:
        memory = self.state.snapshot.memory(memory_id)
        is_held = (memory and memory.text == text) or (memory_id, checksum(text)) in self.purges.texts
        return text if is_held else ""

    def next_baseline(self, report: int) -> Baseline:
        """News stays untold until a notice goes out, so an agent's inspection cannot swallow it."""
        last, unsent, purges = self.baseline, self.baseline.unsent, self.purges
        still_unsent = UnsentNews(
            findings=_unsent(self.open, self.open.keys() - self.new, unsent.findings),
            orphans=_unsent(purges.orphans, last.orphans, unsent.orphans),
            returned=_unsent(purges.returned, last.returned, unsent.returned),
            vanished=unsent.vanished + len(self.vanished),
        )
        live = {memory.id: checksum(memory.text) for memory in self.state.snapshot.memories.values()}
        return Baseline(report, live, self.open, purges.orphans, purges.returned, still_unsent)


def _unsent(current: Iterable[str], known: Collection[str], unsent: Collection[str]) -> list[str]:
    told = set(known).difference(unsent)
    return [memory_id for memory_id in current if memory_id not in told]


def since(baseline: Baseline, state: StoreState, purges: Purges) -> Change:
    """Compares all open findings, so the limit has no say in what is new or resolved."""
    found = {old: [finding.new.id, finding.texts] for old, finding in state.open_findings.items()}
    live = state.snapshot.memories
    forgotten = {(dropped.memory_id, checksum(dropped.text)) for dropped in state.forgotten}

    def has_vanished(memory_id: str, known: int) -> bool:
        """Its id may have gone to another text, and a purge of ours may since have been erased."""
        memory = live.get(memory_id)
        if memory and (not state.snapshot.reuses_ids or checksum(memory.text) == known):
            return False
        ours = {(memory_id, known), (memory_id, checksum(""))}
        return not (ours & purges.texts or ours & forgotten)

    return Change(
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
    if old_id in state.marks or (new_id in state.marks and state.marks[new_id].new == old_id):
        return "marked"
    if old is None or new is None:
        return "purged" if (new_id if old else old_id) in purges.ids else "gone"
    return "dismissed" if dismissal_key(old.text, new.text) in state.dismissed else "no longer found"
