"""The provider under the real loader and manager of hermes-agent, in an environment that has none of ours."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest


def gc(*arguments):
    done = subprocess.run([os.environ["MNEMON_GC"], *arguments, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    for variable in ("MNEMON_DATA_DIR", "LIBREFANG_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes home"))
    monkeypatch.setenv("MNEMON_GC_HOME", str(tmp_path / "gc"))
    yield gc("install", "hermes")
    for name in [name for name in sys.modules if name.startswith("_hermes_user_memory")]:
        del sys.modules[name]


@pytest.fixture
def start():
    from agent.memory_manager import MemoryManager
    from plugins.memory import load_memory_provider

    managers = []

    def start(agent_context="primary"):
        managers.append(manager := MemoryManager())
        manager.add_provider(load_memory_provider("mnemon-gc"))
        manager.initialize_all("session", platform="cli", agent_context=agent_context)
        tool(manager, "mome_status")  # On a busy machine, the worker may take a while to start.
        return manager

    yield start
    for manager in managers:
        manager.shutdown_all()


def tool(manager, name, **arguments):
    return json.loads(manager.handle_tool_call(name, arguments))


def say(manager, turn):
    manager.sync_all(turn, "Noted.", session_id="session", messages=[])
    manager.queue_prefetch_all(turn)
    assert manager.flush_pending(30)


def test_none_of_our_packages_is_here():
    assert [
        name for name in ("webapp", "onnxruntime", "platformdirs") if importlib.util.find_spec(name)
    ] == []


def test_it_is_discovered_and_enabled_by_the_printed_command(installed):
    from plugins.memory import _get_active_memory_provider, discover_memory_providers

    (ours,) = (found for found in discover_memory_providers() if found[0] == "mnemon-gc")
    assert ("four experts" in ours[1], ours[2]) == (True, True)
    program, *arguments = shlex.split(installed["enable"])
    subprocess.run([Path(sys.executable).with_name(program), *arguments], check=True, timeout=60)
    assert _get_active_memory_provider() == "mnemon-gc"


def test_tools_turns_and_a_restart(start):
    manager = start()
    assert manager.get_all_tool_names() == {"mome_search", "mome_store", "mome_status"}
    assert "mome_search" in manager.build_system_prompt()
    stored = tool(
        manager, "mome_store", expert="projects", fact="Ships on Tuesdays.", query="when do we ship"
    )
    assert stored == {"result": "Stored in [projects] (router trained)", "fact": "Ships on Tuesdays."}
    say(manager, "My name is Ada and I prefer tea. 我住在杭州。")
    manager.shutdown_all()
    manager = start()
    assert "• Name is Ada." in manager.prefetch_all("what is my name")
    assert (
        tool(manager, "mome_search", query="when do we ship")["results"][0]["memory"] == "Ships on Tuesdays."
    )
    assert tool(manager, "mome_status")["total"] == 4


def test_a_subagent_reads_and_does_not_write(start):
    say(start(), "I prefer tea.")
    subagent = start("subagent")
    say(subagent, "I prefer coffee.")
    assert subagent.prefetch_all("what do I prefer").splitlines()[2:] == ["• Prefers tea."]


def test_a_mark_a_purge_and_a_restore_show_in_the_next_turn(start):
    manager = start()
    say(manager, "I live in Leeds.")
    say(manager, "I live in York.")
    assert "Leeds" in manager.prefetch_all("where do I live")
    ids = {memory["text"]: memory["id"] for memory in gc("list", "--store", "mome:default")["memories"]}
    gc("mark", ids["Lives in Leeds."], ids["Lives in York."])
    assert manager.prefetch_all("where do I live").splitlines()[2:] == ["• Lives in York."]
    batch = gc("purge-superseded", "--yes")["batch"]
    say(manager, "I am from Porto.")
    assert tool(manager, "mome_status")["expert_counts"]["identity"] == 2
    gc("restore", "--batch", batch)
    assert "Leeds" in manager.prefetch_all("where do I live")


def test_a_worker_that_cannot_start_costs_only_the_memory(start, installed):
    path = Path(installed["path"], "worker.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"command": [sys.executable, "-m", "absent"]}))
    manager = start()
    say(manager, "I prefer tea.")
    assert manager.prefetch_all("what do I prefer") == ""
    assert "error" in tool(manager, "mome_status")
