import re

from playwright.sync_api import expect

from tests.support.stores import contents, copy_sample


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def test_from_settings_to_purge_and_undo(visit, workspace, tmp_path):
    data_dir = tmp_path / "my stores"
    db = copy_sample("four-edge-types", data_dir)["default"]
    untouched, rows, edges, live = contents(data_dir), db.rows, db.edges, db.live
    page = visit()
    expect(page.get_by_text("These memories are invented")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    card = page.get_by_role("form", name="Mnemon GC")
    card.get_by_label("dataDir").fill(' "~/my stores" ')
    expect(card).to_contain_text("2 stores found")
    card.get_by_label("intervalMs").fill("6h")
    expect(card).to_contain_text("Every 6 hours, next at")
    card.get_by_label("threshold").fill("0,4")
    card.get_by_label("limit").fill("lots")
    press(card, "Save settings")
    expect(card).to_contain_text("Nothing was saved")
    expect(card.locator("#limit-says")).to_contain_text("“lots” is not a number")
    expect(card.get_by_label("threshold")).to_have_value("0,4")
    assert workspace.settings().data_dir == ""
    card.get_by_label("limit").fill("1,000")
    press(card, "Save settings")
    expect(card).to_contain_text("Saved.")
    expect(page.get_by_text("These memories are invented")).to_have_count(0)
    saved = workspace.settings()
    assert (saved.threshold, saved.interval_ms, saved.limit, saved.chosen_data_dir) == (
        0.4,
        21_600_000,
        1000,
        data_dir,
    )

    page.get_by_role("link", name="Review").click()
    press(page, "Inspect now")
    expect(page.get_by_text("Inspected:")).to_be_visible()
    finding = page.get_by_role("article", name=re.compile("rate limit.*100.*→.*600"))
    expect(finding.locator("mark")).to_have_text(["100", "600"])
    assert contents(data_dir) == untouched

    press(finding, "Mark as superseded")
    expect(finding).to_have_count(0)
    assert [edge[:3] for edge in db.edges - edges] == [(db["rate_old"], db["rate_new"], "causal")]
    immune = page.get_by_role("article").filter(has_text="runs on Jenkins")
    press(immune, "Mark as superseded")
    expect(immune).to_have_count(0)

    press(page, "Purge marked")
    dialog = page.get_by_role("dialog", name="Purge 3 memories?")
    line = dialog.locator(".line").filter(has_text="100 requests")
    expect(line).to_contain_text("600 requests")
    expect(line).to_contain_text("marked by you (dashboard)")
    expect(dialog.locator(".refused")).to_contain_text("It is immune: its importance is 4")
    press(dialog, "Cancel")
    assert db.rows == rows
    press(page, "Purge marked")
    press(dialog, "Purge 3 memories")
    expect(page.get_by_text("Purged 3 memories")).to_be_visible()
    assert live - db.live == {db["rate_old"], db["npm"], db["zh_port_old"]}
    assert not any(db["rate_old"] in edge for edge in db.edges)

    press(page, "Undo")
    expect(page.get_by_text("Restored 3 memories")).to_be_visible()
    assert db.rows == rows
    assert edges < db.edges
    expect(page.get_by_role("link", name="Marked")).to_contain_text("4")
    press(page, "Inspect now")
    expect(page.get_by_text("Inspected:")).to_be_visible()
    expect(finding).to_have_count(0)


def test_review_by_keyboard(visit, db, workspace):
    for thing in ("upload", "export", "import", "backup"):
        db.add(f"{thing}-old", f"The {thing} limit is 5 MB.")
        db.add(f"{thing}-new", f"The {thing} limit is 9 MB.")
    page = visit()
    page.goto("/review")
    cards = page.get_by_role("article")
    page.keyboard.press("j")
    for key, left in (("m", 3), ("d", 2), ("u", 3), ("s", 2)):
        page.keyboard.press(key)
        expect(cards).to_have_count(left)
        expect(page.locator("article:focus")).to_have_count(1)
    assert sorted(old[-3:] for old, _ in db.native_marks) == ["new", "old"]
    page.get_by_label("Select all").check()
    press(page, "Mark selected")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert len(db.native_marks) == 4


def test_mark_a_missed_pair_then_purge_and_erase_it(visit, chain):
    page = visit()
    page.goto("/memories")
    page.get_by_label("Search").fill("invoices")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert "q=invoices" in page.url
    page.get_by_role("link", name="Invoices are numbered").click()
    page.get_by_label("Search for the successor").fill("7000")
    press(page, "Mark as superseded by this")
    expect(page.get_by_role("button", name="Unmark")).to_be_visible()
    assert chain.native_marks == {("x", "c")}
    page.goto("/review/marked")
    press(page, "Purge only this")
    press(page.get_by_role("dialog"), "Purge 1 memory")
    expect(page.get_by_text("Nothing is marked")).to_be_visible()
    page.goto("/trash")
    press(page, "Erase")
    press(page.get_by_role("dialog"), "Erase for good")
    expect(page.get_by_text("Its text was erased")).to_be_visible()


def test_a_click_lands_at_once_and_keeps_the_selection(visit, db, workspace):
    for thing in ("upload", "export"):
        db.add(f"{thing}-old", f"The {thing} limit is 5 MB.")
        db.add(f"{thing}-new", f"The {thing} limit is 9 MB.")
    page = visit()
    page.goto("/review")
    upload, export = (page.get_by_role("article").filter(has_text=thing) for thing in ("upload", "export"))
    upload.get_by_role("checkbox").check()
    press(export, "Protect and keep")
    expect(export).to_have_count(0)
    expect(upload.get_by_role("checkbox")).to_be_checked()
    press(page, "Mark selected")
    expect(upload).to_have_count(0)
    assert db.native_marks == {("upload-old", "upload-new")}


def test_the_basic_detector_stands_in_while_the_models_download(visit, chain, hub):
    page = visit()
    expect(page.get_by_text("The basic detector ran")).to_be_visible()
    expect(page.get_by_text("Fetching the English models")).to_be_visible()
    hub.open.set()
    expect(page.get_by_text("The basic detector ran")).to_have_count(0, timeout=120_000)
    expect(page.locator("dd").last).to_have_text("model")


def test_a_change_of_mind_by_keyboard(visit, db):
    for thing in ("upload", "export", "import"):
        db.add(f"{thing}-old", f"The {thing} limit is 5 MB.")
        db.add(f"{thing}-new", f"The {thing} limit is 9 MB.")
    page = visit()
    page.goto("/review")
    first = page.get_by_role("article").first.get_attribute("id")
    page.keyboard.press("j")
    for key, left in (("d", 2), ("u", 3)):
        page.keyboard.press(key)
        expect(page.get_by_role("article")).to_have_count(left)
        expect(page.locator("article:focus")).to_have_count(1)
    expect(page.locator(f"#{first}")).to_be_focused()
    page.keyboard.press("m")
    expect(page.get_by_role("article")).to_have_count(2)
    marks = db.native_marks
    page.keyboard.press("P")
    expect(page.get_by_role("group", name="What this purge covers")).to_be_focused()
    press(page.get_by_role("dialog"), "Purge 1 memory")
    expect(page.get_by_text("Purged 1 memory")).to_be_visible()
    expect(page.get_by_role("button", name="Purge marked")).to_be_disabled()
    page.keyboard.press("u")
    expect(page.get_by_text("Restored 1 memory, marked as before")).to_be_visible()
    assert db.native_marks == marks
    press(page, "Purge marked")
    press(page.get_by_role("dialog"), "Purge 1 memory")
    expect(page.get_by_text("Purged 1 memory")).to_be_visible()
    page.goto("/trash")
    press(page, "Restore batch")
    expect(page.get_by_text("Removed its mark, made by you")).to_be_visible()
    page.goto("/review/kept")
    press(page, "Mark as superseded")
    expect(page.get_by_text("Nothing is kept")).to_be_visible()
    assert db.native_marks == marks
