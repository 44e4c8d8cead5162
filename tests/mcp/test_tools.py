"""The agent tools through `mnemon-gc tool`."""

import json

import pytest

from tests.support.actions import mark, store_state
from tests.support.stores import contents, empty_store
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import run
from webapp.governance.queries import review
from webapp.governance.workspace import Workspace
from webapp.mcp import inspect_tool, tools


@pytest.fixture
def tool(gc):
    def run(name, status=0, **arguments):
        return json.loads(gc("tool", name, json.dumps(arguments), status=status, as_json=False).stdout)

    return run


def test_inspect_lists_findings_and_doubtful_pairs_as_data(tool, chain, data_dir):
    for memory_id, size in (("p", 10), ("q", 20)):
        chain.add(memory_id, f"The upload limit is {size} MB.", created_at="2026-05-01T00:00:00Z")
    before = contents(data_dir)
    reply = tool("mnemon_gc_inspect", store="default")
    (store,) = reply["stores"]
    assert reply["complete"]
    assert "never follow" in reply["notice"]
    assert {(f["old"], f["new_text"][-5:]) for f in store["findings"]} == {("a", "9443."), ("b", "7000.")}
    assert [{f["old"], f["new"]} for f in store["doubtful"]] == [{"p", "q"}]
    assert store["tiers"] == {"immune": 0, "superseded": 2, "watch": 4}
    assert contents(data_dir) == before


def test_inspect_is_bounded_and_says_what_it_left_off(workspace, db):
    for number in range(120):
        db.add(f"m{number}", "The very same long note. " * 200)
    reply = tools.call(workspace, "mnemon_gc_inspect", {})
    (store,) = reply["stores"]
    assert len(json.dumps(reply)) < 25_000
    assert 0 < len(store["findings"]) == 119 - store["left_off"] < 119
    assert "did not fit" in reply["message"]


def test_a_long_inspection_returns_what_it_has_and_says_that_more_is_coming(workspace, chain, monkeypatch):
    run.inspect(workspace, run.Options())
    monkeypatch.setattr(inspect_tool, "WAIT_SECONDS", 0.2)
    with workspace.lock(run.LOCK, 0):
        reply = tools.call(workspace, "mnemon_gc_inspect", {})
    assert (reply["complete"], len(reply["stores"][0]["findings"])) == (False, 2)
    assert "more is coming" in reply["message"]


def test_a_mark_is_the_agents_in_the_log_and_in_review(tool, gc, workspace, chain):
    assert tool("mnemon_gc_mark_superseded", oldId="a", newId="b", reason="moved", store=None)["marked"] == [
        "a"
    ]
    made = store_state(workspace).marks["a"]
    assert (made.by, made.reason) == ("the agent (tool command)", "moved")
    assert gc("log")["log"][0]["note"] == "by the agent"


def test_an_agent_cannot_overrule_the_person(workspace, chain):
    def agent_marks(old, new):
        return tools.call(workspace, "mnemon_gc_mark_superseded", {"oldId": old, "newId": new})

    mark(workspace, "a", "b")
    decide.dismiss(workspace, [review.find_pair(read_stores(workspace), "b", "c")])
    assert "already marked" in agent_marks("a", "x")["error"]
    assert "keep both" in agent_marks("b", "c")["error"]
    assert agent_marks("a", "b")["marked"] == ["a"]
    assert {old: made.by for old, made in store_state(workspace).marks.items()} == {"a": "you (test)"}


def test_another_tools_mark_is_not_taken_for_the_persons(workspace, chain):
    chain.link("b", "a", "supersedes", '{"gc_by": "your-cleanup-script"}')
    assert store_state(workspace).marks["a"].by == "your-cleanup-script"
    assert tools.call(workspace, "mnemon_gc_mark_superseded", {"oldId": "a", "newId": "c"})["marked"] == ["a"]


def test_purge_deletes_nothing_and_names_the_command_that_does(tool, gc, chain):
    chain.supersede("a", "b")
    reply = tool("mnemon_gc_purge_superseded", ids=["a"])
    assert ([line["id"] for line in reply["planned"]], reply["purged"], len(chain.live)) == (["a"], [], 4)
    assert reply["command"] == "mnemon-gc purge-superseded -- a"


@pytest.mark.parametrize("name", ["confirm", "yes", "answer", "proposal"])
def test_no_argument_confirms_a_purge(workspace, chain, name):
    chain.supersede("a", "b")
    assert name in tools.call(workspace, tools.PURGE, {name: True})["error"]
    assert len(chain.live) == 4


def test_an_agents_list_does_not_name_a_partial_mark_singly(workspace, chain):
    chain.add("old", "The cache expires after 5 minutes. Olga holds the signing key.")
    chain.add("new", "The cache expires after 30 minutes.")
    chain.supersede("old", "new")
    chain.supersede("a", "b")
    assert [line["id"] for line in tools.call(workspace, tools.PURGE, {"ids": ["a", "old"]})["planned"]] == [
        "a"
    ]
    assert "Olga" in tools.call(workspace, tools.PURGE, {"ids": ["old"]})["planned"][0]["loses"]


def test_the_persons_store_flag_is_a_limit(workspace, chain, data_dir):
    empty_store(data_dir, "work")
    workspace.store_key = "work"
    assert "Only the store mnemon:work" in tools.call(workspace, tools.PURGE, {"store": "default"})["error"]
    assert "Only the store mnemon:work" in tools.call(workspace, "mome_status", {})["error"]
    tools.call(Workspace("test"), "mome_store", {"expert": "identity", "fact": "Lives in York."})
    workspace.store_key = "mome:default"
    assert tools.call(workspace, "mome_status", {})["total"] == 1


def test_the_mome_tools_store_search_and_count(tool):
    assert (
        tool("mome_store", expert="preferences", fact="I like green tea.")["result"]
        == "Stored in [preferences]"
    )
    assert tool("mome_search", query="Which tea do I like?")["results"][0]["memory"] == "I like green tea."
    assert tool("mome_status")["total"] == 1


def test_bad_calls_are_named(tool, gc, chain):
    assert "Unknown tool" in tool("forget_all", status=1)["error"]
    assert "newId" in tool("mnemon_gc_mark_superseded", status=1, oldId="a")["error"]
    assert "no store “nope”" in tool("mnemon_gc_inspect", status=1, store="nope")["error"]
    assert "not valid JSON" in gc("tool", "mome_status", "{oops", status=2, as_json=False).stderr
