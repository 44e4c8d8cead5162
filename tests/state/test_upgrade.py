"""Files that an earlier release wrote."""

import shutil

import pytest

from tests.support.actions import run_inspection, store_state
from tests.support.stores import SAMPLES, Db
from webapp.errors import StateError

TEXTS = {
    "a": "The allowlist includes 10.0.4.10.",
    "b": "The allowlist includes 10.0.4.11.",
    "c": "The cache lasts 5 minutes. Olga holds the key.",
    "d": "The cache lasts 9 minutes.",
}


def test_reports_of_version_1_open_whole_and_their_suggestions_are_withdrawn(gc, workspace, db, home):
    for memory_id, text in TEXTS.items():
        db.add(memory_id, text)
    uid = store_state(workspace).store.uid
    saved = Db(shutil.copyfile(SAMPLES / "released" / "reports-1.db", home / "reports.db"))
    assert saved.sql("PRAGMA user_version") == [(1,)]
    saved.sql("UPDATE findings SET store = ?", uid)  # It was written for a store in another folder.

    (store,) = gc("reports", "1")["stores"]
    assert [
        (f["old_text"], f["verdict"], f["reason"], f["loses"], f["stale"]) for f in store["findings"]
    ] == [
        (TEXTS["a"], "superseded", "allowlist includes: 10.0.4.10 → 10.0.4.11", "", ""),
        (TEXTS["c"], "partial", "cache lasts: 5 minutes → 9 minutes", "Olga holds the key.", ""),
    ]
    assert {old: f.verdict for old, f in store_state(workspace).findings.items()} == {
        "a": "conflict",
        "c": "partial",
    }

    (store,) = gc("inspect", "--detector", "basic")["stores"]
    assert [(f["stale"], f["evidence"]) for f in store["findings"]] == [
        ("The cache lasts 5 minutes", "The cache lasts 9 minutes")
    ]


def test_a_second_opinion_of_version_1_is_not_paid_for_again(workspace, db, home, model):
    for memory_id, copies in (("a", 7), ("a2", 9)):
        db.add(memory_id, f"The backup keeps {copies} copies.", created_at="2025-06-01T09:00:00Z")
    workspace.settings_file.save({"opinionModel": "llama3.2:3b"})
    uid = workspace.discover().stores[0].uid
    saved = Db(shutil.copyfile(SAMPLES / "released" / "reports-1-opinion.db", home / "reports.db"))
    for table in ("findings", "opinions"):
        saved.sql(f"UPDATE {table} SET store = ?", uid)
    run_inspection(workspace, detector="basic")
    (finding,) = store_state(workspace).findings.values()
    assert (finding.opinion, model.requests) == (
        "Second opinion from llama3.2:3b: superseded. It reads that way.",
        [],
    )


@pytest.fixture
def released(tmp_path):
    """A journal of version 1 and its two stores, which were in another home when it was written."""
    for folder, place in (("gc", "gc"), ("mnemon", ".mnemon"), ("hermes", ".hermes")):
        shutil.copytree(SAMPLES / "released" / "home" / folder, tmp_path / place)
    assert Db(tmp_path / "gc" / "journal.db").sql("PRAGMA user_version") == [(1,)]
    return Db(tmp_path / ".mnemon" / "data" / "default" / "mnemon.db")


def test_a_journal_of_version_1_opens_whole_and_follows_its_stores(gc, workspace, released, tmp_path):
    listed = {memory["text"]: (memory["marked"], memory["protected"]) for memory in gc("list")["memories"]}
    assert {text: flags for text, flags in listed.items() if any(flags)} == {
        "The billing API listens on port 9443.": (True, True),
        "Prefers tea.": (True, False),
        "Has a cat.": (False, True),
    }
    assert len(store_state(workspace).dismissed) == 1
    assert [event["action"] for event in gc("log")["log"]].count("mark") == 4
    assert gc("inspect", "--detector", "basic")["stores"][0]["prunable_protections"] == ["b"]

    (batch,) = {entry["batch"] for entry in gc("trash")["trash"]}
    assert len(gc("restore", "--batch", batch, "--keep-marks")["restored"]) == 2
    assert {edge[:2] for edge in released.edges} == {("a", "x"), ("y", "a"), ("b", "a"), ("c", "b")}
    assert (
        (tmp_path / ".hermes" / "memories" / "MEMORY.md")
        .read_text("utf-8")
        .startswith("The user lives in York.")
    )
    assert released.sql("SELECT access_count FROM insights WHERE id = 'b'") == [(3,)]
    gc("unprotect", "b", "--store", "default")
    assert released.sql("SELECT access_count FROM insights WHERE id = 'b'") == [(0,)]


def test_protections_are_salvaged_from_a_damaged_journal_of_version_1(workspace, released, home):
    journal = Db(home / "journal.db")
    ((page,),) = journal.sql("SELECT rootpage FROM sqlite_master WHERE name = 'log'")
    with journal.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with pytest.raises(StateError, match="damaged"):
        store_state(workspace)
    assert store_state(workspace).protected == {"b"}
