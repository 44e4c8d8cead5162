"""What every kind of store must do for a correction and a retirement."""

import pytest

from tests.support.actions import (
    correct,
    correction,
    erase_batch,
    mark,
    marks,
    plan,
    protect_ids,
    purge_now,
    reasons,
    restore_batch,
    retire,
    run_inspection,
    store_state,
    targets,
)
from tests.support.kinds import CHAIN
from tests.support.stores import files_holding
from webapp.errors import Refused
from webapp.governance.actions import decide, edit
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import edit_plan, review, trash
from webapp.mcp import tools
from webapp.state.journal import Journal

FIXED = "Invoices are numbered by quarter.\n发票按季度编号。"


def id_of(store, text):
    (memory_id,) = (memory_id for memory_id, held in store.texts.items() if held == store.as_stored(text))
    return memory_id


def test_a_correction_is_in_place_and_is_undone_exactly(workspace, store):
    before, order, was = store.whole, list(store.texts.values()), store_state(workspace).snapshot
    run_inspection(workspace, detector="basic")
    batch = correct(workspace, store["x"], FIXED).batch
    fixed = store.as_stored(FIXED)
    assert list(store.texts.values()) == [fixed if text == CHAIN["x"] else text for text in order]
    old, new = was.memory(store["x"]), store_state(workspace).snapshot.memory(id_of(store, FIXED))
    assert (new.age, new.last_used_at, new.details) == (old.age, old.last_used_at, old.details)
    assert (new.id != old.id) == store.ids_come_from_text
    (entry,) = trash.restorable(workspace)
    assert (entry.text, entry.new_text) == (store.with_heading(CHAIN["x"]), store.with_heading(fixed))
    assert run_inspection(workspace, detector="basic").stores[0].vanished == 0

    assert restore_batch(workspace, batch).done == [store["x"]]
    assert (store.whole, store_state(workspace).snapshot.memory(store["x"])) == (before, old)
    assert run_inspection(workspace, detector="basic").stores[0].vanished == 0
    assert "already undone" in reasons(restore_batch(workspace, batch))[store["x"]]


def test_the_marks_that_lapse_are_named_and_come_back_with_the_undo(workspace, marked):
    before, planned = marked.whole, correction(workspace, marked["b"], FIXED)
    assert [marked[name][:8] in " ".join(planned.lapses) for name in "acx"] == [True, True, False]
    batch = edit.correct(workspace, planned).batch
    assert not any(store_state(workspace).snapshot.marks.values())
    restore_batch(workspace, batch)
    assert (marks(workspace, marked), marked.whole) == ({"ab", "bc"}, before)


def test_protection_follows_a_correction_and_its_undo(workspace, store):
    protect_ids(workspace, store["x"])
    batch = correct(workspace, store["x"], FIXED).batch
    state = store_state(workspace)
    assert (state.protected, state.lapsed_protections) == ({id_of(store, FIXED)}, [])
    restore_batch(workspace, batch)
    state = store_state(workspace)
    assert (state.protected, state.lapsed_protections) == ({store["x"]}, [])


def test_a_text_that_changes_just_before_the_write_is_not_overwritten(workspace, store, monkeypatch):
    begin = Journal.begin

    def begin_then_edit(*arguments):
        entries = begin(*arguments)
        store.edit(store["x"], "The agent's own edit.")
        return entries

    monkeypatch.setattr(Journal, "begin", begin_then_edit)
    outcome = correct(workspace, store["x"], FIXED)
    assert (list(reasons(outcome)), outcome.batch, trash.count(workspace)) == ([store["x"]], None, 0)
    assert set(store.texts.values()) - set(CHAIN.values()) == {"The agent's own edit."}


def test_a_mark_made_since_the_confirmation_is_not_removed_unseen(workspace, store):
    shown = correction(workspace, store["b"], FIXED)
    mark(workspace, store["a"], store["b"])
    assert "marked meanwhile" in reasons(edit.correct(workspace, shown))[store["b"]]


def test_corrections_are_undone_last_first(workspace, store):
    before, first = store.whole, correct(workspace, store["x"], FIXED).batch
    second = correct(workspace, id_of(store, FIXED), "Invoices are numbered by month.").batch
    assert "Undo any later change first" in reasons(restore_batch(workspace, first))[store["x"]]
    for batch in (second, first):
        assert restore_batch(workspace, batch).done
    assert store.whole == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "retire it"), ("a\0b", "NUL"), (CHAIN["x"] + "\r\n", "same"), ("长" * 11_000, "have")],
)
def test_a_text_that_the_store_cannot_take_is_refused(workspace, store, text, cause):
    with pytest.raises(Refused, match=cause):
        correction(workspace, store["x"], text)


def test_no_older_memory_outdates_a_correction(workspace, store):
    correct(workspace, store["a"], text := "The billing API listens on port 5000.")
    run_inspection(workspace, detector="basic")
    found = {(pair.old.body, pair.new.body) for pair in review.suggested(read_stores(workspace))}
    assert found == {(CHAIN["b"], CHAIN["c"]), (CHAIN["c"], text)}


def test_correcting_a_successor_leaves_no_orphan(workspace, marked):
    purge_now(workspace)
    correct(workspace, marked["c"], "The billing API listens on port 7001.")
    assert trash.orphans(workspace, store_state(workspace)) == []


def test_a_merge_corrects_one_and_marks_the_other(workspace, store):
    before, (kept, other) = store.whole, targets(workspace, store["c"], store["x"])
    draft = edit_plan.proposed(kept, other.memory)
    assert draft.body == f"{CHAIN['c']} {CHAIN['x']}"
    batch = edit.correct(workspace, draft.edited(draft.text)).batch
    assert [item.texts for _, item in plan(workspace).items] == [(store.with_heading(CHAIN["x"]), draft.text)]
    restore_batch(workspace, batch)
    assert (store.whole, any(store_state(workspace).snapshot.marks.values())) == (before, False)


def test_a_secret_is_cut_out_and_then_erased_from_all_our_files(workspace, store, home):
    memory_id = store.add("The NAS is in the attic. Its password is zq7Tulip42.")
    run_inspection(workspace, detector="basic")
    correct(workspace, memory_id, "The NAS is in the cellar. Its password is ••••••••.")
    (stored,) = targets(workspace, id_of(store, "The NAS is in the cellar. Its password is zq7Tulip42."))
    draft = edit_plan.proposed(stored)
    assert (draft.body, draft.cuts_a_secret) == ("The NAS is in the cellar. Its password is [removed].", True)
    erase_batch(workspace, edit.correct(workspace, draft.edited(draft.text)).batch)
    assert files_holding(home, "zq7Tulip42") == []
    assert "zq7" not in str(store.whole).lower()
    assert store_state(workspace).flags == []


def test_a_retired_memory_is_purged_and_restored_like_any_other(workspace, store):
    store.fill({"y": "Olga is on leave. Ask Ben instead."})
    before = store.whole
    assert retire(workspace, store["y"]).done == [store["y"]]
    batch = purge_now(workspace).batch
    assert (store.live, trash.orphans(workspace, store_state(workspace))) == (set(CHAIN), [])
    restore_batch(workspace, batch, keep_marks=True)
    assert marks(workspace, store) == {"yy"}
    restore_batch(workspace, purge_now(workspace).batch)
    assert (store.whole, marks(workspace, store)) == (before, set())


def test_a_retirement_ends_with_an_unmark_a_mark_or_a_change_of_text(workspace, store):
    retire(workspace, store["a"], store["b"], store["x"])
    shown = plan(workspace).confirmed
    decide.unmark(workspace, targets(workspace, store["a"]))
    mark(workspace, store["b"], store["c"])
    store.edit(store["x"], FIXED)
    assert (len(shown), marks(workspace, store)) == (3, {"bc"})
    assert decide.mark(workspace, [review.find_pair(read_stores(workspace), store["c"], store["c"])]).refused


def test_a_retired_successor_replaces_nothing(workspace, store):
    mark(workspace, store["a"], store["b"])
    assert store["a"][:8] in retire(workspace, store["b"]).notes[0]
    assert "retired" in reasons(mark(workspace, store["x"], store["b"]))[store["x"]]
    assert f"The mark on {store['a'][:8]} lapses" in " ".join(plan(workspace).notes)
    assert "Retire it too" in reasons(purge_now(workspace))[store["a"]]
    assert store.live == {"a", "c", "x"}


def test_an_agent_neither_retires_nor_overrules_a_retirement(workspace, store):
    retire(workspace, store["a"])
    for old, new in ("ab", "aa", "xx"):
        arguments = {"oldId": store[old], "newId": store[new]}
        assert "error" in tools.call(workspace, "mnemon_gc_mark_superseded", arguments)
    assert marks(workspace, store) == {"aa"}
    (planned,) = tools.call(workspace, tools.PURGE, {})["planned"]
    assert (planned["successor"], store.live) == (None, set(CHAIN))


def test_correcting_a_retired_memory_ends_its_retirement_until_the_undo(workspace, store):
    retire(workspace, store["x"])
    batch = correct(workspace, store["x"], FIXED).batch
    assert store_state(workspace).marks == {}
    restore_batch(workspace, batch)
    assert marks(workspace, store) == {"xx"}


def test_a_merge_is_not_undone_while_the_other_memory_is_purged(workspace, store):
    before = store.whole
    merged = correct(workspace, store["c"], f"{CHAIN['c']} {CHAIN['x']}", merged=store["x"]).batch
    purged = purge_now(workspace).batch
    assert "Restore that first" in reasons(restore_batch(workspace, merged))[store["c"]]
    for batch in (purged, merged):
        restore_batch(workspace, batch, keep_marks=True)
    assert store.whole == before
