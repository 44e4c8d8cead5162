"""The engine with the real encoders."""

import sqlite3
from contextlib import closing

import pytest

from bench import search
from tests.experts.support import found, remove
from webapp.models.catalog import ENGLISH, MULTILINGUAL
from webapp.models.folder import ModelFolder


def link_model(real_models, model_folder, model):
    for file in model.files:
        model_folder.path(model, file).parent.mkdir(parents=True, exist_ok=True)
        model_folder.path(model, file).symlink_to(real_models.path(model, file))


@pytest.fixture
def model_folder(tmp_path):
    return ModelFolder(tmp_path / "models")


def test_the_sample_is_searched_by_meaning_across_languages(sample, start, real_models):
    engine = start(real_models)
    assert found(engine, "Где я живу?")[0] == "Я живу в Нижнеборске."
    assert found(engine, "我叫什么名字")[0] == "Меня зовут Радмила."
    assert "Предпочитает зелёный чай." in found(engine, "what do I like to drink")
    assert "Works as a staff engineer at Brindlewood Systems." in found(engine, "who employs me")
    for nonsense in ("zzz", "zzzz", "ok", "Привет", "\ud800", "how do volcanoes form"):
        assert found(engine, nonsense) == []
    engine.store("identity", "Her younger brother is in the navy.")
    assert found(engine, "Do I have any siblings?")[0] == "Her younger brother is in the navy."
    for turn in ("I live in Leeds.", "I live in York."):
        engine.learn_from_turn(turn)
    homes = found(engine, "where do I live", top_k=10)
    assert homes.index("Lives in York.") < homes.index("Lives in Leeds.")
    engine.teach("which city is my home", "projects")
    assert found(engine, "Lives in York.")[0] == "Lives in York."
    assert engine.search("what is my surname").probabilities["identity"] > 0.5


def test_an_encoder_that_arrives_later_is_used_and_a_restart_changes_nothing(
    sample, start, real_models, model_folder, home
):
    engine = start(model_folder)
    engine.store("identity", "Has a tabby cat.", "amber quill")
    assert (found(engine, "any pets?"), engine.router_state().encoder) == ([], "")
    assert not model_folder.root.exists()
    link_model(real_models, model_folder, ENGLISH.encoder)
    assert found(engine, "any pets?")[0] == "Has a tabby cat."
    assert found(engine, "зелёный чай")[0] == "Предпочитает зелёный чай."
    assert (engine.router_state().encoder, engine.router_state().examples) == ("all-MiniLM-L6-v2", 1)
    engine.store("knowledge", "Invoices are kept in MySQL.", "where are invoices")
    assert engine.search("billing database") == start(model_folder).search("billing database")

    def cached():
        with closing(sqlite3.connect(home / "cache.db")) as db:
            return db.execute("SELECT count(*) FROM cache").fetchone()[0]

    before = cached()
    remove(sample, "identity", "Has a tabby cat.")
    assert "Has a tabby cat." not in found(engine, "any pets?")
    assert cached() == before - 1
    (home / "cache.db").write_text("not a database")
    engine.store("identity", "Has a dog.")
    assert found(engine, "any pets?")[0] == "Has a dog."


def test_a_damaged_encoder_is_reported_and_keywords_answer(sample, start, model_folder):
    for file in MULTILINGUAL.encoder.files:
        (path := model_folder.path(MULTILINGUAL.encoder, file)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("cut short")
    engine = start(model_folder)
    assert found(engine, "Ansible") == ["Знает/использует: Docker и Ansible."]
    assert engine.router_state().encoder == ""
    assert "is damaged" in engine.status().warnings[0]


@pytest.mark.parametrize("language", search.LANGUAGES)
def test_a_question_that_shares_no_word_finds_its_answer_and_nonsense_finds_nothing(
    real_models, tmp_path, language
):
    people = search.people(language, tuning=True)
    counts = search.measure(search.store_of(tmp_path, people, real_models), people)
    assert counts["returned"] >= 0.85 * counts["asked"] > 0
    assert counts["nonsense"] == counts["all nonsense"] > 0


def test_nonsense_finds_no_note_of_hashes_or_links_and_a_hash_finds_its_note(start, real_models):
    engine, commit = start(real_models), "Commit hash: 7c1e90ab44f2d6e8b03a"
    for note in (commit, "[docs/x-ref.md](../docs/x-ref.md)", "[ ] Option [X] — [name]", "토큰 절약 안 씀"):
        engine.store("knowledge", note)
    for nonsense in ("asdkjh qwe", "9999999999", "...,,,...", "ёёёёййййцц", "，、；【】"):
        assert found(engine, nonsense) == []
    assert found(engine, "7c1e90ab44f2d6e8b03a") == [commit]
