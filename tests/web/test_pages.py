import re
import time

import pytest

from tests.support import deep
from tests.support.actions import mark, purge_now, run_inspection
from tests.support.projects import project
from tests.support.stores import contents, empty_store
from webapp import demo
from webapp.domain import FLAG_KINDS
from webapp.governance.all_stores import read_stores
from webapp.settings import AddedStore
from webapp.web.pages import overview

PAGES = (
    "/",
    "/review",
    "/review/flags",
    "/review/marked",
    "/review/kept",
    "/memories",
    "/reports",
    "/insights",
    "/insights/experts",
    "/trash",
    "/trash/forgotten",
    "/trash/log",
    "/settings",
    "/purge",
)
HTMX = {"HX-Request": "true"}


@pytest.mark.parametrize("page", PAGES)
def test_every_page_stands_with_an_empty_and_an_unreadable_store(open_dashboard, db, data_dir, page):
    empty_store(data_dir, "broken").path.write_text("garbage " * 50)
    reply = open_dashboard().get(f"{page}?page=99")
    assert reply.status_code == 200
    assert "mnemon:broken" in reply.text


def test_rule_10_text_stays_text_and_no_get_changes_a_store(open_dashboard, workspace, db, data_dir):
    hostile = "<img src=x onerror='alert(1)'> \"{{ 7*7 }}\" on port"
    ids = ["a'\"><img src=x>", "b/../?#", "c", "d"]
    for number, memory_id in enumerate(ids):
        db.add(memory_id, f"{hostile} {number}", category=hostile)
    run_inspection(workspace, detector="basic")
    mark(workspace, "c", "d", hostile)
    batch = purge_now(workspace).batch
    mark(workspace, ids[1], "d", hostile)
    run_inspection(workspace, detector="basic")
    db.add("e", f"{hostile} 9 now")
    run_inspection(workspace, detector="basic")
    db.add("f", f"Notes go in {hostile}")
    said = {"reason": hostile, "correction": hostile}
    finding = deep.claim(oldId="f", newId="e", stale=hostile, evidence=hostile, **said)
    flag = {"id": "e", "kind": "junk", **said}
    assert deep.report(workspace, finding, flags=[flag], model=hostile[:40])["accepted"] == ["f", "e"]
    client, before = open_dashboard(), contents(data_dir)
    details = (
        "/reports/1",
        f"/trash/batch/{batch}",
        f"/trash/erase/{batch}",
        "/memories/detail?store=mnemon:default&id=d&q=port",
    )
    for page in {*PAGES, *details} - {
        "/reports",
        "/settings",
        "/review/kept",
        "/insights/experts",
        "/trash/forgotten",
    }:
        html = client.get(page).text
        assert "&lt;img src=x" in html, page
        assert "<img src=x" not in html, page
    assert contents(data_dir) == before


def test_search_filter_and_paging(open_dashboard, db):
    for number in range(60):
        db.add(f"id{number}", f"Заметка {number}", importance=5 if number == 7 else 3)
    client = open_dashboard()
    assert client.get("/memories?q=заметка&page=2").text.count("Заметка") == 10
    assert "Заметка 7<" in client.get("/memories?only=immune").text
    assert "No memory fits" in client.get("/memories?q=%25").text


def test_a_stale_finding_is_refused(open_dashboard, chain):
    reply = open_dashboard().post("/mark", data={"finding": "gone"}, headers=HTMX)
    assert reply.status_code == 409
    assert "already decided" in reply.text


def test_a_forged_confirmation_purges_nothing(open_dashboard, chain):
    chain.supersede("a", "b")
    client = open_dashboard()
    assert [client.post("/purge", data=data).status_code for data in ({}, {"confirmed": "[1]"})] == [409, 400]
    assert "a" in chain.live


def test_a_vanished_successor_is_shown_with_restore(open_dashboard, workspace, chain):
    chain.supersede("a", "b")
    batch = purge_now(workspace).batch
    chain.forget("b")
    client = open_dashboard()
    assert "1 purged memory without a successor" in client.get("/").text
    client.post("/trash/restore", data={"entry": f"{batch}/1"})
    assert "a" in chain.live


def test_damaged_settings_are_shown_on_every_page_and_kept(open_dashboard, chain, home):
    home.mkdir()
    (home / "settings.toml").write_text("limit = 5\nthreshold = oops\n")
    client = open_dashboard()
    for reply in (
        *map(client.get, ("/", "/review", "/settings")),
        client.post("/settings", data={"limit": "9"}),
    ):
        assert "line 2" in reply.text
    assert (home / "settings.toml").read_text() == "limit = 5\nthreshold = oops\n"


def test_cli_path_shows_its_version_and_must_be_mnemon(open_dashboard, workspace, chain, stand_in):
    client = open_dashboard()
    assert (
        "version 0.2.9"
        in client.post("/settings/consequence/cliPath", data={"cliPath": f' "{stand_in.path}" '}).text
    )
    stand_in.path.write_text("#!/bin/sh\necho hello\n")
    assert "is not Mnemon" in client.post("/settings", data={"cliPath": str(stand_in.path)}).text
    assert workspace.settings().cli is None


def test_the_demo_stands_in_until_a_store_appears(open_dashboard, data_dir):
    client = open_dashboard()
    assert "These memories are invented" in client.get("/").text
    assert not data_dir.exists()
    empty_store(data_dir)
    assert "These memories are invented" not in client.get("/").text
    assert client.post("/demo/reset").status_code == 404


def test_the_demo_is_inspected_for_real_resets_and_leaves_real_things_alone(
    open_dashboard, workspace, chain, data_dir
):
    before = contents(data_dir)
    client, shown = open_dashboard(demo=True), demo.open_demo(workspace)
    report = run_inspection(shown)
    assert report.open >= 20
    assert {kind for store in report.stores for kind in store.flag_counts} == set(FLAG_KINDS)
    assert any(store.nearly_full for store in report.stores)
    assert len(purge_now(shown).done) == 2
    client.post("/demo/reset")
    while client.application.extensions["dashboard"].inspector.progress:
        time.sleep(0.02)
    assert sum(len(store_state.snapshot.memories) for store_state in read_stores(shown).states) == 206
    assert (shown.journal.batch_ids(), shown.reports.count()) == ([], 1)
    assert (contents(data_dir), workspace.log.count()) == (before, 0)


def test_a_settings_tab_left_open_does_not_undo_a_later_change(open_dashboard, workspace, chain):
    workspace.settings_file.save({"limit": "7"})
    form = {"limit": "500", "was_limit": "500", "threshold": "0.2", "was_threshold": "0.5"}
    open_dashboard().post("/settings", data=form)
    assert (workspace.settings().limit, workspace.settings().threshold) == (7, 0.2)


def test_a_confirmation_highlights_where_two_long_texts_part(open_dashboard, db):
    for memory_id, end in (("a", "It is due on Monday."), ("b", "It is due on Friday.")):
        db.add(memory_id, "Much the same, at length. " * 40 + end)
    db.supersede("a", "b")
    shown = open_dashboard().get("/purge").text
    assert ("<mark>Monday</mark>" in shown, "<mark>Friday</mark>" in shown) == (True, True)


def test_the_overview_says_how_many_findings_the_limit_leaves_off(open_dashboard, workspace, chain):
    run_inspection(workspace)
    client = open_dashboard()
    assert "beyond the limit" not in client.get("/").text
    workspace.settings_file.save({"limit": "1"})
    assert "and 1 more beyond the limit" in client.get("/").text


def test_a_page_is_refreshed_when_an_inspection_ends_while_it_is_being_made(
    open_dashboard, workspace, chain, monkeypatch
):
    client, real_render = open_dashboard(), overview.render_template

    def inspect_then_render(*arguments, **context):
        run_inspection(workspace)
        return real_render(*arguments, **context)

    with monkeypatch.context() as patch:
        patch.setattr(overview, "render_template", inspect_then_render)
        page = client.get("/").text
    assert "None yet" in page
    poll = re.search(r'hx-get="(/inspection[^"]*)"', page)[1]
    assert client.get(poll).headers.get("HX-Trigger") == "inspected"


def test_a_demo_that_was_asked_for_neither_shows_nor_adds_the_persons_stores(open_dashboard, workspace):
    workspace.settings_file.add_stores([AddedStore("claude-code", "own-shop", project("own-shop"))])
    found = project("own-blog")
    client = open_dashboard(demo=True)
    assert "own-" not in client.get("/").text + client.get("/settings").text
    reply = client.post("/stores/add", data={"path": str(found)}, headers={"Origin": "http://localhost"})
    assert "leaves your own stores alone" in reply.text
    assert len(workspace.settings().added) == 1
