"""Rule 7."""

import subprocess
import sys

import pytest

from tests.support.actions import (
    erase_batch,
    mark,
    purge_now,
    reasons,
    restore_batch,
    restore_ids,
    run_inspection,
    store_state,
    targets,
)
from tests.support.stores import empty_store
from webapp.errors import StateError
from webapp.governance.actions import decide
from webapp.governance.queries import trash
from webapp.state.journal import Journal


@pytest.fixture
def marked(chain):
    chain.supersede("a", "b")
    chain.supersede("b", "c")
    return chain


def links(db):
    return {edge[:2] for edge in db.edges if edge[2] != "supersedes"}


def orphans(workspace):
    return [entry.memory_id for entry in trash.orphans(workspace, store_state(workspace))]


def test_nothing_is_purged_unless_the_journal_was_written(workspace, marked, monkeypatch):
    def full(*_):
        raise StateError("The disk is full.")

    monkeypatch.setattr(Journal, "begin", full)
    assert "disk is full" in reasons(purge_now(workspace))["a"]
    assert len(marked.live) == 4


def test_a_restored_chain_is_unmarked_and_dismissed(workspace, marked):
    restore_batch(workspace, purge_now(workspace).batch)
    assert len(marked.live) == 4
    assert not marked.native_marks
    assert run_inspection(workspace).open == 0


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_an_edge_waits_until_both_ends_are_live(workspace, marked, order):
    marked.link("a", "b")
    purge_now(workspace)
    restore_ids(workspace, order[0])
    assert links(marked) == set()
    restore_ids(workspace, order[1])
    assert links(marked) == {("a", "b")}
    assert not marked.native_marks


def test_restoring_the_middle_takes_back_the_forwarded_mark(workspace, marked):
    restore_batch(workspace, purge_now(workspace, "b").batch)
    assert marked.native_marks == {("a", "b")}


def test_a_mark_taken_back_does_not_return_with_its_successor(workspace, marked):
    purge_now(workspace, "b")
    assert decide.unmark(workspace, targets(workspace, "a")).done == ["a"]
    assert restore_ids(workspace, "b").done == ["b"]
    assert not marked.native_marks


def test_a_reused_id_gets_a_new_one(workspace, marked):
    marked.link("a", "x")
    marked.link("a", "b")
    purge_now(workspace)
    marked.sql("DELETE FROM insights WHERE id = 'a'")
    marked.add("a", "A stranger")
    restore_ids(workspace, "b")
    assert links(marked) == set()
    (new_id,) = restore_ids(workspace, "a").done
    memories = store_state(workspace).snapshot.memories
    assert (memories["a"].text, memories[new_id].text) == (
        "A stranger",
        "The billing API listens on port 8080.",
    )
    assert links(marked) == {(new_id, "x"), (new_id, "b")}


def test_restore_needs_no_reports_and_happens_once(workspace, marked):
    batch = purge_now(workspace).batch
    workspace.reports.file.path.unlink()
    assert restore_batch(workspace, batch).done == ["a", "b"]
    assert "already" in reasons(restore_batch(workspace, batch))["a"]


def test_a_batch_goes_back_to_its_own_data_dir(workspace, marked, tmp_path):
    batch = purge_now(workspace).batch
    other = empty_store(tmp_path / "other")
    workspace.settings_file.save({"dataDir": str(tmp_path / "other")})
    restore_batch(workspace, batch)
    assert (len(marked.live), other.live) == (4, set())


def test_a_purged_memory_whose_successor_vanished_is_reported(workspace, marked):
    purge_now(workspace, "a")
    purge_now(workspace, "b")
    assert orphans(workspace) == []
    marked.forget("c")
    assert run_inspection(workspace).stores[0].orphans == ["a", "b"]
    restore_ids(workspace, "b")
    assert orphans(workspace) == []


def crash(method, *arguments):
    """Runs the real command and kills it on reaching a method."""
    script = f"""
import os
from webapp.cli import main
from webapp.state.journal import Journal
from webapp.stores.mnemon.tables import Tables
{method} = lambda *_: os._exit(9)
main()
"""
    assert subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True).returncode == 9


@pytest.mark.parametrize(("method", "is_gone"), [("Tables._log", False), ("Journal.finish_purge", True)])
def test_the_next_start_settles_a_purge_that_crashed(gc, workspace, marked, method, is_gone):
    crash(method, "purge-superseded", "a", "--yes")
    assert len(workspace.journal.unsettled()) == 1
    assert [entry["id"] for entry in gc("trash")["trash"]] == ["a"] * is_gone
    assert ("a" not in marked.live) is is_gone
    assert workspace.journal.unsettled() == []


@pytest.mark.parametrize(
    ("method", "is_back"), [("Tables.add_edges", False), ("Journal.finish_restore", True)]
)
def test_the_next_start_settles_a_restore_that_crashed(gc, workspace, marked, method, is_back):
    marked.link("a", "x")
    purge_now(workspace, "a")
    crash(method, "restore", "a")
    assert (gc("trash")["trash"] == []) is ("a" in marked.live) is is_back
    gc("restore", "a", status=int(is_back))
    assert links(marked) == {("a", "x")}


def test_erase_leaves_no_trace_of_the_text_in_our_files(workspace, db, home):
    db.add("first", "The vault code is 111222.")
    db.add("old", "The vault code is 424242.")
    db.add("new", "The vault code is 987654.")
    run_inspection(workspace)
    mark(workspace, "old", "new")
    restore_batch(workspace, purge_now(workspace).batch)
    mark(workspace, "first", "old")
    mark(workspace, "old", "new")
    earlier = purge_now(workspace, "first").batch
    batch = purge_now(workspace, "old").batch

    def stored():
        return b"".join(path.read_bytes() for path in home.iterdir() if path.is_file())

    assert b"424242" in stored()
    assert erase_batch(workspace, batch) == 1
    assert b"424242" not in stored()
    assert "erased" in reasons(restore_batch(workspace, batch))["old"]
    assert restore_batch(workspace, earlier).done == ["first"]
