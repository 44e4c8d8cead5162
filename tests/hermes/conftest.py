import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def gc():
    def run(*arguments):
        done = subprocess.run([os.environ["MNEMON_GC"], *arguments, "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("MNEMON_DATA_DIR", "LIBREFANG_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes home"))
    monkeypatch.setenv("MNEMON_GC_HOME", str(tmp_path / "gc"))
    (tmp_path / "hermes home").mkdir()
    yield tmp_path / "hermes home"
    for name in [name for name in sys.modules if name.startswith("_hermes_user_memory")]:
        del sys.modules[name]
