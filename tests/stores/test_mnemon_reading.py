import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.support.actions import store_state
from tests.support.stores import copy_sample, empty_store, expected
from webapp.governance.all_stores import read_stores
from webapp.stores.mnemon.reader import MnemonReader


def keys(workspace):
    return {store.key: store.label for store in workspace.discover().stores}


@pytest.mark.parametrize("sample", ["legacy-flat", "four-edge-types", "five-edge-types"])
def test_strength_and_immunity_match_mnemons_own_gc(workspace, data_dir, sample):
    stores = copy_sample(sample, data_dir)
    states = read_stores(workspace).states
    assert {each.store.name for each in states} == set(stores)
    for each in states:
        name, memories = each.store.name, each.snapshot.memories
        at = datetime.fromisoformat(expected(sample, "taken-at.json")[name])
        listed = expected(sample, f"{name}.gc.json")["candidates"]
        assert set(memories) == stores[name].live
        assert {m.id: m.strength(at) for m in memories.values() if not m.immunity} == pytest.approx(
            {row["insight"]["id"]: row["effective_importance"] for row in listed}, rel=1e-9
        )


def test_both_kinds_of_mark_are_read_in_their_own_direction(workspace, data_dir):
    db = copy_sample("five-edge-types", data_dir)["default"]
    marks = store_state(workspace).marks
    assert (marks[db["rest"]].new, marks[db["rest"]].by) == (db["grpc"], "the agent (claude)")
    assert (marks[db["ru_old"]].new, marks[db["ru_old"]].by) == (db["ru_new"], "the dsh-mnemon-gc plugin")
    assert not {db["grpc"], db["ru_new"]} & set(marks)


@pytest.mark.parametrize(
    "metadata", ["{}", '{"superseded":false}', '{"note":"superseded"}', "superseded", None]
)
def test_an_ordinary_causal_edge_is_no_mark(workspace, chain, metadata):
    chain.link("a", "b", "causal", metadata)
    assert store_state(workspace).marks == {}


def test_dsh_display_names(workspace, data_dir):
    copy_sample("five-edge-types", data_dir)
    assert list(keys(workspace).values()) == ["Harbor gateway", "文档站点 (docs site)"]
    (data_dir / "data" / ".dsh-memory-bodies.json").write_text("{broken")
    assert keys(workspace)["mnemon:default"] == "default"


def test_each_workspace_dir_is_a_data_dir(workspace, data_dir):
    for folder in (data_dir, data_dir / "workspaces" / ("ab" * 32), data_dir / "workspaces" / ("cd" * 32)):
        empty_store(folder)
    assert list(keys(workspace)) == ["mnemon:default", "mnemon:abababab/default", "mnemon:cdcdcdcd/default"]
    assert len({store.uid for store in workspace.discover().stores}) == 3


@pytest.mark.parametrize("named", ["..", "data", "data/default"])
def test_a_folder_near_the_data_dir_finds_the_same_store(workspace, db, data_dir, named):
    stores = workspace.discover().stores
    workspace.data_dir = data_dir / named
    assert workspace.discover().stores == stores


def test_the_setting_beats_the_environment_which_beats_the_default(workspace, db, tmp_path, monkeypatch):
    empty_store(tmp_path / "env", "from-env")
    empty_store(tmp_path / "set #1?", "from-setting")
    monkeypatch.setenv("MNEMON_DATA_DIR", str(tmp_path / "env"))
    assert list(keys(workspace)) == ["mnemon:from-env"]
    workspace.settings_file.save({"dataDir": "~/set #1?"})
    assert store_state(workspace).store.key == "mnemon:from-setting"


def test_a_flat_store_left_beside_default_is_still_listed(workspace, db, data_dir):
    shutil.copy(db.path, data_dir / "mnemon.db")
    assert list(keys(workspace)) == ["mnemon:default", "mnemon:default.flat"]


def test_rows_still_in_the_wal_are_seen(workspace, db):
    with closing(sqlite3.connect(db.path)) as agent:
        agent.execute("SELECT 1 FROM insights")
        assert not store_state(workspace).snapshot.memories
        db.add("fresh", "Only in the WAL")
        assert b"Only in the WAL" not in db.path.read_bytes()
        assert list(store_state(workspace).snapshot.memories) == ["fresh"]


def test_an_unchanged_store_is_not_opened_again(workspace, chain, monkeypatch):
    os.utime(chain.path, (1, 1))
    reads, read = [], MnemonReader.read
    monkeypatch.setattr(MnemonReader, "read", lambda self: reads.append(1) or read(self))
    read_stores(workspace), read_stores(workspace)
    assert len(reads) == 1
    chain.forget("a")
    assert "a" not in store_state(workspace).snapshot.memories


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-02-18T10:00:00Z",
        "2026-02-18T10:00:00.000Z",
        "2026-02-18 10:00:00",
        "2026-02-18T13:00:00+03:00",
        "2026-02-18 10:00:00 +0000 UTC",
        1771408800,
        1771408800000,
    ],
)
def test_timestamp_spellings(workspace, db, spelling):
    db.add("m", "text", created_at=spelling, last_accessed_at="whenever")
    memory = store_state(workspace).snapshot.memories["m"]
    assert memory.created_at == memory.last_used_at == datetime(2026, 2, 18, 10, tzinfo=UTC)


def test_odd_rows_are_read(gc, db):
    db.add("nulls", "Null fields", category=None, importance=None, tags=None, access_count=None, source=None)
    db.add("undated", "No date", created_at="", importance="high")
    db.add("future", "Far ahead", created_at="9999-12-31T23:59:59Z")
    db.add("bytes", b"caf\xe9")
    db.add("blank", "")
    db.link("nulls", "nobody")
    db.supersede("nulls", "nobody")
    listed = {memory["id"]: memory for memory in gc("list")["memories"]}
    assert listed["bytes"]["text"] == "caf\ufffd"
    assert listed["undated"]["strength"] is None
    assert not listed["nulls"]["marked"]
    assert gc("inspect")["stores"][0]["tiers"] == {"immune": 0, "superseded": 0, "watch": 5}


def test_a_write_to_the_wal_of_a_symlinked_database_is_seen(workspace, chain, tmp_path):
    chain.path.symlink_to(chain.path.rename(tmp_path / "elsewhere.db"))
    with closing(sqlite3.connect(chain.path, isolation_level=None)) as agent:
        for left in (4, 0):
            time.sleep(0.06)
            assert len(store_state(workspace).snapshot.memories) == left
            agent.execute("DELETE FROM insights")


def test_a_schema_that_is_not_utf8_is_reported_as_damage(workspace, chain):
    chain.path.write_bytes(chain.path.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE"))
    assert "is damaged" in read_stores(workspace).problems[0]


def test_reading_again_sees_every_change(workspace, data_dir):
    db = empty_store(data_dir)
    for name in ("edited", "recalled", "linked", "forgotten", "untouched"):
        db.add(name, f"A memory that is {name}.")
    (store,) = workspace.discover().stores
    before = workspace.read(store).memories
    db.edit("edited", "Another text.")
    db.sql("UPDATE insights SET access_count = 3 WHERE id = 'recalled'")
    db.link("linked", "edited")
    db.forget("forgotten")
    after = workspace.read(store).memories
    changed = [name for name in before if after.get(name) != before[name]]
    assert changed == ["edited", "recalled", "linked", "forgotten"]
