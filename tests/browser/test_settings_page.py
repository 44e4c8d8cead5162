import threading

from playwright.sync_api import expect

from tests.outbound.servers import completion
from tests.support.actions import store_state
from tests.support.deep import add_notes
from tests.support.stores import empty_store


def save(page, name, value):
    page.get_by_label(name).fill(value)
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved.")).to_be_visible()


def test_each_data_dir_is_inspected_when_saved_and_a_retyped_value_is_saved(visit, workspace, tmp_path):
    workspace.settings_file.save({"detector": "basic"})
    for name, ports in (("a", (80, 81)), ("b", (80,))):
        db = empty_store(tmp_path / name)
        for port in ports:
            db.add(f"{name}{port}", f"The {name} API listens on port {port}.")
    page = visit(is_inspected=False)
    page.goto("/settings")
    for name, result in (("a", "1 finding, 1 new"), ("b", "0 findings"), ("a", "1 finding, 0 new")):
        save(page, "dataDir", str(tmp_path / name))
        expect(page.locator("#inspection")).to_contain_text(f"Inspected: {result}")
        expect(page.locator("#demo .demo, #in-demo p")).to_have_count(0)

    workspace.settings_file.save({"limit": "7"})
    save(page, "limit", "500")
    assert workspace.settings().limit == 500


def test_stop_ends_a_reading_that_waits_for_the_server_and_keeps_what_was_read(
    visit, workspace, deploys, model
):
    add_notes(deploys, 150)
    is_waiting, is_over = threading.Event(), threading.Event()

    def answer_only_the_first(request):
        if len(model.requests) > 1:
            is_waiting.set()
            is_over.wait()
        return completion('{"findings": []}')

    page = visit()
    model.requests.clear()
    model.reply = answer_only_the_first
    page.get_by_role("button", name="Read default deeply").click()
    page.get_by_role("button", name="Send and read").click()
    try:
        assert is_waiting.wait(60)
        page.get_by_role("button", name="Stop reading").click()
        page.get_by_role("link", name="Inspected:").click()
    finally:
        is_over.set()
    expect(page.get_by_text("you pressed Stop")).to_contain_text("tiny read 1 page")
    assert len(model.requests) == 2
    assert workspace.readings.get(store_state(workspace).store.uid, "server").done == {0}
