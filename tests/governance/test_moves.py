"""Stores that are moved or copied."""

import shutil

import pytest

from tests.support.actions import (
    mark,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    run_inspection,
    store_state,
)
from tests.support.kinds import CHAIN, KINDS, Hermes, Mnemon
from tests.support.stores import Db, contents, empty_store
from webapp.governance.all_stores import read_stores


def decided(workspace, store):
    """With a in Trash, and b marked and protected."""
    mark(workspace, store["a"], store["c"])
    store.batch = purge_now(workspace).batch
    mark(workspace, store["b"], store["c"])
    protect_ids(workspace, store["b"])
    return store


@pytest.fixture(params=KINDS)
def store(request, tmp_path, workspace):
    return decided(workspace, KINDS[request.param](tmp_path).fill(CHAIN))


@pytest.fixture
def mnemon(tmp_path, workspace):
    return decided(workspace, Mnemon(tmp_path).fill(CHAIN))


@pytest.mark.parametrize("link", [False, True])
def test_records_follow_a_moved_store(command, store, tmp_path, monkeypatch, link):
    command("inspect")
    old = store.move(tmp_path / "new @ place", monkeypatch)
    if link:
        old.symlink_to(store.folder)
        monkeypatch.delenv(store.variable)
    assert "you protected it" in command("purge-superseded", "--yes", status=1)["refused"][0]["reason"]
    assert command("restore", store["a"])["restored"] == [store["a"]]
    assert store.live == set(CHAIN)
    assert command("inspect")["stores"][0]["previous"] == 1
    assert "follow" in [event["action"] for event in command("log")["log"]]


def test_a_copy_is_asked_about_and_nothing_is_written_until_the_answer(command, store, tmp_path, monkeypatch):
    old = store.move(tmp_path / "copy", monkeypatch, shutil.copytree)
    command("mark", store["x"], store["c"])
    before = contents(old), contents(store.folder)
    for words in (
        ["purge-superseded", "--yes"],
        ["restore", "--batch", store.batch],
        ["restore", store["a"]],
    ):
        assert all("moves --follow" in each["reason"] for each in command(*words, status=1)["refused"])
    assert (contents(old), contents(store.folder)) == before
    assert [(m["store"], m["from"].startswith(str(old))) for m in command("moves")["moves"]] == [
        (store.key, True)
    ]
    command("moves", "--follow")
    assert command("purge-superseded", "--yes", status=1)["purged"] == [store["x"]]
    command("restore", "--batch", store.batch)
    assert (store.live, contents(old)) == ({"a", "b", "c"}, before[0])


def test_a_separate_copy_keeps_the_protections_and_leaves_trash_with_the_original(
    command, store, tmp_path, monkeypatch
):
    old = store.move(tmp_path / "copy", monkeypatch, shutil.copytree)
    command("moves", "--separate")
    assert "you protected it" in command("purge-superseded", "--yes", status=1)["refused"][0]["reason"]
    assert str(old) in command("restore", "--batch", store.batch)["notes"][0]
    assert "a" not in store.live
    monkeypatch.delenv(store.variable)
    assert command("moves")["moves"] == []
    assert CHAIN["a"] in [memory["text"] for memory in command("list")["memories"]]


def test_a_stranger_with_the_same_name_gets_nothing_unless_the_person_says_so(
    command, store, tmp_path, monkeypatch
):
    shutil.rmtree(store.folder)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    stranger = type(store)(elsewhere).fill({"p": "Tea is at four.", "q": "Tea is at five.", "r": "No sugar."})
    monkeypatch.setenv(store.variable, str(stranger.folder))
    assert command("moves")["moves"] == []
    reason = command("restore", "--batch", store.batch, status=1)["refused"][0]["reason"]
    command("moves", "--follow", "--from", reason.split("--from ")[1].rstrip("`."))
    command("restore", "--batch", store.batch)
    assert CHAIN["a"] in stranger.texts.values()


def test_a_store_that_holds_little_of_what_we_know_is_asked_about(workspace, tmp_path, monkeypatch):
    store = decided(workspace, Hermes(tmp_path).fill(CHAIN))
    store.move(tmp_path / "new", monkeypatch)
    store.save([CHAIN["c"], "Something else."])
    assert len(read_stores(workspace).moves) == 1
    assert "Has that store moved" in reasons(restore_batch(workspace, store.batch))[store["a"]]


def test_the_last_inspection_identifies_a_store_whose_decided_memories_are_gone(
    workspace, tmp_path, monkeypatch
):
    store = Hermes(tmp_path).fill(CHAIN)
    run_inspection(workspace)
    mark(workspace, store["a"], store["c"])
    batch = purge_now(workspace).batch
    store.delete(store["c"])
    store.move(tmp_path / "new", monkeypatch)
    assert restore_batch(workspace, batch).done == [store["a"]]


def test_data_dir_on_the_command_line_finds_a_moved_store(command, mnemon, tmp_path):
    new = mnemon.folder.rename(tmp_path / "new")
    assert command("restore", "--batch", mnemon.batch, "--data-dir", new)["restored"] == [mnemon["a"]]


def test_a_renamed_store_is_followed(workspace, mnemon):
    mnemon.path.parent.rename(mnemon.folder / "data" / "work")
    assert (store_state(workspace).store.key, store_state(workspace).protected) == (
        "mnemon:work",
        {mnemon["b"]},
    )


def test_the_empty_store_that_mnemon_makes_in_the_old_place_gets_no_restore(workspace, mnemon):
    mnemon.path.parent.rename(mnemon.folder / "data" / "work")
    fresh = empty_store(mnemon.folder)
    assert "mnemon:work" in reasons(restore_batch(workspace, mnemon.batch))[mnemon["a"]]
    assert fresh.live == set()


def test_a_backup_beside_a_store_raises_no_question(workspace, mnemon):
    shutil.copytree(mnemon.path.parent, mnemon.folder / "data" / "backup")
    assert read_stores(workspace).moves == []
    assert restore_batch(workspace, mnemon.batch).done == [mnemon["a"]]


@pytest.mark.parametrize("one_by_one", [False, True])
def test_stores_that_trade_names_keep_their_own_records(command, workspace, mnemon, one_by_one):
    data, docs = mnemon.folder / "data", empty_store(mnemon.folder, "docs")
    docs.add("d1", "Docs are in Markdown.")
    protect_ids(workspace, "d1")
    (data / "default").rename(data / "work")
    (data / "docs").rename(data / "default")
    command("moves", "--follow", *["--store", "default"] * one_by_one)
    assert {s.store.name: s.protected for s in read_stores(workspace).states} == {
        "default": {"d1"},
        "work": {mnemon["b"]},
    }
    command("restore", "--batch", mnemon.batch)
    assert (mnemon.db.live, mnemon["a"] in Db(data / "work" / "mnemon.db").live) == ({"d1"}, True)


def test_a_restore_into_a_new_store_in_the_old_place_says_so(workspace, mnemon):
    shutil.rmtree(mnemon.folder)
    empty_store(mnemon.folder)
    assert "Check that it is the store" in restore_batch(workspace, mnemon.batch).notes[0]
