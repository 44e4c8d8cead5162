"""What has changed in a store since the last completed report that read it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from webapp.governance import trash
from webapp.governance.standing import Standing
from webapp.governance.workspace import Workspace
from webapp.model import dismissal
from webapp.state.baselines import Baseline, Untold, checksum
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
    def of(cls, workspace: Workspace, standing: Standing) -> "Purges":
        uid = standing.store.uid
        entries = [entry for entry in workspace.journal.unsettled() if entry.store == uid]
        entries += workspace.journal.removed_from(uid)
        return cls(
            ids=frozenset(entry.memory_id for entry in entries),
            texts=frozenset((entry.memory_id, checksum(entry.text)) for entry in entries),
            orphans=[entry.memory_id for entry in trash.orphans(workspace, standing)],
            returned=[entry.memory_id for entry in trash.returned(workspace, standing)],
        )


@dataclass(frozen=True)
class Change:
    baseline: Baseline
    standing: Standing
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
        memory = self.standing.snapshot.memory(memory_id)
        is_held = (memory and memory.text == text) or (memory_id, checksum(text)) in self.purges.texts
        return text if is_held else ""

    def next_baseline(self, report: int) -> Baseline:
        """News stays untold until a notice goes out, so an agent's inspection cannot swallow it."""
        last, untold, purges = self.baseline, self.baseline.untold, self.purges
        still_untold = Untold(
            findings=_untold(self.open, self.open.keys() - self.new, untold.findings),
            orphans=_untold(purges.orphans, last.orphans, untold.orphans),
            returned=_untold(purges.returned, last.returned, untold.returned),
            vanished=untold.vanished + len(self.vanished),
        )
        live = {memory.id: checksum(memory.text) for memory in self.standing.snapshot.memories.values()}
        return Baseline(report, live, self.open, purges.orphans, purges.returned, still_untold)


def _untold(current: Iterable[str], known: Collection[str], untold: Collection[str]) -> list[str]:
    told = set(known).difference(untold)
    return [memory_id for memory_id in current if memory_id not in told]


def since(baseline: Baseline, standing: Standing, purges: Purges) -> Change:
    """Compares all open findings, so the limit has no say in what is new or resolved."""
    found = {old: [finding.new.id, finding.texts] for old, finding in standing.open_findings.items()}
    live = standing.snapshot.memories
    forgotten = {(dropped.memory_id, checksum(dropped.text)) for dropped in standing.forgotten}

    def has_vanished(memory_id: str, known: int) -> bool:
        """Its id may have gone to another text, and a purge of ours may since have been erased."""
        memory = live.get(memory_id)
        if memory and (not standing.snapshot.reuses_ids or checksum(memory.text) == known):
            return False
        ours = {(memory_id, known), (memory_id, checksum(""))}
        return not (ours & purges.texts or ours & forgotten)

    return Change(
        baseline,
        standing,
        purges,
        open=found,
        new=frozenset(old for old, pair in found.items() if baseline.open.get(old) != pair),
        resolved={
            old: _resolution(standing, purges, old, pair[0])
            for old, pair in baseline.open.items()
            if found.get(old) != pair
        },
        vanished=[memory_id for memory_id, known in baseline.live.items() if has_vanished(memory_id, known)],
    )


def _resolution(standing: Standing, purges: Purges, old_id: str, new_id: str) -> str:
    old, new = standing.snapshot.memory(old_id), standing.snapshot.memory(new_id)
    if old_id in standing.marks or (new_id in standing.marks and standing.marks[new_id].new == old_id):
        return "marked"
    if old is None or new is None:
        return "purged" if (new_id if old else old_id) in purges.ids else "gone"
    return "dismissed" if dismissal(old.text, new.text) in standing.dismissed else "no longer found"
