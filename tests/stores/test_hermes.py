"""What MEMORY.md and USER.md have beyond the contract."""

import codecs
import threading

import pytest

from tests.support.actions import (
    mark,
    plan,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
)
from tests.support.kinds import CHAIN, Hermes
from tests.support.markdown import write
from webapp.governance.actions import add_stores
from webapp.governance.queries import trash


@pytest.fixture
def store(tmp_path):
    return Hermes(tmp_path).fill(CHAIN)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n§\n", " \n§ \n").encode(),
        lambda text: f"\n§\n  {text}\n§\n{CHAIN['x']}\n".encode(),
    ],
)
def test_an_edited_file_reads_like_a_clean_one_and_keeps_its_other_bytes(workspace, store, saved):
    store.add("Two lines,\nand § 5 of the lease.")
    clean = store.whole
    store.path.write_bytes(saved(store.path.read_text("utf-8")))
    assert [memory.text for memory in store_state(workspace).snapshot.memories.values()] == clean
    mark(workspace, store["a"], store["b"])
    retire(workspace, store["x"])
    before, batch = store.path.read_bytes(), purge_now(workspace).batch
    assert [memory.text for memory in store_state(workspace).snapshot.memories.values()] == [
        *clean[1:3],
        clean[4],
    ]
    restore_batch(workspace, batch)
    assert store.path.read_bytes() == before


def test_the_limit_is_shown_with_what_a_purge_frees(gc, workspace, store):
    (store.folder / "config.yaml").write_text("memory:\n  memory_char_limit: 3000\n")
    store.path.with_name("USER.md").write_text("Ada")
    used = len(store.path.read_text("utf-8"))
    assert [found["capacity"] for found in gc("stores")["stores"]] == [
        {"used": used, "limit": 3000, "unit": "character"},
        {"used": 3, "limit": 1375, "unit": "character"},
    ]
    mark(workspace, store["a"], store["b"])
    note = plan(workspace).notes[0]
    purge_now(workspace)
    left = len(store.path.read_text("utf-8"))
    assert f"frees {used - left} characters, leaving {left} of 3,000" in note


def test_a_restore_that_no_longer_fits_is_refused_and_stays_in_trash(workspace, store):
    mark(workspace, store["b"], store["c"])
    batch = purge_now(workspace).batch
    filler = store.add("x" * (2190 - len(store.path.read_text("utf-8"))))
    assert "no longer fits" in reasons(restore_batch(workspace, batch))[store["b"]]
    assert trash.count(workspace) == 1
    store.delete(filler)
    store.delete(store["a"])
    restore_batch(workspace, batch)
    assert store.whole == [CHAIN[name] for name in "bcx"]


def test_a_purge_waits_for_hermes_own_lock_and_leaves_its_file(workspace, store):
    fcntl = pytest.importorskip("fcntl")
    mark(workspace, store["a"], store["b"])
    purging = threading.Thread(target=purge_now, args=[workspace])
    lock_path = store.path.with_name("MEMORY.md.lock")
    with lock_path.open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        entries = store.whole
        purging.start()
        purging.join(1)
        assert store.whole == entries
        store.save([*entries, "Added under the lock."])
    purging.join()
    assert store.whole == [*entries[1:], "Added under the lock."]
    assert lock_path.exists()


def test_a_file_in_a_legacy_encoding_is_reported_with_what_to_do(gc, store):
    store.path.write_bytes("Café\n§\nThé".encode("cp1252"))
    assert "not UTF-8" in gc("stores", status=1)["stores"][0]["error"]


def test_a_damaged_config_is_named_and_the_default_limit_holds(gc, store):
    (store.folder / "config.yaml").write_text("memory:\n\tmemory_char_limit: 3000\n")
    assert gc("stores", status=1)["stores"][0]["capacity"]["limit"] == 2200
    assert "config.yaml cannot be read" in gc("list", status=1)["errors"][0]


def test_a_mark_does_not_revive_when_its_text_is_written_again(workspace, store):
    mark(workspace, store["a"], store["b"])
    store.delete(store["a"])
    run_inspection(workspace, detector="basic")
    store.add(CHAIN["a"])
    assert (store_state(workspace).marks, purge_now(workspace).done) == ({}, [])


def test_a_mark_holds_when_the_entries_change_places(workspace, store):
    mark(workspace, store["a"], store["b"])
    store.save(store.whole[::-1])
    assert purge_now(workspace).done == [store["a"]]


def test_a_mark_holds_when_the_file_was_empty_for_a_while(workspace, store):
    mark(workspace, store["a"], store["b"])
    entries = store.whole
    store.save([])
    assert store_state(workspace).marks == {}
    store.save(entries)
    assert list(store_state(workspace).marks) == [store["a"]]


def test_a_purge_from_a_file_that_is_over_its_limit_can_be_undone(workspace, store):
    store.add("x" * 3000)
    before = store.whole
    mark(workspace, store["a"], store["b"])
    restore_batch(workspace, purge_now(workspace).batch)
    assert store.whole == before


@pytest.mark.parametrize("name", ["", "MEMORY.md"])
@pytest.mark.parametrize(
    ("files", "is_hermes"),
    [
        ({"memories/MEMORY.md": "One\r\n§\r\nTwo"}, True),
        ({"memories/MEMORY.md": "One", "memories/MEMORY.md.lock": ""}, True),
        ({"memories/MEMORY.md": "One", "config.yaml": ""}, True),
        ({"memories/MEMORY.md": "- Another agent's note, on § 5.", "config.toml": ""}, False),
    ],
)
def test_its_files_are_never_added_as_markdown(workspace, tmp_path, name, files, is_hermes):
    home = write(tmp_path / "elsewhere", files)
    outcome = add_stores.add(workspace, [home / "memories" / name])
    assert [f"set HERMES_HOME to {home}." in each.reason for each in outcome.refused] == [True] * is_hermes
    assert len(outcome.done) == (not is_hermes)
