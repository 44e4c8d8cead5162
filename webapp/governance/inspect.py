"""An inspection: one read-only pass over the stores, saved as a report (rule 1)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from webapp import detect
from webapp.errors import Problem, StoreError
from webapp.governance import trash
from webapp.governance.finding import find
from webapp.governance.standing import Standing, standing_of
from webapp.governance.workspace import Workspace
from webapp.model import Store
from webapp.settings import Settings
from webapp.state.reports import ListedFinding, Report, StoreSummary
from webapp.text.shelf import OnFetch, Shelf

__all__ = ["LOCK", "Options", "Progress", "Report", "inspect", "inspect_under_lock", "scope_of"]

LOCK = "inspection"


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
    """A run that fails is saved as a report too."""
    options.on_progress(Progress("Looking for stores", 0))
    reports = workspace.reports
    report = reports.begin(workspace.now(), options.via or workspace.via, scope_of(workspace))
    try:
        settings, found = workspace.settings(), workspace.discover()
        settings = replace(settings, limit=options.limit or settings.limit)
        detector = detect.Detector(
            options.detector or settings.detector, Shelf.at(settings.model_dir), options.on_fetch
        )
        for done, store in enumerate(found.stores):

            def on_step(stage: str, fraction: float, store: Store = store, done: int = done) -> None:
                options.on_progress(
                    Progress(f"{store.label}: {stage}", (done + fraction) / len(found.stores))
                )

            reports.add_store(report, *_inspect_store(workspace, store, settings, detector, on_step))
    except Problem as problem:
        return reports.finish(report, workspace.now(), "failed", [str(problem)])
    except Exception as error:
        reports.finish(report, workspace.now(), "failed", [f"Unexpected error: {error!r}"])
        raise
    status = "failed" if found.errors and not found.stores else "done"
    lacking = [family.name for family in detector.lacking]
    return reports.finish(
        report, workspace.now(), status, found.errors, detector.name, detector.note, lacking
    )


def _inspect_store(
    workspace: Workspace, store: Store, settings: Settings, detector: detect.Detector, on_step: detect.OnStep
) -> tuple[StoreSummary, list[ListedFinding]]:
    summary = StoreSummary(store.uid, store.key, store.kind, store.name, store.label, str(store.path))
    on_step("reading", 0)
    try:
        before = standing_of(workspace, store, settings)
    except StoreError as error:
        return replace(summary, error=str(error)), []

    findings = find(workspace, before, detector, on_step)
    workspace.findings.replace(store.uid, findings)
    after = replace(before, findings={finding.old.id: finding for finding in findings})
    return _summarise(workspace, summary, before, after)


def _summarise(
    workspace: Workspace, summary: StoreSummary, before: Standing, after: Standing
) -> tuple[StoreSummary, list[ListedFinding]]:
    known = {(finding.old.id, finding.new.id) for finding in before.findings.values()}
    fresh = {old for old, finding in after.open_findings.items() if (old, finding.new.id) not in known}
    listed = [
        ListedFinding(
            f.old.id,
            f.new.id,
            f.old.text,
            f.new.text,
            f.verdict,
            f.score,
            f.reason,
            f.loses,
            f.old.id in fresh,
        )
        for f in after.listed_findings
    ]
    summary = replace(
        summary,
        tiers=after.tiers,
        open=len(after.open_findings),
        new=len(fresh),
        left_off=len(after.open_findings) - len(listed),
        marked=len(after.marks),
        faded=after.faded_count,
        idle=after.idle_count,
        orphans=[entry.memory_id for entry in trash.orphans(workspace, after)],
    )
    return summary, listed
