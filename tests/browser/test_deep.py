import json

from playwright.sync_api import expect

from tests.outbound.servers import asked, completion
from tests.support.deep import OLD, claim, ids, read, report
from tests.support.stores import empty_store


def test_the_page_says_what_goes_where_and_sends_only_the_ticked_stores(visit, deploys, data_dir, model):
    empty_store(data_dir, "private").add("p", "A private note.")
    finding = claim(correction=OLD.replace("Jenkins", "Actions"))
    flag = {"id": "other", "kind": "junk", "reason": "It says nothing."}
    model.reply = lambda request: completion(json.dumps({"findings": [finding], "flags": [flag]}))
    page = visit()
    expect(page.get_by_text("Not read deeply")).to_have_count(2)
    page.goto("/review")
    page.get_by_role("button", name="Deep inspection").click()
    expect(page.get_by_role("dialog")).to_contain_text("go to tiny on this machine, in 2 requests")
    assert model.requests == []
    page.get_by_role("checkbox", name="private").uncheck()
    page.get_by_role("button", name="Send and read").click()
    expect(page.get_by_role("article")).to_contain_text("Found by tiny in a deep inspection")
    assert ids(*map(asked, model.requests)) == ["old", "other", "new"]
    page.get_by_text("Proposed correction").click()
    expect(page.locator(".proposal mark")).to_be_visible()
    page.get_by_role("link", name="Flags").click()
    expect(page.get_by_role("article")).to_contain_text("It says nothing.")
    page.goto("/")
    expect(page.get_by_role("row").filter(has_text="default")).to_contain_text("Read deeply just now")


def test_nothing_goes_to_a_server_other_than_the_one_shown(visit, workspace, deploys, model):
    page = visit()
    page.get_by_role("button", name="Read default deeply").click()
    expect(page.get_by_role("dialog")).to_contain_text("go to tiny")
    workspace.settings_file.save({"opinionModel": "another"})
    page.get_by_role("button", name="Send and read").click()
    expect(page.locator("#notice")).to_contain_text("nothing was sent")
    assert model.requests == []


def test_with_no_server_it_gives_the_sentence_for_the_agent(visit, workspace, deploys):
    read(workspace)
    report(workspace)
    deploys.add("late", "Standup is at ten.")
    page = visit()
    expect(page.get_by_role("row").filter(has_text="default")).to_contain_text("1 unread")
    page.get_by_role("button", name="Read default deeply").click()
    expect(page.get_by_role("dialog")).to_contain_text("Do a deep inspection of the store mnemon:default")
    expect(page.get_by_role("button", name="Send and read")).to_have_count(0)
