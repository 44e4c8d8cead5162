"""An inspection that copies the last report must give the report that a whole one would."""

import os
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import mark, run_inspection
from tests.support.kinds import CHAIN, KINDS
from tests.support.stores import Db, empty_store
from webapp.domain import uid_parts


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
def inspect(workspace):
    """Returns the report, and whether any store was read for it."""

    def run():
        steps = []
        report = run_inspection(workspace, on_progress=steps.append)
        return report, any(step.label.endswith("reading") for step in steps)

    return run


@pytest.mark.parametrize("days", [0, 12, 45])
def test_it_reads_no_store_and_agrees_with_a_whole_inspection(workspace, stores, inspect, days):
    assert inspect()[1]
    later = datetime.now(UTC) + timedelta(days)
    workspace.now = lambda: later
    inspect()
    copied, has_read = inspect()
    assert not has_read
    workspace.cache_file.path.unlink()
    whole, has_read = inspect()
    assert has_read
    assert [replace(store, previous=store.previous + 1) for store in copied.stores] == whole.stores
    assert (copied.detector, copied.note, copied.open) == (whole.detector, whole.note, 8)
    for store in whole.stores:
        listed = [workspace.reports.findings(report.id, store.uid) for report in (copied, whole)]
        assert listed[0] == listed[1] != []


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
def test_any_change_means_a_whole_inspection(workspace, stores, inspect, change):
    run_inspection(workspace)
    CHANGES[change](workspace, stores)
    time.sleep(0.06)
    report, has_read = inspect()
    assert (report.status, has_read) == ("done", True)


def test_the_cache_of_a_store_that_is_gone_is_dropped(workspace, data_dir, tmp_path):
    elsewhere, gone = tmp_path / "elsewhere", empty_store(data_dir, "gone")
    for db in (gone, empty_store(data_dir, "stays"), empty_store(elsewhere, "other")):
        db.add("a", "A note.")
    workspace.settings_file.save({"detector": "basic"})
    run_inspection(replace(workspace, data_dir=elsewhere))
    run_inspection(workspace)

    def cached():
        rows = Db(workspace.cache_file.path).sql("SELECT store FROM cache WHERE store LIKE 'mnemon:%'")
        return {uid_parts(row[0])[1] for row in rows}

    assert cached() == {"gone", "stays", "other"}
    shutil.rmtree(gone.path.parent)
    run_inspection(workspace)
    assert cached() == {"stays", "other"}


def test_the_cache_keeps_no_words_of_a_memory_that_is_gone(workspace, chain):
    run_inspection(workspace)
    assert b"port 8080" in workspace.cache_file.path.read_bytes()
    chain.forget("a")
    run_inspection(workspace)
    assert b"port 8080" not in workspace.cache_file.path.read_bytes()
