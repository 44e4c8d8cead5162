"""An inspection: one read-only pass over the stores, saved as a report (rule 1)."""

from dataclasses import replace

from webapp.errors import Problem
from webapp.governance import moves
from webapp.governance.inspection.unchanged import Repeat
from webapp.governance.progress import Options, Progress
from webapp.governance.workspace import Workspace
from webapp.state.report import Report

__all__ = ["LOCK", "Crashed", "Options", "Progress", "Report", "inspect", "inspect_under_lock", "scope_of"]

LOCK = "inspection"


class Crashed(Exception):
    """A bug ended an inspection, after its failed report was saved."""

    def __init__(self, report: Report) -> None:
        super().__init__(f"Inspection {report.id} failed unexpectedly.")
        self.report = report


def inspect(workspace: Workspace, options: Options, wait_seconds: float = -1) -> Report:
    """Waits for any other inspection to end first: for ever, unless told how long."""
    options.on_progress(Progress("Waiting for another inspection to end", 0))
    with workspace.lock(LOCK, wait_seconds):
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
        return _run(workspace, report, options)
    except Problem as problem:
        return reports.finish(report, workspace.now(), "failed", [str(problem)])
    except Exception as error:
        # Only its name: the message may quote a memory, and this goes into notices.
        cause = f"Unexpected error: {type(error).__name__}. Its traceback went to standard error."
        raise Crashed(reports.finish(report, workspace.now(), "failed", [cause])) from error


def _run(workspace: Workspace, report: int, options: Options) -> Report:
    moves.follow(workspace)
    settings, found = workspace.settings(), workspace.discover()
    settings = replace(
        settings, limit=options.limit or settings.limit, detector=options.detector or settings.detector
    )
    repeat = Repeat(workspace, settings, found)
    if repeated := repeat.of_last(report):
        return repeated
    from webapp.governance.inspection.run import Inspection  # Importing it takes longer than a whole repeat.

    return Inspection(workspace, report, settings, options, repeat).run(found)
