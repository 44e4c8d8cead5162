"""The original's twelve defects, numbered as in docs/experts.md. None of the fixes needs the encoder."""

import pickle
from pathlib import Path

import pytest

from tests.experts.support import contents, found, mark
from webapp.domain import EXPERTS
from webapp.experts.tools import call

ODD_QUERIES = dict(zip(EXPERTS, ["amber quill", "brisk fjord", "cedar glyph", "dusky heron"], strict=True))


def learned(engine, turn):
    return [(stored.expert, stored.text) for stored in engine.learn_from_turn(turn)]


def test_1_a_restart_changes_no_answer(start):
    facts = ["python", "rust", *(f"Shelf {n} holds crate {n * 7}." for n in range(48))]
    first = start()
    for fact in facts:
        first.store("knowledge", fact)
    before, second = [first.search(fact) for fact in facts], start()
    assert [second.search(fact) for fact in facts] == before
    assert [recall.hits[0].text for recall in before] == facts


@pytest.mark.parametrize("expert", EXPERTS)
def test_2_a_query_is_routed_to_the_expert_that_it_was_taught(start, expert):
    start().store(expert, "A fact.", "amber quill")
    probabilities = start().search("amber quill").probabilities
    assert max(probabilities, key=probabilities.get) == expert


def test_3_training_makes_the_router_confident(engine):
    for _ in range(10):
        for expert, query in ODD_QUERIES.items():
            engine.teach(query, expert)
    assert min(engine.search(query).probabilities[expert] for expert, query in ODD_QUERIES.items()) > 0.9


@pytest.mark.parametrize("expert", EXPERTS)
def test_4_an_untrained_router_reaches_every_expert(engine, expert):
    for other in EXPERTS:
        engine.store(other, f"Prefers something else in {other}.")
    engine.store(expert, "Prefers dark mode in every editor.")
    for query in ("Prefers dark mode in every editor.", "dark mode"):
        assert found(engine, query, expert="all")[0] == "Prefers dark mode in every editor."


def test_5_a_damaged_file_is_reported_and_never_overwritten(sample, engine):
    path = sample.file("identity")
    path.write_bytes(cut := path.read_bytes()[:30_000])
    assert (
        "identity.json is damaged" in call(engine, "mome_store", {"expert": "identity", "fact": "x"})["error"]
    )
    assert "identity.json" in call(engine, "mome_search", {"query": "x", "expert": "identity"})["error"]
    status, routed = call(engine, "mome_status", {}), call(engine, "mome_search", {"query": "PostgreSQL"})
    assert (status["expert_counts"]["identity"], status["total"], routed["count"]) == (None, 30, 2)
    assert "identity.json" in status["warnings"][0]
    assert routed["warnings"] == status["warnings"]
    assert path.read_bytes() == cut


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_6_the_pickle_is_never_loaded(sample, start, tmp_path):
    (sample.path / "_router/classifier.pkl").write_bytes(pickle.dumps(Touches(tmp_path / "loaded")))
    (sample.path / "_router/meta.json").write_text("{")
    before = contents(sample.path / "_router")
    assert start().store("projects", "Ships in May.", "when do we ship").trained
    assert not (tmp_path / "loaded").exists()
    assert contents(sample.path / "_router") == before


def test_7_a_router_said_to_be_fitted_needs_no_pickle(sample, engine):
    assert '"fitted": true' in (sample.path / "_router/meta.json").read_text()
    assert found(engine, "when is the deadline")[0] == "The Lanternfish deadline is 30 May."
    assert engine.store("projects", "Ships in May.", "when do we ship").trained


def test_8_english_is_extracted(engine):
    assert learned(engine, "My name is Ada, I live in Leeds and I prefer tea.") == [
        ("identity", "Name is Ada."),
        ("identity", "Lives in Leeds."),
        ("preferences", "Prefers tea."),
    ]


def test_9_a_denial_stays_a_denial(engine):
    assert learned(engine, "Я не люблю кофе.") == [("preferences", "Не любит кофе.")]
    assert learned(engine, "Я не знаю Rust.") == [("knowledge", "Не знает Rust.")]


def test_10_words_and_versions_stay_whole(engine):
    assert learned(engine, "Открой стекло в машине. Моя семья из Твери.") == []
    assert learned(engine, "Я пишу на Python 3.12.") == [("knowledge", "Знает/использует: Python 3.12.")]


def test_11_a_repeat_is_kept_once_and_the_stale_fact_comes_last_until_marked(engine, folder):
    for turn in ("Я живу в Твери.", "Я живу в Твери.", "Я живу в Омске."):
        engine.learn_from_turn(turn)
    assert len(folder.read("identity")) == 2
    assert found(engine, "Где я живу?") == ["Я живу в Омске.", "Я живу в Твери."]
    mark(folder, "Я живу в Твери.", "Я живу в Омске.")
    assert "Твери" not in engine.search("Где я живу?").context


def test_12_nonsense_finds_nothing_and_a_space_is_no_fact(sample, engine):
    before = contents(sample.path)
    assert found(engine, "Ansible") == ["Знает/использует: Docker и Ansible."]
    assert found(engine, "zzz") == found(engine, "zzz", expert="knowledge") == []
    for blank in (" ", "\u200b\n"):
        assert "empty" in call(engine, "mome_store", {"expert": "identity", "fact": blank})["error"]
    assert contents(sample.path) == before
