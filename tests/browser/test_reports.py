from playwright.sync_api import expect

from tests.outbound.servers import listening
from tests.support.actions import mark, run_inspection


def test_follow_the_trend_to_a_report_and_download_it(visit, chain, workspace):
    workspace.settings_file.save({"detector": "basic"})
    run_inspection(workspace)
    mark(workspace, "a", "b")
    chain.forget("x")
    run_inspection(workspace)
    page = visit()
    page.goto("/reports")
    expect(page.locator(".plot > svg")).to_be_visible()
    page.locator(".history a[href='/reports/2']").click()
    expect(page.get_by_text("1 memory vanished")).to_be_visible()
    expect(page.get_by_text("Compared with report 1.")).to_be_visible()
    page.get_by_role("link", name="Resolved").click()
    expect(page.locator("#findings")).to_contain_text("port 8080")
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert download.value.suggested_filename.endswith("report-2.md")
    assert "0 new findings, 1 still open, 1 resolved" in download.value.path().read_text()


def test_an_address_is_tested_saved_masked_and_kept(visit, chain, workspace):
    workspace.settings_file.save({"detector": "basic"})
    page = visit()
    page.goto("/settings")
    addresses, limit, save = page.locator("#notify"), page.locator("#limit"), page.locator("#save")
    with listening(lambda request: (200, "")) as hook:
        address = f"json://{hook.host}/s3cret"
        addresses.fill(address)
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("A test went to 1 address.")).to_be_visible()
        assert [request.path for request in hook.requests] == ["/s3cret"]
        page.locator("#opinionKey").fill("s3cret")
        limit.fill("0")
        with page.expect_response(lambda reply: reply.status == 422) as refused:
            save.click()
        assert "s3cret" not in refused.value.text()
        expect(page.get_by_text("Nothing was saved")).to_be_visible()
        expect(addresses).to_have_value(address)
        for number in ("7", "8"):  # The second save sends the masks back.
            limit.fill(number)
            save.click()
            expect(page.get_by_text("Saved. The settings apply now.")).to_be_visible()
        assert "s3cret" not in page.content() + addresses.input_value()
    saved = workspace.settings()
    assert (saved.addresses, saved.opinion_key, saved.limit) == ([address], "s3cret", 8)
