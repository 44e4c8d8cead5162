"""Memories with no dates, whose order in a file is not their age."""

import shutil

import pytest

from tests.support.actions import mark, purge_now, restore_ids, run_inspection, store_state
from tests.support.kinds import ContextDecay, Hermes, Mome
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review

YORK, LEEDS, PORTO = (f"The user lives in {town}." for town in ("York", "Leeds", "Porto"))
OLD, NEW = "The API listens on port 8080.", "The API listens on port 9090."


class UndatedMome(Mome):
    def add(self, text):
        memory_id = super().add(text)
        self.change(memory_id, lambda record: record | {"timestamp": None})
        return memory_id


@pytest.fixture(params=[Hermes, UndatedMome])
def store(request, tmp_path):
    return request.param(tmp_path)


def found(workspace):
    run_inspection(workspace, detector="basic")
    return {(f.old.text, f.new.text, f.verdict) for f in store_state(workspace).open_findings.values()}


def bulk_workflow(workspace):
    found(workspace)
    decide.mark(workspace, review.suggested(read_stores(workspace)))
    purge_now(workspace)


@pytest.mark.parametrize("seen_before", [False, True])
def test_an_entry_replaced_in_place_is_never_the_one_purged(workspace, store, seen_before):
    store.fill({"york": YORK, "leeds": LEEDS})
    if seen_before:
        bulk_workflow(workspace)
    store.edit(store["york"], PORTO)
    bulk_workflow(workspace)
    assert set(store.texts.values()) == ({PORTO} if seen_before else {PORTO, LEEDS})


def test_with_only_their_order_a_pair_is_a_conflict(workspace, store):
    store.fill({"old": OLD, "new": NEW})
    assert [verdict for *_, verdict in found(workspace)] == ["conflict"]


def test_words_give_the_direction_against_the_order(workspace, store):
    store.fill({"new": (moved := "The user moved from York to Leeds."), "old": YORK})
    assert found(workspace) == {(YORK, moved, "superseded")}


def test_a_move_from_elsewhere_gives_no_direction(workspace, store):
    store.fill({"porto": PORTO, "moved": "The user moved from York to Leeds."})
    assert {verdict for *_, verdict in found(workspace)} <= {"conflict"}


def test_a_copy_needs_no_direction(workspace, store):
    store.fill({"long": (longer := f"{OLD} Olga runs it."), "old": OLD})
    assert found(workspace) == {(OLD, longer, "duplicate")}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{OLD} Olga likes tea.", f"{OLD} Olga likes coffee."),
        (OLD.rstrip("."), OLD),
        (OLD.replace("listens", "lisens"), OLD),
        (OLD, OLD.replace("API", "API now")),
    ],
)
def test_an_edit_elsewhere_in_an_entry_does_not_make_its_old_words_news(workspace, store, before, after):
    store.fill({"old": before})
    found(workspace)
    store.fill({"new": NEW})
    found(workspace)
    store.edit(store["old"], after)
    assert [verdict for *_, verdict in found(workspace)] == ["conflict"]


def test_a_restored_entry_keeps_its_age_and_one_that_is_said_again_is_new(workspace, tmp_path):
    store = Hermes(tmp_path).fill({"old": OLD})
    first_seen = store_state(workspace).snapshot.memory(store["old"]).first_seen
    store.fill({"new": NEW})
    bulk_workflow(workspace)
    assert found(workspace) == set()
    restore_ids(workspace, store["old"])
    assert store_state(workspace).snapshot.memory(store["old"]).first_seen == first_seen
    mark(workspace, store["old"], store["new"])
    purge_now(workspace)
    store.add(OLD)
    memories = store_state(workspace).snapshot.memories
    assert memories[store["new"]].is_older_than(memories[store["old"]])


def test_a_text_that_context_decay_overwrote_does_not_keep_the_old_date(workspace, tmp_path):
    store = ContextDecay(tmp_path).fill({"york": YORK, "leeds": LEEDS})
    assert found(workspace) == {(YORK, LEEDS, "superseded")}
    store.edit(store["york"], PORTO)
    bulk_workflow(workspace)
    assert set(store.texts.values()) == {PORTO, LEEDS}
    assert [verdict for *_, verdict in found(workspace)] == ["conflict"]


def test_a_copy_does_not_forget_which_text_was_overwritten(workspace, tmp_path, monkeypatch):
    store = ContextDecay(tmp_path).fill({"york": YORK, "leeds": LEEDS, "tea": "Tea is at four."})
    found(workspace)
    store.edit(store["york"], PORTO)
    found(workspace)
    store.move(tmp_path / "copy", monkeypatch, shutil.copytree)
    decide.answer_moves(workspace, read_stores(workspace).moves, has_moved=True)
    bulk_workflow(workspace)
    assert PORTO in store.texts.values()
