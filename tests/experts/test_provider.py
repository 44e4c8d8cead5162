"""The installed plugin and a real worker, without Hermes. tests/hermes has the real host."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from tests.experts.support import contents, remove
from webapp import files
from webapp.install.hermes import install
from webapp.models.catalog import MULTILINGUAL
from webapp.models.folder import ModelFolder


@pytest.fixture
def plugin(monkeypatch, workspace):
    path = install(workspace).path
    monkeypatch.setitem(sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object))
    spec = importlib.util.spec_from_file_location("installed_plugin", path / "__init__.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.PREFETCH_SECONDS = module.SYNC_SECONDS = module.TOOL_SECONDS = 60  # For a busy machine.
    module.worker_file = path / "worker.json"
    yield module
    del sys.modules[spec.name], sys.modules[f"{spec.name}.link"]


@pytest.fixture
def provide(plugin, folder):
    started = []

    def provide(command=None, **context):
        if command:
            worker = json.loads(plugin.worker_file.read_text())
            plugin.worker_file.write_text(json.dumps(worker | {"command": command}))
        plugin.register(SimpleNamespace(register_memory_provider=started.append))
        started[-1].initialize("session", hermes_home=str(folder.path.parent), platform="cli", **context)
        return started[-1]

    yield provide
    for provider in started:
        provider.shutdown()


def tool(provider, name, **arguments):
    return json.loads(provider.handle_tool_call(name, arguments))


@pytest.fixture
def workers(monkeypatch):
    """Every process that the plugin starts, in order."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def eventually(condition):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(0.01)
    return False


def test_the_command_installs_and_says_how_to_enable(gc, tmp_path, monkeypatch):
    hermes = tmp_path / "my hermes"
    (hermes / "plugins" / "mome").mkdir(parents=True)
    (hermes / "config.yaml").write_text("memory:\n  provider: mome\n")
    monkeypatch.setenv("HERMES_HOME", str(hermes))
    done = gc("install", "hermes")
    assert done["path"] == str(hermes / "plugins" / "mnemon-gc")
    assert done["enable"] == "hermes config set memory.provider mnemon-gc"
    assert ["original MoME" in done["warnings"][0], "keywords" in done["warnings"][1]] == [True, True]
    assert (hermes / "config.yaml").read_text() == "memory:\n  provider: mome\n"


def test_a_turn_is_learned_recalled_and_gone_once_purged(provide, folder, tmp_path, monkeypatch, home):
    (tmp_path / "webapp").mkdir()
    (tmp_path / "webapp" / "__init__.py").write_text("raise SystemExit('the wrong webapp')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("MNEMON_GC_HOME")
    home.mkdir()
    (home / "settings.toml").write_text("not toml")
    provider = provide()
    provider.sync_turn("Я живу в Твери.", "I like cheese.", session_id="s", turn_author="someone")
    assert "• Я живу в Твери." in provider.prefetch("Где я живу?", session_id="s")
    assert tool(provider, "mome_status")["total"] == 1
    assert list(home.glob("routers/*.npz"))
    remove(folder, "identity", "Я живу в Твери.")
    assert provider.prefetch("Где я живу?") == provider.prefetch(None) == ""


def test_only_the_primary_agent_writes(provide, sample, home):
    provider, before = provide(agent_context="cron"), contents(sample.path)
    provider.sync_turn("I like tea.", "")
    assert "primary" in tool(provider, "mome_store", expert="identity", fact="a")["error"]
    assert tool(provider, "mome_search", query="Ansible", expert="knowledge")["count"] == 1
    assert contents(sample.path) == before
    assert not home.exists()


def test_sessions_share_a_worker_that_ends_with_the_last(provide, workers):
    first, second = provide(), provide()
    (worker,) = workers
    first.shutdown()
    assert tool(first, "mome_status") == {"error": "MoME not initialized"}
    assert tool(second, "mome_status")["total"] == 0
    second.shutdown()
    assert worker.wait(30) == 0


def test_a_worker_that_died_is_replaced(provide, sample, workers):
    provider = provide()
    assert "Ansible" in provider.prefetch("Ansible")
    workers[0].kill()
    workers[0].wait()
    assert "Ansible" in provider.prefetch("Ansible")


def test_a_hung_worker_holds_up_no_turn_and_is_replaced(provide, plugin, sample, workers):
    provider = provide()
    assert "Ansible" in provider.prefetch("Ansible")
    (hung := workers[0]).send_signal(signal.SIGSTOP)
    plugin.SYNC_SECONDS = plugin.TOOL_SECONDS = 0.01
    for _ in range(5):  # More than a pipe holds.
        provider.sync_turn("я" * 20_000, "")
    assert "in time" in tool(provider, "mome_status")["error"]
    plugin.PREFETCH_SECONDS = 3600  # It must not wait at all.
    assert provider.prefetch("Ansible") == ""
    plugin.link.HUNG_SECONDS = 0
    assert "Ansible" in provider.prefetch("Ansible")
    assert hung.wait(30) == -signal.SIGKILL


def test_a_turn_that_timed_out_is_stored_even_after_shutdown(provide, plugin, folder, workers):
    plugin.SYNC_SECONDS = 0
    provider = provide()
    provider.sync_turn("I like tea.", "")
    provider.shutdown()
    workers[0].wait(30)
    assert [record["text"] for record in folder.read("preferences")] == ["Likes tea."]


def test_keywords_answer_while_the_encoder_loads(provide, plugin, sample):
    model_folder = ModelFolder(files.model_cache())
    for file in MULTILINGUAL.encoder.files:  # Opening a pipe that nobody writes to never returns.
        model_folder.path(MULTILINGUAL.encoder, file).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(model_folder.path(MULTILINGUAL.encoder, file))
    plugin.PREFETCH_SECONDS = 1
    provider = provide()
    assert eventually(lambda: "Ansible" in provider.prefetch("Ansible"))  # The worker may start slowly.


def test_a_broken_install_is_logged_and_not_restarted_every_turn(provide, plugin, caplog, workers):
    plugin.link.RESTART_SECONDS = 3600
    provider = provide([sys.executable, "-c", "print('noise'); import not_installed"])
    assert provider.prefetch("anything") == ""
    assert "install hermes" in tool(provider, "mome_status")["error"]
    assert len(workers) == 1
    assert eventually(lambda: "not_installed" in caplog.text)


def test_a_missing_interpreter_makes_it_unavailable(provide, tmp_path):
    provider = provide([str(tmp_path / "python")])
    assert not provider.is_available()
    assert provider.prefetch("anything") == ""
    assert "error" in tool(provider, "mome_status")
