from playwright.sync_api import expect

from tests.support.stores import files_holding

NOTES = {
    "old": "The cache lasts 5 minutes. Olga holds the signing key.",
    "new": "The cache lasts 9 minutes.",
    "key": "The NAS is in the attic. Its password is zq7Tulip42.",
    "todo": "TODO: add a retry to the tide import.",
    "part": "TODO: renew the certificate. The shed is red.",
    "thanks": "Thanks, that works!",
}


def text_of(db, memory_id):
    return db.sql("SELECT content FROM insights WHERE id = ?", memory_id)[0][0]


def test_correct_retire_keep_and_lift(visit, workspace, db, home):
    workspace.settings_file.save({"detector": "basic"})
    for memory_id, text in NOTES.items():
        db.add(memory_id, text, importance=5 if memory_id == "todo" else 3)
    page = visit()
    dialog, notice, keys = page.get_by_role("dialog"), page.locator("#notice"), page.keyboard
    editor = dialog.get_by_role("textbox")

    page.goto("/review")
    keys.press("j"), keys.press("c")
    expect(editor).to_have_value("The cache lasts 9 minutes. Olga holds the signing key.")
    editor.fill(typed := "The cache lasts 9 minutes. <b>Ben</b> holds the signing key.")
    expect(dialog.locator(".new mark")).to_have_text(["9", "<b>Ben</b>"])
    for _ in range(3):
        keys.press("Escape")
    expect(dialog.get_by_role("button", name="Discard what I typed")).to_be_focused()
    db.edit("old", "The agent's own edit.")
    keys.press("Control+Enter")
    expect(dialog).to_contain_text("changed since the editor opened")
    expect(editor).to_have_value(typed)
    db.edit("old", NOTES["old"])
    slow_refreshes = []
    page.route("**/review", lambda route: slow_refreshes.append(route), times=1)
    dialog.get_by_role("button", name="Save").click()
    expect(notice).to_contain_text("Corrected 1 memory")
    assert text_of(db, "old") == typed
    keys.press("u")
    while not slow_refreshes:
        page.wait_for_timeout(10)
    slow_refreshes[0].continue_()
    expect(notice).to_contain_text("Undid the correction of 1 memory")
    assert text_of(db, "old") == NOTES["old"]

    page.goto("/review/flags")
    keys.press("j"), keys.press("c")
    expect(editor).to_have_value("The NAS is in the attic. Its password is [removed].")
    assert "zq7" not in page.content()
    keys.press("Control+Enter")
    notice.get_by_role("button", name="Erase our copies").click()
    dialog.get_by_role("button", name="Erase for good").click()
    expect(notice).to_contain_text("its own log")
    assert files_holding(home, "zq7Tulip42") == []

    expect(page.locator("article.card")).to_have_count(3)
    keys.press("X"), keys.press("R")
    expect(notice).to_contain_text("Retired 2 memories")
    expect(page.locator("article.card")).to_contain_text(["The shed is red"])
    expect(page.locator("article.card")).to_have_count(1)
    keys.press("D")
    expect(page.get_by_text("No memory is flagged")).to_be_visible()

    page.goto("/review/marked")
    expect(page.get_by_text("cannot see that a memory is retired")).to_be_visible()
    page.get_by_role("button", name="Lift immunity").click()
    dialog.get_by_role("button", name="Lift the immunity").click()
    expect(page.get_by_role("button", name="Lift immunity")).to_have_count(0)
    keys.press("P")
    dialog.get_by_role("button", name="Purge 2 memories").click()
    expect(notice).to_contain_text("Purged 2 memories")
    assert db.live == {"old", "new", "key", "part"}
