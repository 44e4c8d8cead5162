"""A first run on a machine that has other agents' memory."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.markdown import write
from tests.support.projects import OUTDATED, project


def test_from_the_offer_through_the_demo_to_the_persons_own_stores(visit, workspace, tmp_path):
    workspace.settings_file.save({"detector": "basic"})
    project("shop", **OUTDATED)
    for number in range(11):
        project(f"quiet{number}")
    write(tmp_path / "app", {"AGENTS.md": "- Use tabs.\n"})
    page = visit(is_inspected=False)
    demo = page.get_by_text("These memories are invented")
    expect(page.get_by_role("heading", name="We found 12 stores")).to_be_visible()
    page.get_by_role("button", name="See the demo").click()
    expect(demo).to_be_visible()

    page.get_by_role("link", name="add the stores that were found").click()
    page.get_by_role("button", name="Add all 12").click()
    expect(page.get_by_role("heading", name="In use: 12")).to_be_visible()
    expect(demo).to_be_hidden()
    expect(page.locator("#waiting")).to_have_text("1")

    field = page.get_by_label("Add a file or folder")
    field.fill("~/app/GEMINI.md")
    field.press("Enter")
    expect(page.locator("#path-says")).to_have_text("There is no such file or folder.")
    assert Axe().run(page, context="#stores").violations_count == 0
    field.fill("~/app/AGENTS.md")
    field.press("Enter")
    expect(page.get_by_role("heading", name="In use: 13")).to_be_visible()
    page.get_by_role("button", name="Remove quiet0").click()
    expect(page.get_by_role("button", name="Add quiet0")).to_be_visible()

    page.goto("/")
    expect(page.locator("#stores tbody tr")).to_have_count(1)
    expect(page.locator("#stores")).to_contain_text("11 stores with nothing to review")
    expect(page.get_by_role("link", name="1 more store found")).to_be_visible()
    page.get_by_role("link", name="1 finding", exact=True).click()
    expect(page.locator(".card .old")).to_contain_text("old.md")
