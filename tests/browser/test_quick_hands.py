"""A person who is quicker than the server, and a page that refreshes under their hands."""

import pytest
from playwright.sync_api import expect

from tests.support.stores import empty_store

THINGS = ("upload", "export", "import", "backup")


@pytest.fixture
def page(visit, db, workspace):
    workspace.settings_file.save({"detector": "basic"})
    for thing in THINGS:
        db.add(f"{thing}-old", f"The {thing} limit is 5 MB.")
        db.add(f"{thing}-new", f"The {thing} limit is 9 MB.")
    db.add("long", "Nobody waters the ferns on Sundays. " * 30 + "TODO: oil the gate.")
    return visit()


def card(page, thing):
    return page.get_by_role("article").filter(has_text=thing)


def held(page, pattern):
    """Keeps the requests from the server until the test lets them go on."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))
    return routes


def refresh(page):
    page.evaluate(
        """() => new Promise((done) => {
            document.getElementById("page").addEventListener("htmx:afterSettle", done);
            window.dispatchEvent(new Event("focus"));
        })"""
    )


def test_each_quick_decision_has_its_notice_and_undo(page, db):
    page.goto("/review")
    marks, notices = held(page, "**/mark"), page.locator(".notice")
    card(page, "upload").get_by_role("button", name="Mark as").dblclick()
    card(page, "export").focus()
    page.keyboard.press("d")
    expect(notices).to_contain_text(["Kept 1 memory"])
    # Its card goes before its reply comes, as when an inspection refreshes the page.
    card(page, "upload").evaluate("(card) => card.remove()")
    (only,) = marks
    only.continue_()
    expect(notices).to_contain_text(["Kept 1 memory", "Marked 1 memory"])
    expect(page.get_by_role("article")).to_have_count(2)

    page.keyboard.press("u")
    expect(card(page, "upload")).to_be_focused()
    assert db.native_marks == set()
    page.keyboard.press("u")
    expect(page.get_by_role("article")).to_have_count(4)


def test_a_selection_and_a_purge_by_a_russian_keyboard(page, db):
    page.goto("/review")
    tools, select_all = page.context.new_cdp_session(page), page.get_by_label("Select all")

    def press(letter, code):
        key = {"key": letter, "code": code, "modifiers": 8 * letter.isupper()}
        tools.send("Input.dispatchKeyEvent", {"type": "keyDown", **key})

    press("Ч", "KeyX")
    expect(select_all).to_be_checked()
    press("о", "KeyJ")
    press("ч", "KeyX")
    expect(select_all).not_to_be_checked()
    press("Ь", "KeyM")
    press("З", "KeyP")
    expect(page.get_by_role("dialog", name="Purge 3 memories?")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".notice")).to_contain_text(["Purged 3 memories"])
    assert len(db.live) == 6


def test_a_refresh_and_back_take_nothing(page, db, data_dir):
    page.goto("/review/flags")
    expect(page.locator("mark")).to_be_visible()
    folded = page.locator(".folded").first
    expect(folded).to_be_hidden()
    page.get_by_role("button", name="Show all").click()
    refresh(page)
    expect(folded).to_be_visible()

    page.goto("/memories/detail?store=mnemon:default&id=upload-old")
    search = page.get_by_label("Search for the successor")
    search.fill("back")
    page.get_by_role("button", name="Protect").click()
    expect(page.get_by_role("button", name="Unprotect")).to_be_visible()
    search.press("End")
    page.keyboard.type("u")
    refresh(page)
    page.keyboard.type("p")
    expect(search).to_have_value("backup")
    expect(page.get_by_role("button", name="Mark as superseded by this")).to_have_count(2)

    empty_store(data_dir, "work")
    page.goto("/review")
    store = page.get_by_label("Store")
    store.select_option("mnemon:work")
    expect(page.get_by_role("article")).to_have_count(0)
    page.get_by_role("link", name="Flags").click()
    expect(store).to_have_value("mnemon:work")
    page.go_back()
    page.go_back()
    expect(page.get_by_role("article")).to_have_count(4)
    expect(store).to_have_value("")
