"""The work of an inspection: each store is read, searched, and compared with its last report."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from webapp import detect, stores
from webapp.domain import Finding, Store, uid_parts
from webapp.errors import StoreError
from webapp.governance.finding import find
from webapp.governance.inspection import since_last_report
from webapp.governance.inspection.second_opinion import SecondOpinions
from webapp.governance.inspection.unchanged import Repeat
from webapp.governance.progress import Options, Progress
from webapp.governance.store_state import StoreState, read_store_state
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder
from webapp.settings import Settings
from webapp.state import cache
from webapp.state.baselines import Baseline, Baselines
from webapp.state.erasure import Erasure
from webapp.state.report import ListedFinding, Report, StoreSummary
from webapp.stores.base import Discovery

_VANISHED_IDS_KEPT = 100


class Inspection:
    def __init__(
        self, workspace: Workspace, report: int, settings: Settings, options: Options, repeat: Repeat
    ) -> None:
        self._workspace, self._report, self._on_progress = workspace, report, options.on_progress
        self._settings, self._repeat = settings, repeat
        self._detector = detect.Detector(
            settings.detector, ModelFolder.at(settings.model_dir), options.on_fetch
        )
        self._consultation = SecondOpinions(workspace, settings)
        self._baselines = Baselines(workspace.reports.file)
        self._warnings: list[str] = []
        self._next_baselines: dict[str, Baseline] = {}

    def run(self, found: Discovery) -> Report:
        workspace, detector = self._workspace, self._detector
        for done, store in enumerate(found.stores):

            def on_step(stage: str, fraction: float, store: Store = store, done: int = done) -> None:
                self._on_progress(Progress(f"{store.label}: {stage}", (done + fraction) / len(found.stores)))

            self._inspect_store(store, on_step)
        report = workspace.reports.finish(
            self._report,
            workspace.now(),
            "failed" if found.errors and not found.stores else "done",
            [*found.errors, *self._warnings],
            detector.name,
            detector.note,
            [family.name for family in detector.missing_models],
            self._consultation.note,
        )
        # Last, so that a crash repeats news and never loses it.
        self._baselines.advance(self._next_baselines, workspace.now())
        if not (workspace.store_key or found.errors):
            _drop_caches_of_gone_stores(workspace, found)
        self._repeat.remember(report)
        return report

    def _inspect_store(self, store: Store, on_step: detect.OnStep) -> None:
        workspace = self._workspace
        summary = StoreSummary(store.uid, store.key, store.kind, store.name, store.label, str(store.path))
        on_step("reading", 0)
        events_before = workspace.log.count()
        try:
            before = read_store_state(workspace, store, self._settings)
        except StoreError as error:
            workspace.reports.add_store(self._report, replace(summary, error=str(error)))
            return
        self._warnings += filter(None, [before.snapshot.warning])
        purges = since_last_report.Purges.of(workspace, before)
        try:
            findings = find(workspace, before, self._detector, on_step)
            after = self._consultation.review(_with(before, findings), on_step)
            workspace.findings.replace(store.uid, list(after.findings.values()))
            change = since_last_report.since(self._baselines.get(store.uid), after, purges)
            earlier = workspace.reports.findings(change.baseline.report or 0, store.uid)
            listed = [*_listed(after, change), *change.resolved_among(earlier)]
            workspace.reports.add_store(self._report, _summary(summary, after, change), listed)
            self._next_baselines[store.uid] = change.next_baseline(self._report)
            self._repeat.note(
                store, after.columns.crossings(self._settings.threshold), after.columns.last_used
            )
        finally:
            _honour_erasures(workspace, store, events_before)


def _drop_caches_of_gone_stores(workspace: Workspace, found: Discovery) -> None:
    """Another data dir's stores share the cache, and stay for as long as that dir does."""
    live = {store.uid for store in found.stores}
    searched = {*found.places, *(str(store.data_dir) for store in found.stores)}

    def is_gone(uid: str) -> bool:
        kind, _, place = uid_parts(uid)
        return (
            kind in stores.KINDS
            and uid not in live
            and (str(place) in searched or not os.path.lexists(place))
        )

    cache.drop_stores(workspace.cache_file, is_gone)


def _with(state: StoreState, findings: Sequence[Finding]) -> StoreState:
    return replace(state, findings={finding.old.id: finding for finding in findings})


def _honour_erasures(workspace: Workspace, store: Store, events_before: int) -> None:
    """A memory may have been erased while we worked on the snapshot that still held it."""
    erased = [event for event in workspace.log.after(events_before) if event.action == "erase"]
    if ids := {(event.store, event.memory_id) for event in erased if event.store == store.uid}:
        Erasure(workspace.journal.file, workspace.reports.file, workspace.cache_file).erase_findings(ids)


def _listed(state: StoreState, change: since_last_report.Change) -> list[ListedFinding]:
    return [
        ListedFinding(
            f.old.id,
            f.new.id,
            f.old.text,
            f.new.text,
            f.verdict,
            f.score,
            f.reason,
            f.loses,
            f.opinion,
            is_new=f.old.id in change.new,
            stale=f.stale,
            evidence=f.evidence,
        )
        for f in state.listed_findings
    ]


def _summary(summary: StoreSummary, state: StoreState, change: since_last_report.Change) -> StoreSummary:
    return replace(
        summary,
        tiers=state.tiers,
        experts=state.expert_sizes,
        previous=change.baseline.report,
        open=len(state.open_findings),
        new=len(change.new),
        resolutions=dict(Counter(change.resolved.values())),
        left_off=state.left_off,
        marked=len(state.marks),
        faded=state.faded_count,
        idle=state.idle_count,
        orphans=change.purges.orphans,
        returned=change.purges.returned,
        lapsed_protections=state.lapsed_protections,
        prunable_protections=[memory.id for memory in state.prunable_protections],
        vanished=len(change.vanished),
        vanished_ids=change.vanished[:_VANISHED_IDS_KEPT],
    )
