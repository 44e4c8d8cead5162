import json
import re

import pytest

from tests.support.actions import mark, purge_now, reasons, restore_batch, restore_ids, store_state, targets
from tests.support.stores import Db, copy_sample, empty_store
from webapp.governance.actions import decide


@pytest.fixture
def old_store(data_dir):
    db = empty_store(data_dir, sample="four-edge-types")
    db.add("a", "Old")
    db.add("b", "New")
    return db


def test_a_mark_is_native_where_the_schema_has_it(workspace, chain):
    rows = chain.rows
    mark(workspace, "a", "b", "port changed")
    ((source, target, edge_type, _, metadata, _),) = chain.edges
    assert (source, target, edge_type) == ("b", "a", "supersedes")
    assert json.loads(metadata)["reason"] == "port changed"
    assert chain.rows == rows


def test_otherwise_it_is_the_plugins(workspace, old_store):
    mark(workspace, "a", "b")
    ((source, target, edge_type, weight, metadata, _),) = old_store.edges
    assert (source, target, edge_type, weight) == ("a", "b", "causal", 1.0)
    assert json.loads(metadata)["superseded"] is True
    decide.unmark(workspace, targets(workspace, "a"))
    assert not old_store.edges


@pytest.mark.parametrize("undo", ["unmark", "restore"])
@pytest.mark.parametrize("metadata", ['{"reason": "led to", "n": 1}', "{}", "not json", None])
def test_an_ordinary_causal_edge_survives_a_mark_on_its_key(workspace, old_store, metadata, undo):
    old_store.link("a", "b", "causal", metadata, weight=0.7)
    before = old_store.edges
    mark(workspace, "a", "b", "first")
    mark(workspace, "a", "b", "again")
    assert [edge[3] for edge in old_store.edges] == [0.7]
    if undo == "unmark":
        decide.unmark(workspace, targets(workspace, "a"))
    else:
        restore_batch(workspace, purge_now(workspace).batch)
    assert old_store.edges == before


def test_a_purge_has_the_effects_of_forget(workspace, chain):
    chain.link("x", "a")
    chain.link("x", "b")
    chain.supersede("a", "b")
    purge_now(workspace)
    ((deleted_at, updated_at),) = chain.sql("SELECT deleted_at, updated_at FROM insights WHERE id = 'a'")
    assert deleted_at == updated_at
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", deleted_at)
    assert [edge[:2] for edge in chain.edges] == [("x", "b")]
    assert chain.sql("SELECT operation, insight_id, detail FROM oplog") == [("forget", "a", "")]


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        ("legacy-flat", "db_old", "db_new"),
        ("four-edge-types", "jest", "vitest"),
        ("five-edge-types", "retry_old", "retry_new"),
    ],
)
def test_every_generation_comes_back_exactly(workspace, data_dir, sample, old, new):
    db = copy_sample(sample, data_dir)["default"]
    before = db.rows, db.edges, db.sql("SELECT * FROM sqlite_master")
    mark(workspace, db[old], db[new])
    outcome = purge_now(workspace, db[old])
    assert db[old] not in db.live
    restore_batch(workspace, outcome.batch)
    assert (db.rows, db.edges, db.sql("SELECT * FROM sqlite_master")) == before


def test_restore_follows_a_flat_store_that_mnemon_moved(workspace, data_dir):
    flat = copy_sample("legacy-flat", data_dir)["default"]
    mark(workspace, flat["db_old"], flat["db_new"])
    batch = purge_now(workspace).batch
    (data_dir / "data" / "default").mkdir(parents=True)
    moved = Db(flat.path.rename(data_dir / "data" / "default" / "mnemon.db"))
    restore_batch(workspace, batch)
    assert flat["db_old"] in moved.live


def test_restore_never_revives_a_time_that_breaks_mnemon(workspace, chain):
    chain.sql("UPDATE insights SET updated_at = '2026-02-18 10:00:00' WHERE id = 'a'")
    chain.supersede("a", "b")
    purge_now(workspace)
    restore_ids(workspace, "a")
    assert chain.sql("SELECT updated_at FROM insights WHERE id = 'a'")[0][0].endswith("Z")


@pytest.mark.parametrize(
    "change", ["PRAGMA user_version = 2", "CREATE VIRTUAL TABLE search USING fts5(text)"]
)
def test_an_unknown_schema_is_read_and_not_written(workspace, chain, change):
    chain.supersede("a", "b")
    chain.sql(change)
    before = chain.rows, chain.edges
    assert "do not know" in reasons(mark(workspace, "b", "c"))["b"]
    assert "do not know" in reasons(purge_now(workspace))["a"]
    assert (chain.rows, chain.edges) == before
    assert len(store_state(workspace).snapshot.memories) == 4
