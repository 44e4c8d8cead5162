"""What a card holds, and what its buttons settle."""

import html
import json
import re

import pytest

from tests.support.actions import mark, purge_now, run_inspection, store_state
from tests.support.stores import copy_sample, empty_store
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review

HTMX = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def basic(workspace):
    workspace.settings_file.save({"detector": "basic"})


def cards(workspace):
    return [[f.old.id + f.new.id for f in card.findings] for card in review.cards(read_stores(workspace))]


def press(client, path, label):
    """Sends what the first button with this label on the page would."""
    url, values = re.search(
        rf"""hx-post="([^"]+)" hx-vals='([^']+)'[^>]*>{label}""", client.get(path).text
    ).groups()
    return client.post(url, data=json.loads(values), headers=HTMX)


def undo(client, reply):
    fields = {}
    for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', reply.text):
        fields.setdefault(name, []).append(html.unescape(value))
    return client.post(re.search('<form hx-post="([^"]+)"', reply.text)[1], data=fields, headers=HTMX)


@pytest.fixture
def client(open_dashboard, chain, workspace):
    chain.add("d", "The billing API listens on port 6000.")
    run_inspection(workspace)
    assert cards(workspace) == [["ab", "bc", "cd"]]
    return open_dashboard()


def test_what_is_kept_stays_away_and_can_be_reopened_at_once(client, workspace):
    press(client, "/review", "Keep all")
    run_inspection(workspace)
    assert cards(workspace) == []
    press(client, "/review/kept", "Let it be found again")
    assert cards(workspace) == [["cd"]]
    run_inspection(workspace)
    assert cards(workspace) == [["cd"]]


def test_protecting_settles_a_card_and_its_undo_spares_an_earlier_protection(client, workspace):
    press(client, "/memories/detail?store=mnemon:default&id=b", "Protect")
    reply = press(client, "/review", "Protect and keep")
    assert (cards(workspace), store_state(workspace).protected) == ([], {"a", "b", "c"})
    undo(client, reply)
    assert (cards(workspace), store_state(workspace).protected) == ([["ab", "bc", "cd"]], {"b"})


def test_a_chain_can_be_settled_for_its_oldest_version(client, workspace, chain):
    press(client, "/review", "Mark all but the oldest")
    assert (cards(workspace), chain.native_marks) == ([], {("b", "a"), ("c", "a"), ("d", "a")})


def test_a_restored_batch_is_marked_again_in_one_step(client, workspace, chain):
    press(client, "/review", "Mark 3 older")
    purge_now(workspace)
    assert "Kept now lists 3 more pairs" in press(client, "/trash", "Restore batch").text
    ticks = re.findall(r'name="pair" value="([^"]+)" form="bulk"', client.get("/review/kept").text)
    client.post("/mark", data={"pair": list(map(html.unescape, ticks))}, headers=HTMX)
    assert set(store_state(workspace).marks) == {"a", "b", "c"}


def test_only_versions_of_one_fact_share_a_card(db, workspace):
    db.add("a", "The cache lasts 5 minutes.")
    db.add("b", "The cache lasts 7 minutes.")
    db.add("x", "The shed is painted red.")
    db.add("y", "The shed is painted red.")
    db.add("z", "The cache lasts 9 minutes. The shed is painted red.")
    run_inspection(workspace)
    assert sorted(cards(workspace)) == [["ab", "bz"], ["xy", "yz"]]


def test_a_chosen_store_limits_every_tab_and_the_purge(client, workspace, data_dir):
    work = empty_store(data_dir, "work")
    work.add("w1", "The standup is at 9.")
    work.add("w2", "The standup is at 10.")
    mark(workspace, "a", "b")
    mark(workspace, "w1", "w2")
    page = client.get("/review/marked?store=mnemon:work").text
    purge = client.get(re.search(r'id="purge"[^>]*hx-get="([^"]+)"', page)[1]).text
    assert [("standup" in each, "billing" in each) for each in (page, purge)] == [(True, False)] * 2
    assert "stop recalling it. Its successor stays." in purge


def test_trash_and_the_log_name_a_store_as_people_know_it(open_dashboard, workspace, data_dir):
    copy_sample("five-edge-types", data_dir)
    state = next(each for each in read_stores(workspace).states if each.store.name.startswith("7c1e"))
    old, new = [memory.id for memory in state.snapshot.memories.values() if not memory.immunity][:2]
    mark(workspace, old, new)
    assert purge_now(workspace, old).done == [old]
    for path in ("/trash", "/trash/log"):
        words = re.sub("<[^>]*>", "", open_dashboard().get(path).text)
        assert state.store.label in words
        assert "7c1e" not in words


def test_a_refusal_names_the_memory_by_its_words(client, workspace, chain):
    chain.add("t", "TODO: renew the <certificate>. The shed is red.")
    run_inspection(workspace)
    key = re.search(r'name="flag" value="(\w+)"', client.get("/review/flags").text)[1]
    reply = client.post("/retire/flagged", data={"flag": key, "all": ""}, headers=HTMX)
    assert "<q>TODO: renew the &lt;certificate&gt;. The shed is red.</q>" in reply.text


def test_a_short_list_says_how_many_there_are(open_dashboard, db, workspace):
    for thing in ("upload", "export", "import", "backup", "avatar", "invoice", "message"):
        db.add(f"{thing}-old", f"The {thing} limit is 5 MB.")
        db.add(f"{thing}-new", f"The {thing} limit is 9 MB.")
    run_inspection(workspace)
    assert "All 7 findings" in open_dashboard().get("/").text


def test_a_notice_says_which_memory_its_undo_is_for(client):
    assert "<q>The billing API listens on port 8080.</q>" in press(client, "/review", "Mark this one").text
