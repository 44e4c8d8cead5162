"""An inspection in a process of its own, at low priority.

A thread would share the interpreter's lock with every page, and would keep the models' memory afterwards.
"""

import json
import os
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from webapp.governance.inspection import run, schedule
from webapp.governance.inspection.run import Options, Progress
from webapp.governance.workspace import Busy, Workspace
from webapp.settings import SettingsFile

_SECONDS_BETWEEN_UPDATES = 0.1
_STOP_READING = b"s"


@dataclass(frozen=True)
class InspectionRequest:
    only_if_due: bool = False
    wait_seconds: float = -1
    """How long to wait for another inspection to end. Negative is for ever."""
    outlives_parent: bool = False
    deep: Sequence[str] = ()
    reread: bool = False


class InspectionProcess:
    def __init__(
        self, workspace: Workspace, request: InspectionRequest, on_progress: Callable[[Progress], None]
    ) -> None:
        arguments = {
            "request": vars(request),
            "via": workspace.via,
            "state_dir": str(workspace.state_dir),
            "settings": str(workspace.settings_file.path),
            "data_dir": workspace.data_dir and str(workspace.data_dir),
            "store_key": workspace.store_key,
            "is_demo": workspace.is_demo,
            "clock_ahead": (workspace.now() - datetime.now(UTC)).total_seconds(),
        }
        self.is_demo, self.is_abandoned = workspace.is_demo, False
        self.report: int | None = None
        """The report's number, once it is saved."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, json.dumps(arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Whoever reads our stderr would otherwise wait for the child to end.
            stderr=subprocess.DEVNULL if request.outlives_parent else None,
            start_new_session=True,
        )
        self._listener = threading.Thread(target=self._listen, args=[on_progress], daemon=True)
        self._listener.start()

    def wait(self, seconds: float | None = None) -> None:
        self._listener.join(seconds)

    def stop_reading(self) -> None:
        """Ends the deep part. The rest of the inspection goes on, and saves its report."""
        with suppress(OSError, ValueError):  # It may have just ended.
            if self._process.stdin:
                os.write(self._process.stdin.fileno(), _STOP_READING)

    def abandon(self) -> None:
        """Ends it at once, with no report."""
        self.is_abandoned = True
        self._process.kill()

    @property
    def failure(self) -> str:
        """Why it ended without finishing its report, if it did."""
        status = self._process.returncode
        if not status or self.is_abandoned:
            return ""
        ending = "was killed, perhaps for lack of memory" if status < 0 else "crashed"
        return f"The inspection {ending}."

    def _listen(self, on_progress: Callable[[Progress], None]) -> None:
        with self._process as process:
            for line in process.stdout or ():
                with suppress(ValueError):  # Skip anything that a library has printed.
                    match json.loads(line):
                        case {"report": int(report)}:
                            self.report = report
                        case {"label": str(label), "fraction": fraction}:
                            on_progress(Progress(label, fraction))
            process.wait()


def _send(**message: object) -> None:
    with suppress(OSError):  # The parent may have exited.
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


def _obey_parent(stop_reading: threading.Event) -> None:
    """The pipe closes when the parent ends, and this process then ends too."""
    while os.read(sys.stdin.fileno(), 1) == _STOP_READING:
        stop_reading.set()
    os._exit(1)


def _main() -> None:
    arguments = json.loads(sys.argv[1])
    request, ahead = InspectionRequest(**arguments["request"]), timedelta(seconds=arguments["clock_ahead"])
    stop_reading = threading.Event()
    if not request.outlives_parent:
        threading.Thread(target=_obey_parent, args=[stop_reading], daemon=True).start()
    with suppress(AttributeError, OSError):
        os.nice(10)
    workspace = Workspace(
        via=arguments["via"],
        state_dir=Path(arguments["state_dir"]),
        settings_file=SettingsFile(Path(arguments["settings"])),
        data_dir=arguments["data_dir"] and Path(arguments["data_dir"]),
        store_key=arguments["store_key"],
        is_demo=arguments["is_demo"],
        now=lambda: datetime.now(UTC) + ahead,
    )
    last_update, last_label = 0.0, ""

    def on_progress(progress: Progress) -> None:
        nonlocal last_update, last_label
        # A new label always goes out, since it may stand for minutes while a model reads.
        if progress.label != last_label or time.monotonic() - last_update > _SECONDS_BETWEEN_UPDATES:
            last_update, last_label = time.monotonic(), progress.label
            _send(label=progress.label, fraction=progress.fraction)

    options = Options(
        on_progress=on_progress,
        on_fetch=lambda *step: on_progress(Progress(*step)),
        is_reading_stopped=stop_reading.is_set,
    )
    try:
        if request.only_if_due:
            report = schedule.run_if_due(workspace, options)
        else:
            report = run.inspect(
                workspace, replace(options, deep=request.deep, reread=request.reread), request.wait_seconds
            )
    except Busy:
        return
    except run.Crashed as crashed:
        traceback.print_exc()
        report = crashed.report
    _send(report=report and report.id)


if __name__ == "__main__":
    _main()
