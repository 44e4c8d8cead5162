"""Erasing, checked against the bytes of every file of ours."""

import pytest

from tests.support.actions import erase_batch, mark, purge_now, restore_batch, run_inspection, store_state
from tests.support.kinds import KINDS
from tests.support.stores import files_holding
from webapp.governance.inspection import run, schedule
from webapp.governance.queries import reports
from webapp.state.cache import Section, StoreCache

TEXTS = {
    "old": "The vault listens on port 424242.",
    "new": "The vault listens on port 987654.",
    "x": "Tea is at four.",
}


@pytest.fixture(params=KINDS)
def store(request, tmp_path, workspace, home):
    outside = KINDS[request.param](tmp_path).fill(TEXTS)
    run_inspection(workspace)
    assert files_holding(home, "port 424242")
    return outside


def test_erasing_empties_the_cache_of_quotes_and_keeps_what_is_slow_to_make(workspace, chain, home):
    run_inspection(workspace, detector="basic")
    uid, cache = store_state(workspace).store.uid, workspace.cache_file
    StoreCache(cache, uid, Section.NUMBERS).put({"vector": b'": ["'})
    with cache.writing() as db:
        db.execute("INSERT INTO cache VALUES ('any', 'of unknown kind', CAST('on port 8080' AS BLOB))")
    mark(workspace, "a", "b")
    erase_batch(workspace, purge_now(workspace).batch)
    assert files_holding(home, "port 8080") == []
    assert StoreCache(cache, uid, Section.NUMBERS).get("vector") == b'": ["'


def test_a_restored_batch_can_be_erased(command, workspace, store, home):
    mark(workspace, store["old"], store["new"])
    batch = purge_now(workspace).batch
    restore_batch(workspace, batch, keep_marks=True)
    assert (
        f"A live memory in “{workspace.discover().stores[0].label}”"
        in command("erase", batch, "--yes")["notes"][0]
    )
    assert (files_holding(home, "port 424242"), "old" in store.live) == ([], True)
    assert list(store_state(workspace).marks) == [store["old"]]
    assert "already been erased" in command("erase", batch, "--yes", status=1)["error"]


@pytest.mark.parametrize("inspected_since", [False, True])
@pytest.mark.parametrize("gone", ["old", "new"])
def test_what_was_deleted_in_its_own_store_is_erased_by_its_words(
    command, workspace, store, home, gone, inspected_since
):
    mark(workspace, store["old"], store["new"])
    store.delete(store[gone])
    if inspected_since:
        run_inspection(workspace)
    words = TEXTS[gone][-12:-1]
    assert "Not confirmed" in command("erase", "--text", words, status=1)["error"]
    assert command("erase", "--text", words.upper(), "--yes")["erased"] == 1
    assert files_holding(home, words) == []
    assert not store.key.startswith(("mome", "context")) or files_holding(store.folder, words) == []
    assert "No text" in command("erase", "--text", words, "--yes", status=1)["error"]


@pytest.mark.parametrize("change", ["delete", "edit"])
def test_a_new_report_does_not_quote_what_other_hands_removed(workspace, store, change):
    store.delete(store["old"]) if change == "delete" else store.edit(store["old"], "Lunch is free.")
    report = run_inspection(workspace)
    assert [finding.new_text for _, finding in reports.listed(workspace, report)] == [TEXTS["new"]]
    assert all(b"424242" not in reports.export(workspace, report, name) for name in reports.FORMATS)


def test_erasing_takes_the_same_text_out_of_another_batch(workspace, db, home):
    for memory_id, name in (("one", "old"), ("two", "old"), ("new", "new")):
        db.add(memory_id, TEXTS[name])
    for memory_id in ("one", "two"):
        mark(workspace, memory_id, "new")
        batch = purge_now(workspace).batch
    erase_batch(workspace, batch)
    assert files_holding(home, "port 424242") == []


def test_erasing_renews_the_report_folder(workspace, chain, tmp_path):
    (folder := tmp_path / "out").mkdir()
    workspace.settings_file.save({"reportDir": str(folder)})
    schedule.run_if_due(workspace, run.Options(detector="basic"))
    mark(workspace, "a", "b")
    assert len(files_holding(folder, "port 8080")) == 2
    erase_batch(workspace, purge_now(workspace).batch)
    assert (files_holding(folder, "port 8080"), len(files_holding(folder, "port 7000"))) == ([], 2)


def test_what_still_holds_the_text_is_named(command, workspace, db, home):
    for memory_id, text in (
        ("old", TEXTS["old"]),
        ("long", f"{TEXTS['old']} Olga has it."),
        ("new", TEXTS["new"]),
    ):
        db.add(memory_id, text)
    db.supersede("long", "new")
    db.supersede("old", "new")
    longer, batch = purge_now(workspace, "long").batch, purge_now(workspace).batch
    aside = home / "journal.damaged-1.db"
    aside.write_text(TEXTS["old"])
    notes = " ".join(command("erase", batch, "--yes")["notes"])
    assert (longer in notes, str(aside) in notes) == (True, True)
