import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.actions import mark, purge_now, reasons, restore_batch, store_state
from tests.support.stores import copy_sample
from webapp.stores.mnemon import cli

RECORDED = Path(__file__).parents[3] / "shared" / "samples" / "mnemon" / "cli"


@pytest.fixture(autouse=True)
def cli_path(workspace, stand_in):
    workspace.settings_file.save({"cliPath": str(stand_in.path)})


def commands(stand_in):
    return [call[4] for call in stand_in.calls()]


@pytest.mark.skipif(not RECORDED.exists(), reason="the recorded transcripts are not beside this checkout")
@pytest.mark.parametrize("release", ["v0.1.14", "v0.2.9-reconstructed"])
def test_the_stand_in_answers_as_mnemon_did(stand_in, tmp_path, monkeypatch, release):
    monkeypatch.setenv("STAND_IN_VERSION", release[1:])
    transcripts = [*(RECORDED / release).glob("*forget*"), *(RECORDED / release).glob("link*")]
    assert len(transcripts) >= 9
    for path in (path for path in transcripts if "readonly" not in path.name):
        recorded = json.loads(path.read_text("utf-8"))
        db = copy_sample(recorded["sample"], tmp_path / path.stem / "sample")["default"]
        with closing(sqlite3.connect(db.path)) as other:
            other.execute("BEGIN IMMEDIATE" if "locked" in path.name else "SELECT 1")
            argv = [stand_in.path, *recorded["argv"][1:]]
            done = subprocess.run(argv, cwd=tmp_path / path.stem, capture_output=True, text=True)
        assert done.returncode == recorded["exit_code"], path.name
        assert done.stderr.splitlines()[-1:] == recorded["stderr"].splitlines()[-1:]
        assert json.loads(done.stdout or "0") == json.loads(recorded["stdout"] or "0")


def test_the_cli_marks_and_purges_and_sql_restores(workspace, chain, stand_in, data_dir):
    chain.link("a", "x")
    before = chain.rows, chain.edges
    mark(workspace, "a", "b", "$(touch pwned); 'quoted'")
    assert store_state(workspace).marks["a"].reason == "$(touch pwned); 'quoted'"
    assert store_state(workspace).marks["a"].by == "you (test)"
    batch = purge_now(workspace).batch
    assert commands(stand_in) == ["link", "forget"]
    assert stand_in.calls()[1] == ["--data-dir", str(data_dir), "--store", "default", "forget", "a"]
    restore_batch(workspace, batch)
    assert (chain.rows, chain.edges) == before


def test_an_old_cli_forgets_but_cannot_make_the_plugins_mark(workspace, data_dir, stand_in, monkeypatch):
    monkeypatch.setenv("STAND_IN_VERSION", "0.1.14")
    db = copy_sample("four-edge-types", data_dir)["default"]
    mark(workspace, db["jest"], db["vitest"])
    assert purge_now(workspace, db["jest"]).done == [db["jest"]]
    assert commands(stand_in) == ["forget"]


@pytest.mark.parametrize(
    ("sample", "old", "new"), [("legacy-flat", "db_old", "db_new"), ("four-edge-types", "jest", "vitest")]
)
def test_a_cli_that_would_move_or_upgrade_the_store_is_not_run(
    workspace, data_dir, stand_in, sample, old, new
):
    db = copy_sample(sample, data_dir)["default"]
    mark(workspace, db[old], db[new])
    assert purge_now(workspace, db[old]).done == [db[old]]
    assert stand_in.calls() == []


@pytest.mark.parametrize(
    ("fault", "said"),
    [("refuse-forget", "forget: disk I/O error"), ("hang", "timed out"), ("pretend", "still live")],
)
def test_a_failure_is_shown_and_leaves_nothing_in_trash(workspace, chain, monkeypatch, fault, said):
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    monkeypatch.setattr(cli, "TIMEOUT_SECONDS", 3)
    chain.supersede("a", "b")
    outcome = purge_now(workspace)
    assert said in reasons(outcome)["a"]
    assert "Usage" not in reasons(outcome)["a"]
    assert "a" in chain.live
    assert outcome.batch is None


def test_a_forget_that_stops_halfway_can_be_undone(workspace, chain, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", "halfway")
    chain.link("a", "x")
    before = chain.rows, chain.edges
    chain.supersede("a", "b")
    outcome = purge_now(workspace)
    assert outcome.done == ["a"]
    restore_batch(workspace, outcome.batch)
    assert (chain.rows, chain.edges) == before


def test_marks_are_forwarded_only_if_the_forget_succeeds(workspace, chain, monkeypatch):
    chain.supersede("a", "b")
    chain.supersede("b", "c")
    monkeypatch.setenv("STAND_IN_FAULT", "refuse-forget")
    purge_now(workspace, "b")
    assert chain.native_marks == {("a", "b"), ("b", "c")}
    monkeypatch.delenv("STAND_IN_FAULT")
    purge_now(workspace, "b")
    assert chain.native_marks == {("a", "c")}


def test_a_cli_that_has_gone_is_an_error_not_a_fallback(workspace, chain, stand_in):
    stand_in.path.unlink()
    assert "could not be run" in reasons(mark(workspace, "a", "b"))["a"]
    assert not chain.edges
