import numpy as np
import pytest

from tests.experts.support import contents, found
from webapp.errors import StateError
from webapp.experts.router import Example, Router
from webapp.experts.tools import call

PLAIN = {
    "where do I live these days": "identity",
    "какая версия у сервера": "knowledge",
    "项目的截止日期": "projects",
    "what music do I like": "preferences",
}


def first(engine, query):
    probabilities = engine.search(query).probabilities
    return max(probabilities, key=probabilities.get)


@pytest.fixture
def saved(engine, home):
    engine.teach("amber quill", "projects")
    (path,) = home.glob("routers/*.npz")
    return path


def test_it_routes_before_any_training_and_after_one_bad_example(engine):
    assert {query: first(engine, query) for query in PLAIN} == PLAIN
    engine.teach("what is my name " * 5000, "projects")
    assert {query: first(engine, query) for query in PLAIN} == PLAIN


@pytest.mark.parametrize(
    "teach",
    [
        lambda engine, text: engine.store("projects", f"An answer to {text}.", text),
        lambda engine, text: engine.search(text, "projects"),
        lambda engine, text: engine.teach(text, "projects"),
    ],
    ids=["store", "search", "move"],
)
def test_a_habit_is_learned_from_each_kind_of_example(start, teach):
    assert first(start(), "which coffee beans") != "projects"
    for text in ("coffee roast", "price of coffee", "coffee grinder", "beans supplier", "best coffee"):
        teach(start(), text)
    assert first(start(), "which coffee beans") == "projects"
    assert start().router_state().examples == 5
    assert {query: first(start(), query) for query in PLAIN} == PLAIN


def test_a_thousand_examples_for_one_expert_leave_the_others_reachable():
    router = Router()
    for n in range(1000):
        router = router.trained_on(Example(f"what is my code for locker {n}"), "knowledge")
    assert router.probabilities(Example("locker code"))["knowledge"] > 0.9
    for query, expert in PLAIN.items():
        assert router.probabilities(Example(query))[expert] > 0.5


@pytest.mark.parametrize("encoder", ["keywords", "encoder-english"])
def test_a_lesson_is_taken_back_once_and_later_ones_stay(encoder):
    vectors = np.eye(2, 384, dtype=np.float32) if encoder != "keywords" else (None, None)
    moved, later = Example("amber quill", encoder, vectors[0]), Example("heron", encoder, vectors[1])
    router = Router().trained_on(moved, "projects", is_undoable=True)
    undone = router.without(moved, "projects")
    assert undone.probabilities(moved) == pytest.approx(Router().probabilities(moved))
    assert undone.without(moved, "projects") is None
    undone = router.trained_on(later, "identity").without(moved, "projects")
    assert undone.examples == (1, 0, 0, 0)
    assert undone.probabilities(later)["identity"] > Router().probabilities(later)["identity"]


def test_a_file_with_no_record_of_moves_keeps_what_it_learned(engine, saved):
    with np.load(saved) as arrays:
        earlier = {name: array for name, array in arrays.items() if not name.startswith("undo")}
    np.savez(saved, **earlier)
    assert not engine.unteach("amber quill", "projects")
    assert (engine.router_state().examples, engine.router_state().warnings) == (1, ())


def test_the_file_is_private_and_holds_no_words(saved):
    assert saved.stat().st_mode & 0o777 == 0o600
    with np.load(saved) as arrays:
        assert {array.dtype.name for array in arrays.values()} == {"int64", "uint32", "float32"}


def resave(path, **changes):
    with np.load(path) as arrays:
        changed = dict(arrays) | changes
    np.savez(path, **changed)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:300]),
        lambda path: resave(path, rows=np.array([object()])),
        lambda path: resave(path, rows=np.full((2, 4), np.nan)),
        lambda path: resave(path, examples=[1]),
    ],
    ids=["empty", "cut", "pickled", "nan", "shape"],
)
def test_a_damaged_file_is_reported_and_set_aside(engine, saved, damage):
    damage(saved)
    damaged = saved.read_bytes()
    assert first(engine, "what music do I like") == "preferences"
    assert "is damaged" in call(engine, "mome_status", {})["warnings"][0]
    engine.teach("amber quill", "projects")
    assert [path.read_bytes() for path in saved.parent.glob("*.damaged-*")] == [damaged]
    assert (engine.router_state().examples, engine.router_state().warnings) == (1, ())


def test_a_newer_file_is_left_alone_and_the_fact_is_still_stored(engine, saved):
    resave(saved, version=2)
    before = contents(saved.parent)
    reply = call(engine, "mome_store", {"expert": "projects", "fact": "Herons.", "query": "birds"})
    assert (reply["result"], found(engine, "herons")) == ("Stored in [projects]", ["Herons."])
    assert "newer Mnemon GC" in reply["warnings"][0]
    with pytest.raises(StateError, match="newer"):
        engine.teach("birds", "projects")
    assert contents(saved.parent) == before
