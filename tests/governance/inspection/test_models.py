"""Fetching, falling back and caching."""

import pytest

from tests.support.actions import run_inspection, store_state
from tests.support.stores import Db
from webapp.models.catalog import ENGLISH
from webapp.models.folder import ModelFolder
from webapp.models.network import Network


@pytest.fixture
def with_models(workspace, real_models):
    workspace.settings_file.save({"modelDir": str(real_models.root)})


@pytest.fixture
def english_only(workspace, real_models, tmp_path):
    model_folder = ModelFolder(tmp_path / "models")
    for model in ENGLISH.models:
        for file in model.files:
            model_folder.path(model, file).parent.mkdir(parents=True, exist_ok=True)
            model_folder.path(model, file).symlink_to(real_models.path(model, file))
    workspace.settings_file.save({"modelDir": str(model_folder.root)})
    return model_folder


@pytest.fixture
def model_inputs(monkeypatch):
    seen, outputs = [], Network.outputs
    monkeypatch.setattr(Network, "outputs", lambda *given: seen.extend(given[-1]) or outputs(*given))
    return seen


def test_with_no_models_auto_falls_back_and_says_so_and_model_fails(gc, chain):
    report = gc("inspect")
    assert (report["detector"], len(report["stores"][0]["findings"])) == ("basic", 2)
    assert "not downloaded" in report["note"]
    assert "could not be fetched" in gc("inspect", "--detector", "model", status=1)["errors"][0]


def test_an_english_store_fetches_only_the_english_models_and_only_once(gc, chain, hub):
    hub.open.set()
    printed = gc("inspect", "--detector", "model", as_json=False)
    assert "Fetching the English models (469 MB) from huggingface.co" in printed.stderr
    assert [family["present"] for family in gc("models")["models"]] == [True, False]
    hub.asked.clear()
    chain.add("d", "The billing API listens on port 6000.")
    assert gc("inspect")["detector"] == "model"
    assert hub.asked == []


def test_a_damaged_model_is_named_and_the_basic_detector_runs(workspace, chain, english_only):
    damaged = english_only.path(ENGLISH.judge, ENGLISH.judge.weights)
    damaged.unlink()
    damaged.write_bytes(b"half a download")
    report = run_inspection(workspace)
    assert (report.detector, report.open) == ("basic", 2)
    assert f"{damaged} is damaged" in report.note
    assert run_inspection(workspace, detector="model").status == "failed"
    assert damaged.read_bytes() == b"half a download"


def test_a_mixed_store_uses_the_models_that_are_there(workspace, chain, english_only):
    chain.add("old", "网关端口是 8080。")
    chain.add("new", "网关端口已改为 9443。")
    report = run_inspection(workspace)
    assert (report.detector, report.missing_models) == ("model", ["multilingual"])
    assert set(store_state(workspace).open_findings) == {"a", "b", "old"}


def test_the_setting_chooses_the_detector(workspace, chain, with_models, model_inputs):
    workspace.settings_file.save({"detector": "Basic"})
    report = run_inspection(workspace)
    assert (report.detector, report.note, model_inputs) == ("basic", "", [])


def test_only_new_memories_cost_anything(workspace, chain, with_models, model_inputs, home):
    def found():
        return {old: (f.new.id, f.score, f.reason) for old, f in store_state(workspace).findings.items()}

    run_inspection(workspace)
    first = found()
    model_inputs.clear()
    chain.sql("UPDATE insights SET access_count = access_count + 1")  # A recall changes the file, not a text.
    run_inspection(workspace)
    assert (model_inputs, found()) == ([], first)

    added = "The billing API listens on port 6000."
    cached = Db(home / "cache.db").sql("SELECT key FROM cache ORDER BY key")
    chain.add("d", added)
    run_inspection(workspace)
    assert model_inputs
    assert all(added in given for given in model_inputs)
    chain.forget("d")
    run_inspection(workspace)
    assert Db(home / "cache.db").sql("SELECT key FROM cache ORDER BY key") == cached


def test_an_interrupted_inspection_keeps_what_the_models_worked_out(
    workspace, chain, with_models, model_inputs
):
    def interrupt(_progress):
        if model_inputs:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_inspection(workspace, on_progress=interrupt)
    assert run_inspection(workspace).open == 2
    assert len(model_inputs) == len(set(model_inputs))


def test_a_damaged_cache_is_rebuilt(workspace, chain, with_models, home):
    (home / "cache.db").write_text("garbage " * 50)
    assert run_inspection(workspace).open == 2
