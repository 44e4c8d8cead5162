"""What a server does by itself: inspections, on request and on schedule, and fetching models for them."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler

from webapp.errors import Problem
from webapp.governance.inspect import Progress, Report
from webapp.governance.inspection import schedule
from webapp.governance.inspection.child_process import InspectionProcess, InspectionRequest
from webapp.governance.memo import ENGINE
from webapp.governance.workspace import Workspace
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder

_TICK_SECONDS = 5.0
_IDLE_SECONDS = 300
_REST_SECONDS = 60  # After a process that died, perhaps before it could record its run.
_log = logging.getLogger(__name__)


class Inspector:
    """Runs one inspection and one download at a time. Neither outlives the server."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace
        self._inspecting, self._downloading = threading.Lock(), threading.Lock()
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._resting_until = 0.0
        self.progress: Progress | None = None
        self.fetching: Progress | None = None
        self.fetch_error = ""

    def inspect_now(self) -> None:
        self._launch(InspectionRequest(), "Starting")

    def start_schedule(self, tick_seconds: float = _TICK_SECONDS) -> None:
        # A job set to the interval itself would start counting again at every restart.
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=tick_seconds,
            coalesce=True,
            max_instances=1,
            misfire_grace_time=None,
        )
        self._tick()
        self._scheduler.start()
        with suppress(Problem):  # Takes up a download that the last server did not finish.
            workspace = self._workspace()
            self._fetch_for(workspace, workspace.reports.last_ended(workspace.scope()))

    def stop_schedule(self) -> None:
        self._scheduler.shutdown()

    def fetch(self, family_names: Collection[str]) -> None:
        """Downloads beside any inspection, which uses the basic detector meanwhile, and then inspects."""

        def on_fetch(label: str, fraction: float) -> None:
            self.fetching = Progress(label, fraction)

        def work() -> None:
            try:
                for family in (family for family in FAMILIES if family.name in family_names):
                    model_folder.fetch(family, on_fetch)
                self._launch(InspectionRequest(), "Starting", wait=True)
            except Problem as problem:
                self.fetch_error = str(problem)
            finally:
                self.fetching = None
                self._downloading.release()

        model_folder = ModelFolder.at(self._workspace().settings().model_dir)
        if family_names and self._downloading.acquire(blocking=False):
            self.fetching, self.fetch_error = Progress("Fetching the models", 0), ""
            threading.Thread(target=work, name="download", daemon=True).start()

    def _fetch_for(self, workspace: Workspace, report: Report | None) -> None:
        # A look at the demo is no reason to download a gigabyte unasked.
        if report and report.missing_models and not workspace.is_demo:
            settings = workspace.settings()
            if settings.detector == "auto" and not settings.model_dir:
                self.fetch(report.missing_models)

    def _tick(self) -> None:
        # Damaged state has no place to record a failure, and every page already reports it.
        with suppress(Problem):
            workspace = self._workspace()
            workspace.memo.forget_if_idle(ENGINE, _IDLE_SECONDS)  # It holds an encoder.
            if time.monotonic() >= self._resting_until and schedule.is_due(workspace):
                self._launch(InspectionRequest(only_if_due=True), "Starting the scheduled inspection")

    def _launch(self, request: InspectionRequest, label: str, wait: bool = False) -> None:
        def on_progress(progress: Progress) -> None:
            self.progress = progress

        def work() -> None:
            try:
                running = InspectionProcess(workspace, request, on_progress)
                running.wait()
                if running.failure:
                    self._resting_until = time.monotonic() + _REST_SECONDS
                    schedule.record_failure(workspace, running.failure)
                report = workspace.reports.get(running.report) if running.report else None
                if not wait:  # The inspection that follows a download must not start another.
                    self._fetch_for(workspace, report)
            except Exception:
                _log.exception("The inspection failed")
            finally:
                self.progress = None
                self._inspecting.release()

        workspace = self._workspace()
        if self._inspecting.acquire(blocking=wait):
            self.progress = Progress(label, 0)
            threading.Thread(target=work, name="inspection", daemon=True).start()
