"""When the next scheduled inspection is due. It reports and does nothing else (rule 2)."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from webapp.errors import Problem, SettingsError
from webapp.governance.inspection import delivery, run
from webapp.governance.inspection.run import Options, Progress
from webapp.governance.workspace import Busy, Workspace
from webapp.settings import defaults
from webapp.state.report import Report

VIA = "schedule"


def next_due(workspace: Workspace, interval: timedelta | None = None) -> datetime:
    """Counts from the last scheduled report, so it stays right after a restart, sleep or a new interval."""
    now = workspace.now()
    last = workspace.reports.last_ended(run.scope_of(workspace), VIA)
    # A last run in the future means that the clock was set back.
    if last is None or last.started_at > now:
        return now
    try:
        return last.started_at + (interval or workspace.settings().interval)
    except SettingsError:
        return last.started_at + defaults().interval


def is_due(workspace: Workspace) -> bool:
    return next_due(workspace) <= workspace.now()


def run_if_due(workspace: Workspace, options: Options) -> Report | None:
    with suppress(Busy), workspace.lock(run.LOCK, wait_seconds=0):
        # Check under the lock, since another server may have just done this run.
        if is_due(workspace):
            return _inspect_and_deliver(workspace, replace(options, via=VIA, deep=deep_stores(workspace)))
    return None


def deep_stores(workspace: Workspace) -> list[str]:
    with suppress(Problem):  # The inspection itself reports damaged settings.
        if workspace.settings().deep_schedule == "on" and not workspace.is_demo:
            return [store.uid for store in workspace.discover().stores]
    return []


def record_failure(workspace: Workspace, cause: str) -> None:
    """Marks a dead process's report as failed. Otherwise the inspection would be due again at once."""
    with suppress(Busy), workspace.lock(run.LOCK, wait_seconds=0):
        for report in workspace.reports.latest(1):
            if report.status == "running":
                failed = workspace.reports.finish(report.id, workspace.now(), "failed", [cause])
                if report.via == VIA:
                    delivery.deliver(workspace, failed)


def _inspect_and_deliver(workspace: Workspace, options: Options) -> Report:
    try:
        report = run.inspect_under_lock(workspace, options)
    except run.Crashed as crashed:
        delivery.deliver(workspace, crashed.report)
        raise
    options.on_progress(Progress("Delivering the report", 1))
    return delivery.deliver(workspace, report)
