"""The schedule, and rule 2."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.stores import contents
from webapp.governance.inspection import background, run, schedule
from webapp.governance.workspace import Workspace

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def tick(hours):
    """One tick of a newly started server, so many hours after noon."""
    return schedule.run_if_due(Workspace("test", now=lambda: NOON + timedelta(hours=hours)), run.Options())


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_rule_2_it_reports_and_touches_nothing(workspace, chain, data_dir):
    chain.supersede("a", "b")
    workspace.settings_file.save({"threshold": "100", "maxAgeDays": "0"})
    before = contents(data_dir)
    report = tick(0)
    assert (report.via, report.status, report.open) == ("schedule", "done", 1)
    assert contents(data_dir) == before
    assert workspace.log.count() == 0


def test_it_survives_restarts_and_catches_up_once(chain):
    assert [bool(tick(hours)) for hours in (0, 1, 23.9, 24, 25, 240, 240.1, 264)] == [1, 0, 0, 1, 0, 1, 0, 1]


def test_it_follows_a_changed_interval(workspace, chain):
    tick(0)
    workspace.settings_file.save({"intervalMs": "2h"})
    assert [bool(tick(hours)) for hours in (1, 2)] == [False, True]


def test_a_clock_set_back_does_not_stall_it(chain):
    tick(10_000)
    assert [bool(tick(hours)) for hours in (0, 1)] == [True, False]


def test_several_servers_make_one_run(workspace, chain):
    with ThreadPoolExecutor(4) as servers:
        list(servers.map(tick, [0] * 4))
    assert workspace.reports.count() == 1


def test_it_never_overlaps_another_inspection(workspace, chain):
    with workspace.lock(run.LOCK, 0):
        assert tick(0) is None
    assert tick(0)


def test_a_failed_run_is_a_report_and_is_not_retried_at_once(chain, home):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text("limit = = 3")
    report = tick(0)
    assert report.status == "failed"
    assert "line 1" in report.errors[0]
    assert tick(1) is None


def test_a_bug_is_a_failed_report_too(workspace, chain, monkeypatch):
    monkeypatch.setattr("webapp.detect.Detector", lambda *_, **__: 1 / 0)
    with pytest.raises(run.Crashed):
        tick(0)
    assert "ZeroDivisionError" in workspace.reports.latest(1)[0].errors[0]


def test_a_run_that_was_cut_short_is_recorded_and_repeated(workspace, chain):
    workspace.reports.begin(NOON, schedule.VIA, workspace.scope())
    tick(0.1)
    assert [report.status for report in workspace.reports.latest(5)] == ["done", "interrupted"]


def test_the_real_scheduler_runs_what_falls_due(chain):
    clock = [timedelta()]  # Ahead of the real one. It must run, as the inspection's process's does.
    workspace = Workspace("test", now=lambda: datetime.now(UTC) + clock[0])
    inspector = background.Inspector(lambda: workspace)
    inspector.start_schedule(tick_seconds=0.05)
    try:
        wait_for(lambda: workspace.reports.last_finished_id() == 1)
        clock[0] += timedelta(days=5)
        wait_for(lambda: workspace.reports.last_finished_id() == 2 and not inspector.progress)
    finally:
        inspector.stop_schedule()
    assert workspace.reports.count() == 2


def test_a_run_whose_process_is_killed_is_a_failed_report(workspace, chain, monkeypatch):
    def start_and_die(*_, **__):
        workspace.reports.begin(workspace.now(), schedule.VIA, workspace.scope())
        return popen([sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"])

    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", start_and_die)
    inspector = background.Inspector(lambda: workspace)
    inspector.inspect_now()
    wait_for(lambda: not inspector.progress)
    assert "killed" in workspace.reports.get(1).errors[0]
    assert not schedule.is_due(workspace)
