"""An inspection: one read-only pass over the stores, saved as a report (rule 1)."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from webapp import detect
from webapp.errors import Problem, StoreError
from webapp.governance import changes
from webapp.governance.finding import find
from webapp.governance.reconcile import exclusively
from webapp.governance.second_opinion import Consultation
from webapp.governance.standing import Standing, standing_of
from webapp.governance.workspace import Workspace
from webapp.model import Finding, Store
from webapp.state.baselines import Baseline, Baselines
from webapp.state.journal import Entry, State
from webapp.state.reports import ListedFinding, Report, StoreSummary
from webapp.text.shelf import OnFetch, Shelf

__all__ = ["LOCK", "Crashed", "Options", "Progress", "Report", "inspect", "inspect_under_lock", "scope_of"]

LOCK = "inspection"
_VANISHED_IDS_KEPT = 100


class Crashed(Exception):
    """A bug ended an inspection, after its failed report was saved."""

    def __init__(self, report: Report) -> None:
        super().__init__(f"Inspection {report.id} failed unexpectedly.")
        self.report = report


@dataclass(frozen=True)
class Progress:
    label: str
    fraction: float


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    detector: str | None = None
    via: str | None = None
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_fetch: OnFetch = lambda label, fraction: None


def inspect(workspace: Workspace, options: Options) -> Report:
    """Waits for any other inspection to end first."""
    options.on_progress(Progress("Waiting for another inspection to end", 0))
    with workspace.lock(LOCK, wait_seconds=-1):
        return inspect_under_lock(workspace, options)


def scope_of(workspace: Workspace) -> str:
    """Empty while the settings are damaged, so that such a failure has a schedule too."""
    try:
        return workspace.scope()
    except Problem:
        return ""


def inspect_under_lock(workspace: Workspace, options: Options) -> Report:
    """A run that fails is saved as a report too, but the next one is not compared with it."""
    options.on_progress(Progress("Looking for stores", 0))
    reports = workspace.reports
    report = reports.begin(workspace.now(), options.via or workspace.via, scope_of(workspace))
    try:
        return _Inspection(workspace, report, options).run()
    except Problem as problem:
        return reports.finish(report, workspace.now(), "failed", [str(problem)])
    except Exception as error:
        # Only its name: the message may quote a memory, and this goes into notices.
        cause = f"Unexpected error: {type(error).__name__}. Its traceback went to standard error."
        raise Crashed(reports.finish(report, workspace.now(), "failed", [cause])) from error


class _Inspection:
    def __init__(self, workspace: Workspace, report: int, options: Options) -> None:
        settings = workspace.settings()
        self._workspace, self._report, self._on_progress = workspace, report, options.on_progress
        self._settings = replace(settings, limit=options.limit or settings.limit)
        self._detector = detect.Detector(
            options.detector or settings.detector, Shelf.at(settings.model_dir), options.on_fetch
        )
        self._consultation = Consultation(workspace, settings)
        self._baselines = Baselines(workspace.reports.file)
        self._next_baselines: dict[str, Baseline] = {}

    def run(self) -> Report:
        workspace, detector, found = self._workspace, self._detector, self._workspace.discover()
        for done, store in enumerate(found.stores):

            def on_step(stage: str, fraction: float, store: Store = store, done: int = done) -> None:
                self._on_progress(Progress(f"{store.label}: {stage}", (done + fraction) / len(found.stores)))

            self._inspect_store(store, on_step)
        report = workspace.reports.finish(
            self._report,
            workspace.now(),
            "failed" if found.errors and not found.stores else "done",
            found.errors,
            detector.name,
            detector.note,
            [family.name for family in detector.lacking],
            self._consultation.note,
        )
        # Last, so that a crash repeats news and never loses it.
        self._baselines.advance(self._next_baselines, workspace.now())
        return report

    def _inspect_store(self, store: Store, on_step: detect.OnStep) -> None:
        workspace = self._workspace
        summary = StoreSummary(store.uid, store.key, store.kind, store.name, store.label, str(store.path))
        on_step("reading", 0)
        try:
            before = standing_of(workspace, store, self._settings)
        except StoreError as error:
            workspace.reports.add_store(self._report, replace(summary, error=str(error)), [], {})
            return
        purges = changes.Purges.of(workspace, before)
        try:
            findings = find(workspace, before, self._detector, on_step)
            after = self._consultation.review(_with(before, findings), on_step)
            workspace.findings.replace(store.uid, list(after.findings.values()))
            change = changes.since(self._baselines.get(store.uid), after, purges)
            workspace.reports.add_store(
                self._report, _summary(summary, after, change), _listed(after, change), change.resolved
            )
            self._next_baselines[store.uid] = change.next_baseline(self._report)
        finally:
            _honour_erasures(workspace, before, purges)


def _with(standing: Standing, findings: Sequence[Finding]) -> Standing:
    return replace(standing, findings={finding.old.id: finding for finding in findings})


def _honour_erasures(workspace: Workspace, standing: Standing, purges: changes.Purges) -> None:
    """A memory may have been purged and erased while we worked on the snapshot that still held it."""
    uid = standing.store.uid

    def overtaken() -> list[Entry]:
        removed = workspace.journal.removed_from(uid)
        return [e for e in removed if e.id not in purges.erased and standing.snapshot.memory(e.memory_id)]

    if overtaken():
        with exclusively(workspace):
            workspace.findings.erase(uid, [e.memory_id for e in overtaken() if e.state is State.ERASED])


def _listed(standing: Standing, change: changes.Change) -> list[ListedFinding]:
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
        )
        for f in standing.listed_findings
    ]


def _summary(summary: StoreSummary, standing: Standing, change: changes.Change) -> StoreSummary:
    return replace(
        summary,
        tiers=standing.tiers,
        experts=standing.expert_sizes,
        previous=change.baseline.report,
        open=len(standing.open_findings),
        new=len(change.new),
        resolutions=dict(Counter(change.resolved.values())),
        left_off=len(standing.open_findings) - len(standing.listed_findings),
        marked=len(standing.marks),
        faded=standing.faded_count,
        idle=standing.idle_count,
        orphans=change.purges.orphans,
        returned=change.purges.returned,
        vanished=len(change.vanished),
        vanished_ids=change.vanished[:_VANISHED_IDS_KEPT],
    )
