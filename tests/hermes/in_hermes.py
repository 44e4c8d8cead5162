"""The provider under the real loader and manager of hermes-agent, in an environment that has none of ours."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def installed(gc, home):
    return gc("install", "hermes")


@pytest.fixture
def start():
    from agent.memory_manager import MemoryManager
    from plugins.memory import load_memory_provider

    managers = []

    def start(agent_context="primary", platform="cli", **person):
        managers.append(manager := MemoryManager())
        manager.add_provider(load_memory_provider("mnemon-gc"))
        manager.initialize_all("session", platform=platform, agent_context=agent_context, **person)
        tool(manager, "mome_status")  # On a busy machine, the worker may take a while to start.
        return manager

    yield start
    for manager in managers:
        manager.shutdown_all()


def tool(manager, name, **arguments):
    return json.loads(manager.handle_tool_call(name, arguments))


def run(command):
    program, *arguments = shlex.split(command)
    subprocess.run([Path(sys.executable).with_name(program), *arguments], check=True, timeout=120)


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
    run(installed["enable"])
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


def test_a_mark_a_purge_and_a_restore_show_in_the_next_turn(start, gc):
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


def test_the_tools_show_each_person_only_their_own(start):
    owner, ann = start(), start(platform="slack", user_id="ann")
    others = [start(platform="irc", user_id="ann"), start(platform="slack", chat_id="anonymous")]
    for manager, fact in ((owner, "Likes green tea."), (ann, "Likes black tea.")):
        tool(manager, "mome_store", expert="preferences", fact=fact)
    seen = [
        (
            [hit["memory"] for hit in tool(one, "mome_search", query="tea")["results"]],
            tool(one, "mome_status")["total"],
        )
        for one in (owner, ann, *others)
    ]
    assert seen == [(["Likes green tea."], 1), (["Likes black tea."], 1), ([], 0), ([], 0)]


def test_the_active_profile_gets_the_plugin_and_every_profile_is_found(gc, home, start, monkeypatch):
    from tools.memory_tool import MemoryStore

    run("hermes profile create work --no-alias --no-skills")
    run("hermes profile use work")
    installed, work = gc("install", "hermes"), home / "profiles" / "work"
    run(installed["enable"])
    assert Path(installed["path"]) == work / "plugins" / "mnemon-gc"
    assert "provider: mnemon-gc" in (work / "config.yaml").read_text()
    for place, town in ((work, "York"), (home, "Leeds")):
        monkeypatch.setenv("HERMES_HOME", str(place))
        say(start(), f"I live in {town}.")
        for target in ("memory", "user"):
            assert MemoryStore().add(target, f"{target} of {town}")["success"]
    assert {memory["store"]: memory["text"] for memory in gc("list")["memories"]} == {
        "hermes:memory": "memory of Leeds",
        "hermes:user": "user of Leeds",
        "mome:default": "Lives in Leeds.",
        "hermes:work/memory": "memory of York",
        "hermes:work/user": "user of York",
        "mome:work": "Lives in York.",
    }


def test_hermes_loads_a_corrected_entry_and_goes_on_editing_the_file(gc, home):
    from tools.memory_tool import MemoryStore

    store = MemoryStore()
    for text in ("The queue runs on Redis.", "Deploys are on Fridays."):
        assert store.add("memory", text)["success"]
    ids = {memory["text"]: memory["id"] for memory in gc("list")["memories"]}
    gc("correct", ids["The queue runs on Redis."], "--text", "The queue runs on Kafka.\nAsk Ben.", "--yes")
    assert store.replace("memory", "Fridays", "Deploys are on Mondays.")["success"]
    store.load_from_disk()
    assert store.memory_entries == ["The queue runs on Kafka.\nAsk Ben.", "Deploys are on Mondays."]


def test_an_approval_in_hermes_deletes_nothing_and_says_where_to_confirm(gc, start, monkeypatch):
    from tools import approval, mcp_tool
    from tools.registry import registry

    say(start(), "I live in Leeds. I live in York.")
    ids = {memory["text"]: memory["id"] for memory in gc("list")["memories"]}
    gc("mark", ids["Lives in Leeds."], ids["Lives in York."])
    asked = []
    monkeypatch.setattr(
        approval, "request_elicitation_consent", lambda *said, **_: asked.append(said) or "accept"
    )
    places = {name: os.environ[name] for name in ("HERMES_HOME", "MNEMON_GC_HOME")}
    names = mcp_tool.register_mcp_servers(
        {"gc": {"command": os.environ["MNEMON_GC"], "args": ["mcp"], "env": places}}
    )
    try:
        reply = registry.dispatch(next(name for name in names if "purge" in name), {})
    finally:
        mcp_tool.shutdown_mcp_servers()
    assert "Lives in Leeds." in asked[0][0]
    assert "They can confirm by running `mnemon-gc purge-superseded`" in reply
    assert len(gc("list")["memories"]) == 2
