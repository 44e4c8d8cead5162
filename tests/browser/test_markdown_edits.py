from playwright.sync_api import expect

from tests.support.actions import retire
from tests.support.markdown import add, holding, topic, write
from webapp.governance.all_stores import read_stores
from webapp.settings import AddedStore

DIARY = "## Shop\n- The port is <b>80</b>.\n"


def test_summaries_follow_the_text_and_a_message_is_copied(visit, workspace, tmp_path):
    workspace.settings_file.save({"detector": "basic"})
    claw = write(tmp_path / "claw", {"MEMORY.md": DIARY})
    workspace.settings_file.add_stores([AddedStore("openclaw", "claw", claw)])
    retire(workspace, holding(workspace, "port").id)
    texts = {"MEMORY.md": "- [Host](a.md) — on oslo-2\n", "a.md": topic("a", "On oslo-2", "It is on oslo-2.")}
    add(workspace, folder := write(tmp_path / ".claude/projects/shop/memory", texts))
    page = visit()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    dialog = page.get_by_role("dialog")
    editor = dialog.get_by_label("The new text")

    def open_editor(words):
        for state in read_stores(workspace).states:
            for memory in (each for each in state.snapshot.memories.values() if words in each.text):
                page.goto(f"/memories/detail?store={state.store.key}&id={memory.id}")
        page.get_by_role("button", name="Correct").click()

    open_editor("oslo-2")
    expect(page.locator(".facts")).to_contain_text("On oslo-2")
    dialog.get_by_label("Description").fill("The staging host")
    editor.fill("It is on riga-1.")
    expect(dialog.get_by_label("Index line")).to_have_value("on riga-1")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("#notice")).to_contain_text("Its index line is now: on riga-1")
    assert (folder / "a.md").read_text() == topic("a", "The staging host", "It is on riga-1.")

    open_editor("port")
    expect(editor).to_have_value("The port is <b>80</b>.")
    editor.fill("The port is 90.")
    dialog.get_by_role("button", name="Make the message").click()
    expect(dialog.locator("pre")).to_contain_text('New words: "The port is 90."')

    page.goto("/review/marked")
    page.get_by_role("button", name="Ask your agent").click()
    expect(dialog).to_contain_text("Nothing will be written")
    dialog.get_by_role("button", name="Make the message").click()
    dialog.get_by_role("button", name="Copy").click()
    expect(dialog).to_contain_text("Copied")
    assert 'Words: "The port is <b>80</b>."' in page.evaluate("navigator.clipboard.readText()")
    dialog.get_by_role("button", name="Close").click()
    expect(page.locator("article")).to_contain_text("It waits for your agent")
    assert (claw / "MEMORY.md").read_text() == DIARY
