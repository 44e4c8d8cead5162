"""Files that an earlier release wrote."""

import shutil

from tests.support.actions import standing
from tests.support.stores import SAMPLES, Db

TEXTS = {
    "a": "The allowlist includes 10.0.4.10.",
    "b": "The allowlist includes 10.0.4.11.",
    "c": "The cache lasts 5 minutes. Olga holds the key.",
    "d": "The cache lasts 9 minutes.",
}


def test_reports_of_version_1_open_whole_and_their_suggestions_are_withdrawn(gc, workspace, db, home):
    for memory_id, text in TEXTS.items():
        db.add(memory_id, text)
    uid = standing(workspace).store.uid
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
    assert {old: f.verdict for old, f in standing(workspace).findings.items()} == {
        "a": "conflict",
        "c": "partial",
    }

    (store,) = gc("inspect", "--detector", "basic")["stores"]
    assert [(f["stale"], f["evidence"]) for f in store["findings"]] == [
        ("The cache lasts 5 minutes", "The cache lasts 9 minutes")
    ]
