from playwright.sync_api import expect

from tests.support.kinds import CHAIN, ContextDecay, Mome


def test_a_curve_has_a_tooltip_and_a_table_and_settings_preview_one(visit, tmp_path):
    ContextDecay(tmp_path).add("I use <b>Vim</b>.")
    page = visit()
    page.get_by_role("link", name="Insights").click()
    page.locator(".u-over").first.hover()
    expect(page.locator(".tip:visible")).to_contain_text("I use <b>Vim</b>.Below threshold from")
    page.get_by_text("Table").first.click()
    expect(page.get_by_role("cell", name="I use <b>Vim</b>.")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("maxAgeDays").fill("12")
    expect(page.locator("#preview [data-chart*='idle after 12 days'] canvas")).to_be_visible()


def test_from_an_experts_size_to_its_memories_a_move_and_a_query(visit, tmp_path):
    store = Mome(tmp_path).fill(CHAIN)
    page = visit()
    page.get_by_role("link", name="Projects", exact=True).click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Invoices are numbered").click()
    page.get_by_label("Expert to move it to").select_option("knowledge")
    page.get_by_role("button", name="Move").click()
    expect(page.get_by_text("Moved 1 memory to knowledge")).to_be_visible()
    assert store.load(store.paths[0])[-1]["id"] == store["x"]
    page.goto("/insights/experts")
    expect(page.get_by_text("learned from 1 example")).to_be_visible()
    page.get_by_label("Query").fill("How are invoices numbered?")
    expect(page.locator(".route li", has_text="Knowledge")).to_contain_text("fires")
    expect(page.locator(".given")).to_contain_text(CHAIN["x"])
