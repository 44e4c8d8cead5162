"""What MoME's store has beyond the contract."""

import json
import pickle
import shutil

import pytest

from tests.support.actions import (
    mark,
    plan,
    purge_now,
    reasons,
    restore_batch,
    run_inspection,
    store_state,
    targets,
)
from tests.support.kinds import CHAIN, Mome
from tests.support.stores import SAMPLES
from webapp.errors import StoreError
from webapp.governance import rules
from webapp.governance.actions.move_to_expert import move_to_expert
from webapp.governance.queries import experts, trash
from webapp.stores.mome.folder import MomeFolder


@pytest.fixture
def store(tmp_path):
    return Mome(tmp_path).fill(CHAIN)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_the_real_store_is_one_store_and_its_pickle_is_never_loaded(gc, tmp_path):
    folder = tmp_path / ".hermes" / "mome_store"
    shutil.copytree(SAMPLES / "mome" / "mome_store", folder)
    (folder / "_router" / "classifier.pkl").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    before = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
    listed = {(memory["expert"], memory["id"]) for memory in gc("list")["memories"]}
    assert listed == {(expert, record["id"]) for expert, records in before.items() for record in records}
    assert gc("mark", "--suggested")["marked"]
    gc("restore", "--batch", gc("purge-superseded", "--yes")["batch"])
    assert {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")} == before
    assert not (tmp_path / "sprung").exists()


def test_a_purge_warns_of_the_original_and_what_it_brings_back_is_reported(workspace, store):
    in_its_memory = store.load(store.paths[1])
    mark(workspace, store["a"], store["b"])
    mark(workspace, store["b"], store["c"])
    assert "overwrites outside edits" in plan(workspace).notes[0]
    batch = purge_now(workspace).batch
    assert trash.returned(workspace, store_state(workspace)) == []
    store.save(store.paths[1], in_its_memory)
    assert run_inspection(workspace).stores[0].returned == [store["b"]]
    restore_batch(workspace, batch)
    assert len(store.whole) == 4
    assert trash.returned(workspace, store_state(workspace)) == []


def test_a_move_keeps_the_record_and_teaches_the_router(workspace, store):
    mark(workspace, store["a"], store["b"])
    record = store.whole[0]
    assert move_to_expert(workspace, targets(workspace, store["a"]), "projects").done == [store["a"]]
    assert store.load(store.paths[1])[-1] == record
    assert store_state(workspace).expert_sizes["projects"] == {"immune": 0, "superseded": 1, "watch": 2}
    assert experts.engine(workspace).router_state().examples == 1
    assert (
        "already"
        in reasons(move_to_expert(workspace, targets(workspace, store["a"]), "projects"))[store["a"]]
    )


def test_a_move_cut_short_leaves_one_memory_that_a_purge_removes_whole(workspace, store, monkeypatch):
    write, written = MomeFolder.write, []

    def write_once(*arguments):
        if written:
            raise StoreError("The disk is full.")
        written.append(write(*arguments))

    with monkeypatch.context() as patched:
        patched.setattr(MomeFolder, "write", write_once)
        assert move_to_expert(workspace, targets(workspace, store["a"]), "projects").refused
    assert (len(store.whole), len(store_state(workspace).snapshot.memories)) == (5, 4)
    mark(workspace, store["a"], store["b"])
    purge_now(workspace)
    assert store.live == {"b", "c", "x"}


def test_two_memories_with_one_id_are_reported(workspace, store):
    store.change(store["b"], lambda record: record | {"id": store["a"]})
    assert "two different memories" in run_inspection(workspace).stores[0].error


def test_a_restore_that_the_original_overwrites_can_be_made_again(workspace, store):
    before = store.whole
    mark(workspace, store["a"], store["b"])
    batch = purge_now(workspace).batch
    restore_batch(workspace, batch)
    store.delete(store["a"])
    assert restore_batch(workspace, batch).done == [store["a"]]
    assert store.whole == before


def test_a_fact_that_the_original_stores_under_our_lock_is_not_overwritten(workspace, store, monkeypatch):
    monkeypatch.setattr(rules, "check_mark", lambda *_, **__: store.fill({"y": "Just said."}))
    assert "running MoME" in reasons(mark(workspace, store["a"], store["b"]))[store["a"]]
    assert "y" in store.live


def test_a_purge_that_fails_on_its_second_file_leaves_the_marks_as_they_were(workspace, store, monkeypatch):
    mark(workspace, store["a"], store["b"])
    mark(workspace, store["b"], store["c"])
    before, write = store.whole, MomeFolder.write

    def write_all_but_projects(folder, expert, records):
        if expert == "projects":
            raise StoreError("The disk is full.")
        write(folder, expert, records)

    monkeypatch.setattr(MomeFolder, "write", write_all_but_projects)
    assert purge_now(workspace, store["b"]).done == []
    assert store.whole == before
