import json
import logging
import stat
import time

import pytest

from tests.outbound.servers import titles
from tests.support.actions import run_inspection
from tests.support.serving import serving
from tests.support.stores import empty_store
from webapp import demo
from webapp.errors import Problem, Refused
from webapp.governance import settings as configure
from webapp.governance.inspection import run
from webapp.governance.queries import reports
from webapp.outbound import notices


def test_a_real_server_delivers_counts_and_the_report(workspace, chain, hook, tmp_path):
    (folder := tmp_path / "out").mkdir()
    workspace.settings_file.save({"reportDir": str(folder), "detector": "basic"})
    with serving():
        deadline = time.monotonic() + 60
        while not ((report := workspace.reports.get(1)) and len(report.deliveries) == 2):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    (request,) = hook.requests
    assert (request.path, request.json["title"]) == ("/s3cret-token", "Mnemon GC: 2 new findings")
    assert not any(word in request.json["message"] for word in ("billing", "8080"))
    page, document = sorted(folder.iterdir())
    assert "listens on port 8080" in page.read_text()
    assert json.loads(document.read_text())["stores"][0]["new"] == 2
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert [delivery.error for delivery in report.deliveries] == ["", ""]


def test_only_news_is_told_even_when_another_inspection_found_it(workspace, chain, hook, next_day):
    next_day()
    assert next_day().deliveries == []
    chain.add("d", "The billing API listens on port 6000.")
    run_inspection(workspace, via="agent")
    assert len(hook.requests) == 1
    assert next_day().new == 0
    chain.forget("x")
    next_day()
    next_day()
    assert titles(hook) == ["2 new findings", "1 new finding", "a store has changed"]
    assert "1 memory vanished" in hook.requests[-1].json["message"]


def test_a_new_secret_is_news_once_and_is_never_sent(workspace, db, hook, next_day):
    workspace.settings_file.save({"notifyWith": "text"})
    db.add("todo", "TODO: renew the certificate.")
    next_day()
    db.add("key", "The router's password is zq7Tulip42.")
    run_inspection(workspace, via="agent", detector="basic")
    next_day(), next_day()
    assert titles(hook) == ["1 new secret"]
    assert "zq7" not in hook.requests[0].json["message"]


def test_text_goes_only_when_asked_for_and_calls_nobody(workspace, db, hook, next_day):
    db.add("a", "@everyone <!channel> The port is 80.")
    db.add("b", "@everyone <!channel> The port is 90.")
    workspace.settings_file.save({"notifyWith": "text"})
    next_day()
    message = hook.requests[0].json["message"]
    assert "The port is 80." in message
    assert not any(call in message for call in ("@everyone", "<!channel>"))


def test_failures_are_told_without_quoting_a_bug(db, data_dir, hook, next_day, monkeypatch):
    empty_store(data_dir, "broken").path.write_text("not a database " * 20)
    next_day()
    monkeypatch.setattr("webapp.governance.inspection.detection.find", lambda *_: {}["a private memory"])
    with pytest.raises(run.Crashed):
        next_day()
    assert titles(hook) == ["a store could not be read", "the inspection failed"]
    unreadable, crashed = (request.json for request in hook.requests)
    assert ("mnemon:broken" in unreadable["message"], crashed["type"]) == (True, "failure")
    assert "private" not in crashed["message"]


def test_a_failed_delivery_is_on_the_report_and_its_news_is_told_later(
    workspace, chain, hook, next_day, tmp_path, caplog
):
    caplog.set_level(logging.INFO)
    (folder := tmp_path / "drive").mkdir()
    workspace.settings_file.save({"reportDir": str(folder)})
    folder.rmdir()
    hook.reply = lambda request: (500, "no such hook: s3cret-token")
    report = workspace.reports.get(next_day().id)
    assert (report.status, report.open, folder.exists()) == ("done", 2, False)
    page = reports.export(workspace, report, "html").decode()
    assert all(cause in page for cause in ("HTTP status 500", "The folder is not there"))
    assert b"s3cret" not in (page + caplog.text).encode() + workspace.reports.file.path.read_bytes()
    hook.reply = lambda request: (200, "")
    next_day()
    next_day()
    assert titles(hook) == ["2 new findings"] * 2


def test_a_test_uses_what_is_typed_and_saves_nothing(workspace, hook, deaf_host):
    masked = workspace.settings().shown()["notify"]
    typed = {"notify": f"{masked} json://{hook.host}/second"}
    assert configure.send_test(workspace, "notify", typed) == "A test went to 2 addresses."
    assert [request.path for request in hook.requests] == ["/s3cret-token", "/second"]
    assert workspace.settings().addresses == [hook.address]
    with pytest.raises(Problem, match=r"json://••••\w+: The connection"):
        configure.send_test(workspace, "notify", {"notify": f"json://{deaf_host}/x"})


def test_the_demo_never_delivers_or_asks(workspace, hook, model, next_day, tmp_path):
    (folder := tmp_path / "out").mkdir()
    workspace.settings_file.save({"reportDir": str(folder)})
    shown = demo.open_demo(workspace)
    doubtful = empty_store(shown.data_dir, "doubtful")
    for memory_id, port in (("a", 80), ("b", 90)):
        doubtful.add(memory_id, f"The port is {port}.", created_at="2026-01-01T00:00:00Z")
    assert "conflict" in {finding.verdict for _, finding in reports.listed(shown, next_day(shown))}
    for name in ("notify", "opinionUrl"):
        with pytest.raises(Refused, match="demo"):
            configure.send_test(shown, name, {})
    assert (hook.requests, model.requests, list(folder.iterdir())) == ([], [], [])


def test_a_server_that_takes_five_seconds_has_delivered(hook):
    hook.reply = lambda _: time.sleep(5) or (200, "")
    assert (notices.send(hook.address, notices.TEST), len(hook.requests)) == ("", 1)


def test_a_web_address_is_called_exactly_as_pasted(workspace, hook):
    path = "/a%2Fb:c@d/hook/?sig=x%2By+z&format=raw&empty="
    configure.save(workspace, {"notify": f"http://ada:s3cret@{hook.host}{path}"})
    assert configure.send_test(workspace, "notify", {}) == "A test went to 1 address."
    assert [(r.path, r.headers["Authorization"]) for r in hook.requests] == [(path, "Basic YWRhOnMzY3JldA==")]
    hook.reply = lambda request: (302, "")
    with pytest.raises(Problem, match="status 302"):
        configure.send_test(workspace, "notify", {})
    assert notices.service_name(f"https://{hook.host}/hook") == "a JSON webhook"
