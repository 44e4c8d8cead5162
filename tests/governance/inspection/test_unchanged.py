"""A repeat inspection must give the report that a whole one would."""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import mark, run_inspection
from tests.support.kinds import CHAIN, KINDS
from tests.support.stores import Db, empty_store
from webapp.governance.inspection import run, unchanged


def age(folder):
    """A file that was written this instant has no fingerprint yet."""
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 5.5,) * 2)


@pytest.fixture
def stores(tmp_path):
    found = {name: kind(tmp_path).fill(CHAIN) for name, kind in KINDS.items()}
    age(tmp_path)
    return found


@pytest.fixture
def whole_runs(monkeypatch):
    runs, whole = [], run.Inspection.run
    monkeypatch.setattr(run.Inspection, "run", lambda *arguments: runs.append(1) or whole(*arguments))
    return runs


@pytest.mark.parametrize("days", [0, 12, 45])
def test_it_reads_no_store_and_agrees_with_a_whole_inspection(
    workspace, stores, whole_runs, monkeypatch, days
):
    run_inspection(workspace)
    later = datetime.now(UTC) + timedelta(days)
    workspace.now = lambda: later
    run_inspection(workspace)
    repeated = run_inspection(workspace)
    assert whole_runs == [1]
    monkeypatch.setattr(unchanged, "_conditions", lambda *_: "")
    whole = run_inspection(workspace)
    assert [replace(store, previous=store.previous + 1) for store in repeated.stores] == whole.stores
    assert (repeated.detector, repeated.note, repeated.open) == (whole.detector, whole.note, 8)
    for store in whole.stores:
        assert workspace.reports.findings(repeated.id, store.uid) == workspace.reports.findings(
            whole.id, store.uid
        )


CHANGES = {
    "a memory": lambda workspace, stores: stores["mnemon"].add("Backups run at night."),
    "a mark in our state": lambda workspace, stores: mark(
        workspace, stores["hermes"]["a"], stores["hermes"]["b"]
    ),
    "a setting": lambda workspace, stores: workspace.settings_file.save({"threshold": "0.9"}),
    "another inspection": lambda workspace, stores: run_inspection(workspace, limit=1),
    "a store": lambda workspace, stores: stores["hermes"].path.unlink(),
    "a lost cache": lambda workspace, stores: workspace.cache_file.path.write_text("garbage " * 50),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_means_a_whole_inspection(workspace, stores, whole_runs, change):
    run_inspection(workspace)
    CHANGES[change](workspace, stores)
    time.sleep(0.06)
    whole_runs.clear()
    assert run_inspection(workspace).status == "done"
    assert whole_runs == [1]


def test_the_cache_of_a_store_that_is_gone_is_dropped(workspace, data_dir, tmp_path):
    gone = empty_store(data_dir, "gone")
    empty_store(data_dir, "stays").add("a", "A note.")
    uids = [store.uid for store in workspace.discover().stores] + [f"mnemon:elsewhere@{tmp_path}"]
    with workspace.cache_file.writing() as db:
        db.executemany("INSERT INTO cache VALUES (?, 'key', 'vector')", [(uid,) for uid in uids])
    gone.path.unlink()
    gone.path.parent.rmdir()
    run_inspection(workspace)
    assert {
        row[0] for row in Db(workspace.cache_file.path).sql("SELECT store FROM cache WHERE key = 'key'")
    } == set(uids[1:])


def test_the_cache_keeps_no_words_of_a_memory_that_is_gone(workspace, chain):
    run_inspection(workspace)
    assert b"port 8080" in workspace.cache_file.path.read_bytes()
    chain.forget("a")
    run_inspection(workspace)
    assert b"port 8080" not in workspace.cache_file.path.read_bytes()
