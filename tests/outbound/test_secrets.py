"""Rule 10: no way out carries a secret in clear."""

import json

import pytest

from tests.decay.agent import Agent
from tests.support.actions import mark, purge_now, run_inspection, store_state
from tests.support.kinds import ContextDecay, Mome
from tests.support.stores import files_holding
from webapp.decay.credentials import MASK
from webapp.governance.inspection import run, schedule
from webapp.governance.queries import experts, reports
from webapp.mcp import purge_tool, tools
from webapp.web.access import Access
from webapp.web.app import create_app
from webapp.web.dashboard import Dashboard

SECRET = "zq7"
"""Every secret below has this in it."""
TEXTS = {
    "a": "The staging password is zq7alpha1.",
    "b": "The staging password changed from zq7alpha1 to zq7bravo2.",
    "c": "The cache lasts 5 minutes. Its password is zq7charlie3.",
    "d": "The cache lasts 9 minutes.",
    "e": "With the password zq7echo5, mail uses port 25.",
    "f": "With the password zq7echo5, mail uses port 587.",
    "g": "The router password is zq7golf7.",
    "h": "The router password changed from zq7golf7 to zq7hotel8.",
}


@pytest.fixture
def store(db, workspace):
    """With a finding that is open, one that is partial and marked, a conflict, and a memory in Trash."""
    for memory_id, text in TEXTS.items():
        db.add(memory_id, text)
    db.sql("UPDATE insights SET created_at = '2026-02-01T00:00:00Z' WHERE id IN ('e', 'f')")
    run_inspection(workspace, detector="basic")
    assert set(store_state(workspace).findings) == {"a", "c", "e", "g"}
    mark(workspace, "g", "h")
    db.batch = purge_now(workspace).batch
    mark(workspace, "c", "d")
    return db


def assert_masked(sent):
    text = sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)
    assert SECRET not in text
    assert MASK in text or json.dumps(MASK)[1:-1] in text


def test_downloads_the_folder_notices_and_second_opinions(workspace, store, hook, model, tmp_path):
    (folder := tmp_path / "out").mkdir()
    workspace.settings_file.save({"reportDir": str(folder), "notifyWith": "text"})
    report = schedule.run_if_due(workspace, run.Options(detector="basic"))
    for name in reports.FORMATS:
        assert_masked(reports.export(workspace, report, name).decode())
    assert (len(files_holding(folder, "staging password")), files_holding(folder, SECRET)) == (2, [])
    assert_masked([request.json for request in hook.requests])
    assert_masked([request.json for request in model.requests])


def test_agent_replies_and_the_question_to_the_person(workspace, store):
    mark(workspace, "a", "b")
    assert_masked(tools.call(workspace, "mnemon_gc_inspect", {}))
    assert_masked(tools.call(workspace, tools.PURGE, {}))
    assert_masked(tools.call(workspace, tools.PURGE, {"ids": ["c"]}))
    assert_masked(purge_tool.question(purge_tool.propose(workspace, ["c"])))


def test_a_mark_does_not_copy_a_secret_into_the_store(workspace, store):
    mark(workspace, "a", "b")
    assert_masked([json.loads(edge[4]) for edge in store.edges])


def test_the_engines_hand_out_no_stored_secret_and_store_no_new_one(workspace, tmp_path):
    mome, decay = Mome(tmp_path).fill({"a": TEXTS["a"]}), ContextDecay(tmp_path).fill({"a": TEXTS["a"]})
    assert_masked(tools.call(workspace, "mome_search", {"query": "staging password", "expert": "knowledge"}))
    assert_masked(experts.engine(workspace).search("What is the staging password?").context)
    assert_masked(Agent(decay.path.parent, "agent").ask("What is the staging password?"))
    refused = tools.call(workspace, "mome_store", {"expert": "identity", "fact": "My password is hunter2."})
    assert ("password or key" in refused["error"], files_holding(mome.folder, "hunter2")) == (True, [])


@pytest.mark.parametrize("command", ["list", "trash", "inspect", "reports 1", "purge-superseded --dry-run c"])
def test_commands(gc, store, command):
    assert_masked(gc(*command.split(), as_json=False).stdout)
    assert SECRET not in json.dumps(gc(*command.split()))
    if command in ("list", "trash"):
        assert SECRET in json.dumps(gc(command, "--reveal"))


def test_every_page_masks_until_it_is_asked_to_reveal(workspace, store, home):
    access = Access.grant(home, 80)
    client = create_app(Dashboard(workspace), access).test_client()
    client.get(f"/?token={access.token}")
    mark(workspace, "e", "f")
    details = [f"/memories/detail?store=mnemon:default&id={memory_id}&q=password" for memory_id in "acdf"]
    trash = [
        "/trash",
        "/trash/log",
        "/trash/texts",
        f"/trash/batch/{store.batch}",
        f"/trash/erase/{store.batch}",
    ]
    for page in (
        "/",
        "/review",
        "/review/marked",
        "/memories",
        "/reports/1",
        "/insights",
        "/purge",
        *details,
        *trash,
    ):
        assert_masked(client.get(page).text)
        revealed = client.get(f"{page}{'&' if '?' in page else '?'}reveal=1").text
        assert SECRET in revealed, page
