import pytest

from tests.support.actions import mark, protect_ids, reasons, run_inspection, store_state, targets
from tests.support.stores import empty_store
from webapp.errors import Refused
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review


def dismiss(workspace, old, new, undo=False):
    return decide.dismiss(workspace, [review.find_pair(read_stores(workspace), old, new)], undo)


def test_a_mark_closes_the_finding_and_unmark_opens_it_again(workspace, chain):
    run_inspection(workspace)
    mark(workspace, "a", "b")
    assert "port 8080” → “The billing API listens on port 9443" in store_state(workspace).marks["a"].reason
    assert list(store_state(workspace).open_findings) == ["b"]
    decide.unmark(workspace, targets(workspace, "a"))
    assert set(store_state(workspace).open_findings) == {"a", "b"}


@pytest.mark.parametrize(
    "change", [lambda db: db.edit("a", "Other"), lambda db: db.edit("b", "Other"), lambda db: db.forget("b")]
)
def test_a_mark_lapses_with_either_text(workspace, chain, change):
    mark(workspace, "a", "b")
    assert list(store_state(workspace).marks) == ["a"]
    change(chain)
    assert store_state(workspace).marks == {}


def test_a_mark_cannot_close_a_circle(workspace, chain):
    mark(workspace, "a", "b")
    mark(workspace, "b", "c")
    assert "Unmark" in reasons(mark(workspace, "c", "a"))["c"]
    assert "itself" in reasons(mark(workspace, "x", "x"))["x"]
    assert chain.native_marks == {("a", "b"), ("b", "c")}


def test_a_mark_stays_within_one_store(workspace, chain, data_dir):
    empty_store(data_dir, "work").add("w", "Elsewhere")
    with pytest.raises(Refused, match="in mnemon:default"):
        mark(workspace, "a", "w")


def test_a_dismissal_goes_with_the_texts_and_not_the_ids(workspace, chain):
    dismiss(workspace, "a", "b")
    chain.forget("a")
    chain.add("again", "The billing API listens on port 8080.", created_at="2025-01-01T00:00:00Z")
    run_inspection(workspace)
    assert list(store_state(workspace).open_findings) == ["b"]
    dismiss(workspace, "again", "b", undo=True)
    assert run_inspection(workspace).open == 2


def test_keeping_both_takes_back_the_mark(workspace, chain):
    mark(workspace, "a", "b")
    assert chain.native_marks
    dismiss(workspace, "b", "a")
    assert not chain.native_marks


def test_decisions_belong_to_one_data_dir(workspace, chain, tmp_path):
    protect_ids(workspace, "a")
    empty_store(tmp_path / "other").add("a", "Same id, same store name")
    workspace.data_dir = tmp_path / "other"
    assert store_state(workspace).protected == frozenset()


def test_an_id_is_whole_or_a_unique_prefix(workspace, db):
    for memory_id in ("ab", "abc1", "abd2"):
        db.add(memory_id, memory_id)
    assert [target.memory.id for target in targets(workspace, "ab", "ABC")] == ["ab", "abc1"]
    with pytest.raises(Refused, match="fits 3"):
        targets(workspace, "a")
    with pytest.raises(Refused, match="No live memory"):
        targets(workspace, "")


def test_marking_again_corrects_our_mark_and_undo_leaves_the_agents(workspace, chain):
    chain.supersede("a", "x")
    mark(workspace, "a", "b")
    mark(workspace, "a", "c")
    assert chain.native_marks == {("a", "c"), ("a", "x")}
    decide.undo_marks(workspace, [review.find_pair(read_stores(workspace), "a", "c")])
    assert chain.native_marks == {("a", "x")}
