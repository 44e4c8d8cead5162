from playwright.sync_api import expect

from tests.support.kinds import CHAIN, ContextDecay, Mome


def test_by_keyboard_on_a_phone_from_a_bar_to_a_curve_and_its_memory(visit, tmp_path, chain):
    store = ContextDecay(tmp_path)
    store.add("I use <b>Vim</b>.")
    page = visit()
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto("/insights/experts")
    page.get_by_label("Store", exact=True).select_option(store.key)
    page.wait_for_url("**/experts?store=*")
    page.get_by_role("link", name="Decay and age").click()
    expect(page.get_by_label("Store", exact=True)).to_have_value(store.key)
    page.get_by_role("link", name="0.7 to 0.8, Faded: 0, Not faded: 1").focus()
    expect(page.locator(".column > svg:visible")).to_contain_text("Not faded: 1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Those with a strength of 0.7 to 0.8.")).to_be_visible()
    page.get_by_text("Table").first.click()
    assert page.locator(".tabled").first.evaluate("table => table.scrollWidth <= table.clientWidth")
    page.locator(".curves li", has_text="Fades on").get_by_role("link").press("Enter")
    expect(page.locator(".card")).to_contain_text("I use <b>Vim</b>.")
    page.goto("/settings")
    page.locator("#maxAgeDays").fill("12")
    expect(page.locator("#preview").get_by_text("idle after 12 days")).to_be_visible()


def test_from_an_experts_size_to_its_memories_a_move_and_a_query(visit, tmp_path):
    store = Mome(tmp_path).fill(CHAIN)
    page, moves, held = visit(), [], []
    page.on("request", lambda request: request.url.endswith("/move") and moves.append(request))
    page.get_by_role("link", name="Projects", exact=True).click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Invoices are numbered").click()
    page.get_by_label("Expert to move it to").select_option("knowledge")
    page.get_by_role("button", name="Move").dblclick()
    expect(page.get_by_text("Moved 1 memory to knowledge")).to_be_visible()
    assert store.load(store.paths[0])[-1]["id"] == store["x"]
    page.goto("/insights/experts")
    expect(page.get_by_text("learned from 1 example")).to_be_visible()
    assert len(moves) == 1
    page.route("**/insights/route*", lambda route: held.append(route))
    page.get_by_label("Query").fill("How are invoices numbered?")
    expect(page.get_by_text("Working.")).to_be_visible()
    page.unroute_all()
    expect(page.locator(".route li", has_text="Knowledge")).to_contain_text("fires")
    expect(page.locator(".given")).to_contain_text(CHAIN["x"])
    expect(page.get_by_text("Working.")).to_be_hidden()
