"""What a server does by itself: inspections, on request and on schedule, and fetching models for them."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler

from webapp.errors import Problem
from webapp.governance.inspection import delivery, schedule
from webapp.governance.inspection.child_process import InspectionProcess, InspectionRequest
from webapp.governance.inspection.run import Progress, scope_of
from webapp.governance.queries import experts
from webapp.governance.workspace import Busy, Workspace
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder
from webapp.state.report import Report

_TICK_SECONDS = 5.0
_RETRY_DELAY_SECONDS = 60  # A crashed inspection may still look due. Do not restart it at once.
_SECONDS_TO_END = 2
_log = logging.getLogger(__name__)


class Inspector:
    """Runs one inspection and one download at a time. Neither outlives the server."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace
        self._inspecting, self._downloading = threading.Lock(), threading.Lock()
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._retry_at = 0.0
        self._is_owed = False
        self._scope = scope_of(workspace())
        self._process: InspectionProcess | None = None
        self._ended = threading.Event()
        self.can_stop_reading = False
        self.progress: Progress | None = None
        self.fetching: Progress | None = None
        self.fetch_error = ""

    def inspect_now(self) -> None:
        self._launch(InspectionRequest(), "Starting")

    def inspect_soon(self) -> None:
        """For new stores. An inspection that is under way has not seen them, so another follows it."""
        self._is_owed = True
        self.inspect_now()

    def inspect_deeply(self, store_uids: Sequence[str], reread: bool) -> None:
        if not self._launch(InspectionRequest(deep=store_uids, reread=reread), "Starting"):
            raise Busy("Another inspection is still under way. Try again when it has ended.")

    def stop_reading(self) -> None:
        """Stops a deep inspection's reading. The pages that were answered stay read."""
        self.can_stop_reading = False
        if process := self._process:
            process.stop_reading()

    def follow_stores(self) -> None:
        """Inspects if other stores are shown than last time: the demo has ended, or dataDir has changed."""
        workspace = self._workspace()
        if workspace.scope() != self._scope:
            self._launch(InspectionRequest(only_if_due=schedule.is_due(workspace)), "Starting")

    def start_schedule(self, tick_seconds: float = _TICK_SECONDS) -> None:
        # Tick often and check what is due. A job with the real interval would start over at each restart.
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=tick_seconds,
            coalesce=True,
            max_instances=1,
            misfire_grace_time=None,
        )
        # A job of its own, so that a slow service does not hold up the schedule.
        self._scheduler.add_job(
            self._retry_deliveries,
            "interval",
            seconds=12 * tick_seconds,
            coalesce=True,
            misfire_grace_time=None,
        )
        self._tick()
        self._scheduler.start()
        with suppress(Problem):  # Resume a download that the last server did not finish.
            workspace = self._workspace()
            self._fetch_missing(workspace, workspace.reports.last_ended(workspace.scope()))

    def stop_schedule(self) -> None:
        self._scheduler.shutdown()

    def fetch(self, family_names: Collection[str]) -> None:
        """Downloads models and then inspects. Inspections meanwhile use the basic detector."""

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

    def _fetch_missing(self, workspace: Workspace, report: Report | None) -> None:
        # A look at the demo is no reason to download a gigabyte unasked.
        if report and report.missing_models and not workspace.is_demo:
            settings = workspace.settings()
            if settings.detector == "auto" and not settings.model_dir:
                self.fetch(report.missing_models)

    def _tick(self) -> None:
        # If our own files are damaged, a failure cannot be recorded. Every page reports that damage.
        with suppress(Problem):
            workspace = self._workspace()
            experts.release_idle_engine(workspace)
            if time.monotonic() >= self._retry_at and schedule.is_due(workspace):
                self._launch(InspectionRequest(only_if_due=True), "Starting the scheduled inspection")
            self.follow_stores()

    def _end_inspection_of_closed_demo(self) -> None:
        if (process := self._process) and process.is_demo and not self._workspace().is_demo:
            process.abandon()
            self._ended.wait(_SECONDS_TO_END)

    def _retry_deliveries(self) -> None:
        with suppress(Problem):
            delivery.retry(self._workspace())

    def _launch(self, request: InspectionRequest, label: str, wait: bool = False) -> bool:
        def on_progress(progress: Progress) -> None:
            self.progress = progress

        def work() -> None:
            try:
                process.wait()
                if process.failure:
                    self._retry_at = time.monotonic() + _RETRY_DELAY_SECONDS
                    schedule.record_failure(workspace, process.failure)
                report = workspace.reports.get(process.report) if process.report else None
                if not wait:  # The inspection that follows a download must not start another.
                    self._fetch_missing(workspace, report)
            except Exception:
                _log.exception("The inspection failed")
            finally:
                self._clear()
                if self._is_owed:
                    self.inspect_now()

        self._end_inspection_of_closed_demo()
        if not self._inspecting.acquire(blocking=wait):
            return False
        try:
            # Clear this before choosing the workspace, which a store that is added meanwhile may change.
            self._is_owed &= request.only_if_due
            workspace = self._workspace()
            self._scope, self.progress = scope_of(workspace), Progress(label, 0)
            process = InspectionProcess(workspace, request, on_progress)
        except BaseException:
            self._clear()
            raise
        self.can_stop_reading = bool(schedule.deep_stores(workspace) if request.only_if_due else request.deep)
        self._process, self._ended = process, threading.Event()
        threading.Thread(target=work, name="inspection", daemon=True).start()
        return True

    def _clear(self) -> None:
        ended = self._ended  # The next inspection replaces it.
        self.progress, self._process, self.can_stop_reading = None, None, False
        self._inspecting.release()
        ended.set()
