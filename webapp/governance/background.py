"""What a server does by itself: inspections, on request and on schedule, and fetching models for them."""

import logging
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler

from webapp.errors import Problem
from webapp.governance import inspect, schedule
from webapp.governance.inspect import Options, Progress, Report
from webapp.governance.workspace import Workspace
from webapp.text.catalog import FAMILIES
from webapp.text.shelf import Shelf

_TICK_SECONDS = 5.0
_log = logging.getLogger(__name__)


class Inspector:
    """Runs one inspection and one download at a time, on threads that never keep the process alive."""

    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace
        self._inspecting, self._downloading = threading.Lock(), threading.Lock()
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self.progress: Progress | None = None
        self.fetching: Progress | None = None
        self.fetch_error = ""

    def inspect_now(self) -> None:
        self._launch(inspect.inspect, "Starting")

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
                    shelf.fetch(family, on_fetch)
                self._launch(inspect.inspect, "Starting", wait=True)
            except Problem as problem:
                self.fetch_error = str(problem)
            finally:
                self.fetching = None
                self._downloading.release()

        shelf = Shelf.at(self._workspace().settings().model_dir)
        if family_names and self._downloading.acquire(blocking=False):
            self.fetching, self.fetch_error = Progress("Fetching the models", 0), ""
            threading.Thread(target=work, name="download", daemon=True).start()

    def _fetch_for(self, workspace: Workspace, report: Report | None) -> None:
        # A look at the demo is no reason to download a gigabyte unasked.
        if report and report.lacking and not workspace.is_demo:
            settings = workspace.settings()
            if settings.detector == "auto" and not settings.model_dir:
                self.fetch(report.lacking)

    def _tick(self) -> None:
        # Damaged state has no place to record a failure, and every page already reports it.
        with suppress(Problem):
            if schedule.is_due(self._workspace()):
                self._launch(schedule.run_if_due, "Starting the scheduled inspection")

    def _launch(
        self, run: Callable[[Workspace, Options], Report | None], label: str, wait: bool = False
    ) -> None:
        def on_progress(progress: Progress) -> None:
            self.progress = progress

        def work() -> None:
            try:
                options = Options(
                    on_progress=on_progress, on_fetch=lambda *step: on_progress(Progress(*step))
                )
                report = run(workspace, options)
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
