"""Secrets, moved stores, lapsed protections and stored text, as a person meets them."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.actions import mark, protect_ids, purge_now, run_inspection
from tests.support.stores import Db, files_holding


@pytest.fixture(autouse=True)
def no_download(workspace):
    """A failed download of the models would refresh the page under a click."""
    workspace.settings_file.save({"detector": "basic"})


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def test_a_secret_is_revealed_on_one_page_and_its_dialog(visit, db, workspace):
    db.add("old", "The router password is tulip42.")
    db.add("new", "The router was replaced.")
    mark(workspace, "old", "new")
    page = visit()
    page.goto("/settings")
    expect(page.get_by_role("button", name="Reveal secrets")).to_be_hidden()
    page.goto("/review/marked")
    assert "tulip42" not in page.content()
    press(page, "Reveal secrets")
    expect(page.get_by_text("tulip42")).to_be_visible()
    press(page, "Purge marked")
    expect(page.get_by_role("dialog")).to_contain_text("tulip42")
    press(page, "Cancel")
    press(page, "Hide secrets")
    expect(page.get_by_text("tulip42")).to_have_count(0)


def test_a_copy_is_asked_about_and_then_takes_the_restore(visit, chain, workspace, data_dir, tmp_path):
    mark(workspace, "a", "b")
    purge_now(workspace)
    copy = shutil.copytree(data_dir, tmp_path / "copy")
    page = visit("--data-dir", str(copy))
    page.goto("/trash")
    press(page, "Restore batch")
    expect(page.get_by_text("Nothing was changed")).to_be_visible()
    press(page, "It has moved here")
    expect(page.get_by_role("heading", name="moved?")).to_have_count(0)
    press(page, "Restore batch")
    expect(page.get_by_text("Restored 1 memory")).to_be_visible()
    assert ("a" in Db(copy / "data" / "default" / "mnemon.db").live, "a" in chain.live) == (True, False)


def test_protections_that_no_longer_hold_are_shown_and_settled(visit, chain, workspace):
    protect_ids(workspace, "a", "x")
    chain.forget("x")
    chain.sql("UPDATE insights SET access_count = 0")
    page = visit()
    page.reload()
    press(page, "Clear")
    expect(page.get_by_text("1 protection lapsed")).to_have_count(0)
    press(page, "Protect again")
    expect(page.get_by_text("could still prune")).to_have_count(0)
    assert chain.sql("SELECT id FROM insights WHERE access_count = 3") == [("a",)]


def test_a_text_that_was_deleted_in_its_store_is_found_and_erased(visit, chain, workspace, home):
    run_inspection(workspace)
    chain.forget("a")
    page = visit()
    page.goto("/trash/texts")
    page.get_by_label("Search").fill("8080")
    expect(page.get_by_role("heading", name="1 text in")).to_be_visible()
    press(page, "Erase")
    press(page.get_by_role("dialog"), "Erase for good")
    expect(page.get_by_text("No text of ours has those words")).to_be_visible()
    assert files_holding(home, "port 8080") == []
