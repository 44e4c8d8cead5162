"""Each piece of news reaches each address and the folder once, late if need be."""

import json
import shutil
from datetime import timedelta

import pytest

from tests.outbound.servers import titles
from tests.support.actions import erase_batch, mark, purge_now, run_inspection
from tests.support.stores import SAMPLES, Db, empty_store, files_holding
from webapp.governance.inspection import background, delivery, run, schedule
from webapp.governance.queries import reports
from webapp.governance.workspace import Busy
from webapp.state.news import News
from webapp.state.reports import Reports


def fail(hook, *paths):
    """From now on, only these paths fail. A request that fails is not kept."""
    hook.reply = lambda request: (hook.requests.pop() and 500 if request.path in paths else 200, "")


def wait(workspace, **length):
    moment = workspace.now() + timedelta(**length)
    workspace.now = lambda: moment


@pytest.fixture
def drive(workspace, tmp_path):
    """The report folder, which is away."""
    (folder := tmp_path / "drive").mkdir()
    workspace.settings_file.save({"reportDir": str(folder)})
    folder.rmdir()
    return folder


def numbers_in(folder):
    return sorted(json.loads(path.read_bytes())["report"] for path in folder.glob("*.json"))


def test_an_address_that_failed_gets_its_news_later_with_the_reports_that_show_it(
    workspace, chain, hook, next_day
):
    workspace.settings_file.save({"notify": f"json://{hook.host}/up json://{hook.host}/down"})
    fail(hook, "/down")
    next_day()
    chain.add("d", "The billing API listens on port 6000.")
    run_inspection(workspace, detector="basic")
    fail(hook)
    assert next_day().new == 0
    next_day()
    assert titles(hook, "/up") == ["2 new findings", "1 new finding"]
    assert titles(hook, "/down") == ["3 new findings"]
    assert {(r.path, r.json["message"].rpartition(": ")[2]) for r in hook.requests[1:]} == {
        ("/up", "mnemon-gc reports 2"),
        ("/down", "mnemon-gc reports 1; mnemon-gc reports 2"),
    }
    assert not any(report.undelivered for report in reports.latest(workspace, 9))


def test_the_server_tries_again_between_runs_and_waits_longer_each_time(workspace, chain, hook, next_day):
    hook.reply = lambda request: (500, "")
    next_day()
    inspector = background.Inspector(lambda: workspace)
    tries = []
    for minutes in (1, 1, 2, 8):
        wait(workspace, minutes=minutes)
        inspector._retry_deliveries()
        tries.append(len(hook.requests))
    assert (tries, workspace.reports.count()) == ([1, 2, 2, 3], 1)


def test_a_further_address_gets_no_history_and_a_corrected_one_gets_what_nobody_has(
    workspace, chain, hook, next_day
):
    def set_addresses(*paths):
        workspace.settings_file.save({"notify": " ".join(f"json://{hook.host}{path}" for path in paths)})

    fail(hook, "/typo", "/dead")
    set_addresses("/typo")
    next_day()
    set_addresses("/right", "/dead")
    assert (reports.failing_deliveries(workspace), reports.get(workspace, 1).deliveries) == ([], [])
    delivery.retry(workspace)
    set_addresses("/right", "/further")
    next_day()
    assert [(r.path, r.json["title"]) for r in hook.requests] == [("/right", "Mnemon GC: 2 new findings")]
    assert workspace.deliveries.backlogs() == []


def test_a_first_address_gets_no_history(workspace, chain, hook, next_day):
    workspace.settings_file.save({"notify": ""})
    next_day()
    workspace.settings_file.save({"notify": hook.address})
    assert (next_day().deliveries, hook.requests) == ([], [])


def test_what_was_settled_before_it_could_be_told_is_no_longer_news(workspace, chain, hook, next_day):
    fail(hook, "/s3cret-token")
    next_day()
    mark(workspace, "a", "b"), mark(workspace, "b", "c")
    next_day()
    assert (hook.requests, reports.failing_deliveries(workspace)) == ([], [])


def test_a_problem_is_told_when_it_starts_and_when_it_ends(workspace, chain, data_dir, hook, next_day):
    broken = empty_store(data_dir, "broken").path
    whole = broken.read_bytes()
    next_day()
    broken.write_text("not a database " * 20)
    next_day(), next_day()
    chain.add("d", "The billing API listens on port 6000.")
    next_day(), next_day()
    broken.write_bytes(whole)
    next_day(), next_day()
    assert titles(hook)[1:] == ["a store could not be read", "1 new finding", "a problem is over"]
    assert "As before: mnemon:broken" in hook.requests[2].json["message"]


def test_the_folder_catches_up_past_retention_and_without_erased_text(
    workspace, chain, drive, next_day, monkeypatch
):
    monkeypatch.setattr(Reports, "KEPT", 2)
    next_day(), next_day()
    mark(workspace, "a", "b")
    erase_batch(workspace, purge_now(workspace).batch)
    for _ in range(2):
        run_inspection(workspace, detector="basic")
    drive.mkdir()
    next_day()
    assert numbers_in(drive) == [1, 2, 5]
    assert files_holding(drive, "8080") == files_holding(drive, "Not delivered") == []


def test_news_outlasts_the_report_that_found_it(workspace, chain, hook, next_day, monkeypatch):
    monkeypatch.setattr(Reports, "KEPT", 1)
    run_inspection(workspace, detector="basic")
    next_day()
    assert titles(hook) == ["2 new findings"]
    assert hook.requests[0].json["message"].endswith("kept. For what is open now: mnemon-gc reports 2")


def test_a_crash_before_or_after_sending_loses_nothing(workspace, chain, hook, monkeypatch):
    run_inspection(workspace, via=schedule.VIA, detector="basic")  # As if it had died before delivering.
    with monkeypatch.context() as patched:
        patched.setattr(News, "set_told", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            delivery.retry(workspace)
    delivery.retry(workspace)
    assert len(hook.requests) == 1
    for _ in range(2):
        wait(workspace, hours=1)
        delivery.retry(workspace)
    assert titles(hook) == ["2 new findings"] * 2


def test_nobody_else_delivers_while_a_notice_is_on_its_way(workspace, chain, hook, next_day):
    def retry_meanwhile(request):
        hook.reply = lambda request: (200, "")
        with pytest.raises(Busy):
            delivery.retry(workspace, at_once=True)
        return 200, ""

    hook.reply = retry_meanwhile
    assert (next_day().undelivered, len(hook.requests)) == ([], 1)


def test_an_upgrade_neither_repeats_nor_loses_news(workspace, chain, data_dir, home, tmp_path, hook, drive):
    """Report 1 was told and missed the folder. Report 2, by an agent, found d and that x had vanished."""
    chain.add("d", "The billing API listens on port 6000.")
    chain.forget("x")
    empty_store(data_dir, "broken").path.write_text("not a database " * 20)
    saved = Db(shutil.copyfile(SAMPLES / "released" / "reports-1-unsent.db", home / "reports.db"))
    assert saved.sql("PRAGMA user_version") == [(1,)]
    for table, column in (
        *((table, "store") for table in ("report_stores", "report_findings", "findings", "baselines")),
        ("report_stores", "summary"),
        ("reports", "deliveries"),
    ):
        saved.sql(f"UPDATE {table} SET {column} = replace({column}, '/tmp/ada', ?)", str(tmp_path))
    saved.sql("UPDATE reports SET scope = ?", workspace.scope())
    saved.sql(
        "UPDATE reports SET deliveries = json_set(deliveries, '$[0].to', ?)",
        workspace.settings().shown()["notify"],
    )
    drive.mkdir()
    delivery.deliver(workspace, run.inspect(workspace, run.Options(detector="basic", via=schedule.VIA)))
    assert (titles(hook), numbers_in(drive)) == (["1 new finding"], [1, 3])
    message = hook.requests[0].json["message"]
    assert message.startswith("default: 1 new finding, 1 memory vanished without a purge of ours; 3 open.")
    assert message.endswith("To read it all: mnemon-gc reports 2")
