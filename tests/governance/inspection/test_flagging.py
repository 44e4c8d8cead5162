"""Flags from an inspection to the person's decision."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.actions import correct, mark, protect_ids, restore_batch, run_inspection, store_state
from tests.support.kinds import ContextDecay, Hermes
from tests.support.stores import START, contents
from webapp.governance.actions.keep import keep_flags
from webapp.governance.actions.retire import retire_flagged
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import flagged, reports, review, search
from webapp.mcp import tools

NOTES = {
    "todo": "TODO: add a retry to the tide import.",
    "part": "TODO: renew the certificate. The NAS is in the attic.",
    "key": "TODO: move the router. Its password is zq7Tulip42.",
    "thanks": "Thanks, that works!",
    "fact": "Invoices are numbered by year.",
}


@pytest.fixture
def notes(db, workspace):
    workspace.settings_file.save({"detector": "basic"})
    for memory_id, text in NOTES.items():
        db.add(memory_id, text)
    return db


def flags(workspace):
    return {(flag.memory.id, flag.kind) for flag in store_state(workspace).flags}


def test_flags_are_reported_and_masked_and_change_nothing(gc, workspace, notes, data_dir):
    before = contents(data_dir)
    document = gc("inspect", "--exit-status")
    (store,) = document["stores"]
    assert store["flag_counts"] == {"secret": 1, "status": 3, "junk": 1}
    assert store["flags"][0]["text"] == "TODO: move the router. Its password is ••••••••."
    assert (store["tiers"]["watch"], store["marked"], contents(data_dir)) == (5, 0, before)
    (reply,) = tools.call(workspace, "mnemon_gc_inspect", {})["stores"]
    assert [(f["id"], f["kind"]) for f in reply["flags"]] == [(f["id"], f["kind"]) for f in store["flags"]]
    assert "zq7" not in f"{document}{reply}"
    assert review.suggested(read_stores(workspace)) == []
    assert [each.memory.id for each in search.search(read_stores(workspace), only="junk")[:]] == ["thanks"]


def test_keep_is_remembered_for_one_kind_until_the_text_changes(workspace, notes):
    run_inspection(workspace)
    keep_flags(workspace, flagged.on_memory(read_stores(workspace), "key", "status"))
    run_inspection(workspace)
    assert {kind for memory_id, kind in flags(workspace) if memory_id == "key"} == {"secret"}
    assert [each.flag.kind for each in flagged.kept(read_stores(workspace))] == ["status"]
    notes.edit("key", "TODO: move the router to the hall.")
    run_inspection(workspace)
    assert ("key", "status") in flags(workspace)


def test_a_memory_that_was_cleared_is_looked_at_again_once_it_changes(workspace, notes):
    run_inspection(workspace)
    before = flags(workspace)
    notes.edit("fact", "The router's password is zq7Daisy17.")
    run_inspection(workspace)
    assert flags(workspace) == before | {("fact", "secret")}


def test_selecting_all_retires_only_what_is_stale_as_a_whole(workspace, notes):
    notes.add("boxes", "- [ ] Paint the shed\n- [ ] Sweep the yard")
    notes.add("focus", "Current focus:\n- The new importer\n- Principle: correctness before speed")
    run_inspection(workspace)
    every = flagged.waiting(read_stores(workspace))
    outcome = retire_flagged(workspace, every, ticked_singly=False)
    assert (set(outcome.done), {r.id for r in outcome.refused}) == (
        {"todo", "thanks", "boxes"},
        {"part", "key", "focus"},
    )
    retire_flagged(workspace, flagged.waiting(read_stores(workspace)), ticked_singly=True)
    assert flags(workspace) == set()


def test_correcting_one_flag_hides_no_other_and_a_new_status_is_not_old(workspace, notes):
    run_inspection(workspace)
    batch = correct(workspace, "key", "TODO: move the router. Its password is [removed].").batch
    correct(workspace, "todo", "TODO: write the release notes.")
    assert {each for each in flags(workspace) if each[0] in ("key", "todo")} == {("key", "status")}
    run_inspection(workspace)
    restore_batch(workspace, batch)
    assert {kind for memory_id, kind in flags(workspace) if memory_id == "key"} == {"status", "secret"}


def test_an_agents_mark_does_not_hide_a_secret(workspace, notes):
    run_inspection(workspace)
    notes.supersede("key", "fact")
    mark(workspace, "todo", "fact")
    assert {each for each in flags(workspace) if each[0] in ("key", "todo")} == {("key", "secret")}


def test_a_copied_report_misses_neither_a_flag_coming_due_nor_a_file_going(workspace, db, tmp_path):
    workspace.settings_file.save({"detector": "basic"})
    db.add("todo", NOTES["todo"]), db.add("path", "The seed script is ~/seed.sh.")
    (script := tmp_path / "seed.sh").touch()
    os.utime(db.path, (time.time() - 5.5,) * 2)

    def inspect(days):
        steps, workspace.now = [], lambda: START + timedelta(days=days)
        counts = run_inspection(workspace, on_progress=steps.append).stores[0].flag_counts
        return set(counts), any(step.label.endswith("reading") for step in steps)

    assert [inspect(days) for days in (2, 29, 31)] == [(set(), True), (set(), False), ({"status"}, True)]
    script.unlink()
    assert inspect(32) == ({"status", "dead-path"}, True)


def test_a_store_near_its_cap_says_what_would_free_the_most(workspace, tmp_path):
    store = Hermes(tmp_path).fill({"long": "Many words. " * 150 + "End.", "thanks": NOTES["thanks"]})
    report = run_inspection(workspace, detector="basic")
    (remark,) = reports.report_text.remarks(report)
    assert "near its cap, with 1,826 of 2,200 characters" in remark.text
    assert ("would free 22 characters" in remark.text, remark.ids) == (True, [store["thanks"]])
    store.add("More words. " * 50 + "End.")
    (remark,) = reports.report_text.remarks(run_inspection(workspace, detector="basic"))
    assert "over its cap" in remark.text
    assert {kind for _, kind in flags(workspace)} == {"junk"}, "Hermes loads a file that is over its limit."


def test_a_file_that_hermes_has_switched_off_is_unloaded(workspace, tmp_path):
    store = Hermes(tmp_path).fill({"fact": NOTES["fact"]})
    (store.folder / "config.yaml").write_text("memory:\n  memory_enabled: false\n")
    assert flags(workspace) == {(store["fact"], "unloaded")}


def test_a_protected_memory_that_has_faded_out_of_recall_is_unloaded(workspace, tmp_path):
    store = ContextDecay(tmp_path).fill({"kept": NOTES["fact"], "other": "I like tea."})
    protect_ids(workspace, store["kept"])
    for days, expected in ((19, set()), (20, {(store["kept"], "unloaded")})):
        workspace.now = lambda days=days: datetime.now(UTC) + timedelta(days=days)
        assert flags(workspace) == expected
