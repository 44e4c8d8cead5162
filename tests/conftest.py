import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from tests.outbound.servers import answering, listening
from tests.support.deep import NEW, OLD
from tests.support.hub import serving_hub
from tests.support.needs import unavailable
from tests.support.serving import COMMAND
from tests.support.stores import empty_store
from webapp import cli, files
from webapp.governance.actions.journal_marks import JournalMarksWriter
from webapp.governance.workspace import Workspace
from webapp.models.folder import ModelFolder
from webapp.stores.json_records import RecordWriter
from webapp.stores.mnemon.writer import MnemonWriter

_MODELS, _ENVIRONMENT = files.model_cache(), dict(os.environ)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """No test sees the stores, settings or models of whoever runs it. No parameter may take this name."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("MNEMON_GC_HOME", str(tmp_path / "gc"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for variable in (
        "MNEMON_DATA_DIR",
        "LIBREFANG_HOME",
        "HERMES_HOME",
        "CLAUDE_CONFIG_DIR",
        *(name for name in os.environ if name.startswith("OPENCLAW_")),
        "LOCALAPPDATA",
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
    ):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "gc"


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / ".mnemon"


@pytest.fixture
def db(data_dir):
    return empty_store(data_dir)


@pytest.fixture
def chain(db):
    """Three versions of one fact, and a bystander."""
    db.add("a", "The billing API listens on port 8080.")
    db.add("b", "The billing API listens on port 9443.")
    db.add("c", "The billing API listens on port 7000.")
    db.add("x", "Invoices are numbered by year.")
    return db


@pytest.fixture
def workspace():
    return Workspace("test")


@pytest.fixture
def one_at_a_time(monkeypatch):
    """So that a test of a few memories can act between two writes."""
    for writer in (MnemonWriter, RecordWriter, JournalMarksWriter):
        monkeypatch.setattr(writer, "most_at_once", 1)


@pytest.fixture
def gc():
    """Runs the installed command, and checks its exit status and that it printed no traceback."""

    def run(*arguments, status=0, as_json=True, **options):
        argv = [COMMAND, *map(str, arguments), *(["--json"] if as_json else [])]
        if "input" not in options:
            options["stdin"] = subprocess.DEVNULL
        done = subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if as_json else done

    return run


@pytest.fixture
def command():
    """Like `gc`, but in this process, which saves a start for each command."""

    def run(*arguments, status=0):
        done = CliRunner().invoke(cli.main, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout)

    return run


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """An executable that behaves as Mnemon does, in a folder whose name a shell would trip over."""
    path = tmp_path / "my tools; (new)" / "mnemon"
    path.parent.mkdir()
    path.write_text(
        f"#!/bin/sh\n'{sys.executable}' '{Path(__file__).parent}/support/mnemon_stand_in.py' \"$@\"\n"
    )
    path.chmod(0o755)
    log = tmp_path / "calls.jsonl"
    log.touch()
    monkeypatch.setenv("STAND_IN_LOG", str(log))
    return SimpleNamespace(
        path=path, calls=lambda: [json.loads(line) for line in log.read_text().splitlines()]
    )


@pytest.fixture(scope="session")
def real_models(tmp_path_factory):
    """The user's own model cache, filled if need be."""
    done = subprocess.run(
        [COMMAND, "models", "--fetch", "english", "--fetch", "multilingual"],
        capture_output=True,
        text=True,
        env=_ENVIRONMENT | {"MNEMON_GC_HOME": str(tmp_path_factory.mktemp("gc"))},
    )
    if done.returncode:
        unavailable(
            f"THE BASE MODELS COULD NOT BE FETCHED, so the model detector was not tested. {done.stderr}"
        )
    return ModelFolder(_MODELS)


@pytest.fixture
def hub(real_models, monkeypatch):
    with serving_hub(real_models) as served:
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.delenv("HF_HOME", raising=False)
        monkeypatch.setenv("HF_ENDPOINT", served.url)
        monkeypatch.setenv("HF_HUB_DISABLE_XET", "1")
        yield served
        shutil.rmtree(files.model_cache(), ignore_errors=True)  # Half a gigabyte.


@pytest.fixture
def model(workspace):
    with listening(answering("superseded")) as served:
        workspace.settings_file.save(
            {"opinionUrl": f"http://{served.host}", "opinionModel": "tiny", "opinionKey": "sk-s3cret"}
        )
        yield served


@pytest.fixture
def deaf_host():
    """A port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def deploys(db, workspace):
    """An outdated memory that only a reader can find, its successor, and a bystander."""
    workspace.settings_file.save({"detector": "basic"})
    db.add("old", OLD)
    db.add("other", "Invoices are numbered by year.")
    db.add("new", NEW)
    return db
