"""The report pages, and Overview's panel on inspections."""

import shutil

from tests.outbound.servers import listening
from tests.support.actions import run_inspection
from tests.support.stores import empty_store
from webapp.governance.inspection import run, schedule


def test_a_failed_delivery_is_shown_until_it_is_made(workspace, chain, open_dashboard):
    with listening(lambda request: (503, "")) as hook:
        workspace.settings_file.save({"notify": f"json://{hook.host}/s3cret", "detector": "basic"})
        schedule.run_if_due(workspace, run.Options())
        run_inspection(workspace)
        client = open_dashboard()
        pages = [client.get(path).text for path in ("/", "/reports/1", "/reports")]
        assert all("not delivered" in page and "s3cret" not in page for page in pages)
        assert all("HTTP status 503" in page and "tag done" not in page for page in pages[:2])
        assert client.post("/reports/deliveries").status_code == 409
        hook.reply = lambda request: (200, "")
        assert client.post("/reports/deliveries").status_code == 200
    assert not any("not delivered" in client.get(path).text for path in ("/", "/reports/1", "/reports"))


def test_an_unreadable_store_has_one_banner_and_many_stores_are_paged(
    workspace, db, data_dir, open_dashboard
):
    for number in range(11):
        empty_store(data_dir, f"s{number:02}").add("key", f"The router's password is zq7Tulip{number}.")
    whole = db.path.read_bytes()
    db.path.write_text("not a database " * 20)
    run_inspection(workspace, detector="basic")
    client = open_dashboard()
    page = client.get("/reports/1").text
    assert (page.count("callout bad"), "s10" in page, "zq7" in page) == (1, False, False)
    assert all("s10" in client.get(f"/reports/1?{name}=2").text for name in ("stores", "flags"))
    db.path.write_bytes(whole)
    assert client.get("/reports/1").text.count("callout bad") == 1


def test_a_report_from_before_the_first_store_is_not_taken_for_its_result(
    workspace, data_dir, open_dashboard
):
    run_inspection(workspace, detector="basic")
    empty_store(data_dir)
    client = open_dashboard()
    assert "no store was read" in client.get("/").text
    client.application.extensions["dashboard"].inspector.progress = run.Progress("Reading", 0)
    page = client.get("/").text
    assert ("The first is under way" in page, "0 new findings" in page) == (True, False)


def test_the_demo_does_not_hide_that_the_only_store_has_vanished(workspace, db, open_dashboard, deaf_host):
    workspace.settings_file.save({"notify": f"json://{deaf_host}/", "detector": "basic"})
    run_inspection(workspace)
    shutil.rmtree(db.path.parent)
    client = open_dashboard()
    assert schedule.run_if_due(client.application.extensions["dashboard"].workspace(), run.Options()).gone
    assert "Not delivered" in client.get("/").text


def test_downloaded_json_is_readable(workspace, db, open_dashboard):
    db.add("a", "生产 API listens on port 8080.\u202e")
    db.add("b", "生产 API listens on port 9443.\u202e")
    run_inspection(workspace, detector="basic")
    assert "生产 API listens on port 8080.\\u202e" in open_dashboard().get("/reports/1.json").text
