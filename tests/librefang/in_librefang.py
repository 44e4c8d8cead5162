"""Whole conversations with the real daemon and the installed plugin. `make test-librefang` runs them."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path
from urllib.error import HTTPError

import pytest

from tests.decay.agent import SAMPLES
from tests.librefang.daemon import Daemon, give_to_daemon_user
from tests.support.mock_model import WEB_PAGE, MockModel


def gc(home, *arguments):
    argv = [sys.executable, "-m", "webapp", *arguments, "--json"]
    done = subprocess.run(argv, env={"HOME": str(home), "PATH": os.defpath}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    give_to_daemon_user(home / ".librefang/plugins")
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def daemon():
    # Not under pytest's own folder, which is closed to the daemon's user.
    with tempfile.TemporaryDirectory() as scratch, MockModel() as model:
        home = Path(scratch)
        threading.Thread(target=model.serve_forever, daemon=True).start()
        (home / ".librefang/plugins").mkdir(parents=True)
        gc(home, "settings", "ownerIds=olive")
        with Daemon(home, model).running(gc(home, "install", "librefang")["enable"]) as started:
            yield started
        model.shutdown()


def test_the_daemon_loads_the_plugin_without_a_warning(daemon):
    lines = daemon.log.read_text().splitlines()
    assert [line for line in lines if "WARN" in line and ("mnemon-gc" in line or "hook" in line)] == []


def test_the_plain_api_learns_and_recalls(daemon):
    agent = daemon.agent()
    assert agent.say("I prefer night trains. Я люблю зелёный чай. What time is it?") == []
    assert agent.stored() == [(None, "I prefer night trains."), (None, "Я люблю зелёный чай.")]
    assert agent.say("Find me some trains to Vienna") == ["I prefer night trains."]


def test_each_sender_in_a_channel_has_their_own_memories(daemon):
    agent = daemon.agent()
    said = [
        (None, "I prefer sleeper trains."),
        ("Ann", "I prefer fast trains."),
        ("Bob", "I hate crowded trains."),
        ("Ann", "I am allergic to nuts."),
        ("Bob", "我喜欢绿茶。"),
    ]
    for sender, message in said:
        assert agent.say(message, sender) == []
    assert "[Ann]: I am allergic" in agent.prompt
    assert agent.stored() == [(sender and sender.lower(), message) for sender, message in said]
    assert [agent.say("Which trains suit me?", sender) for sender in (None, "Ann", "Bob", "Cy")] == [
        *([message] for _, message in said[:3]),
        [],
    ]


def test_the_owner_has_one_memory_in_the_dashboard_the_api_and_their_own_account(daemon):
    agent = daemon.agent()
    original = json.loads(next(SAMPLES.glob("b27e*.json")).read_bytes())["memories"][0]
    original |= {"content": "I prefer sleeper trains.", "confidence": 0.8}
    original["last_accessed"] = datetime.now(UTC).isoformat()
    agent.path.parent.mkdir(exist_ok=True)
    agent.path.write_text(json.dumps({"memories": [original]}))
    give_to_daemon_user(agent.path.parent)
    assert agent.chat("I hate crowded trains.") == ["I prefer sleeper trains."]
    agent.say("I like old trains.", "Olive")
    agent.say("I like fast trains.", "Ann")
    owners = ["I hate crowded trains.", "I like old trains.", "I prefer sleeper trains."]
    assert agent.chat("Trains?") == agent.say("Trains?") == agent.say("Trains?", "Olive") == owners
    assert agent.say("Trains?", "Ann") == ["I like fast trains."]


@pytest.mark.parametrize("window", [200_000, 8192])
def test_a_web_page_is_not_the_users_words(daemon, window):
    agent = daemon.agent(window, search="always")
    agent.say("What should I cook? I like figs.")
    assert WEB_PAGE in agent.prompt
    assert agent.stored() == [(None, "I like figs.")]


def test_an_attached_file_is_not_the_users_words(daemon):
    agent = daemon.agent()
    headers = {"Content-Type": "text/plain", "X-Filename": "diary.txt"}
    file_id = daemon.call(f"agents/{agent.id}/upload", WEB_PAGE.encode(), headers)["file_id"]
    attached = {"file_id": file_id, "filename": "diary.txt", "content_type": "text/plain"}
    agent.say("I like figs.", attachments=[attached])
    assert WEB_PAGE in agent.prompt
    assert agent.stored() == [(None, "I like figs.")]


def test_a_small_context_window_counts_no_statement_twice(daemon):
    agent = daemon.agent(window=8192)
    agent.say("I use Redis for the queue.")
    (first,) = agent.records()
    for message in ("I like figs.", "Thanks", "Carry on"):
        agent.say(message)
    assert "context overflow" in agent.prompt
    assert (agent.records()[0], [each["confidence"] for each in agent.records()]) == (first, [0.8, 0.8])


def test_an_incognito_turn_recalls_and_leaves_no_text(daemon):
    agent = daemon.agent()
    agent.say("I like figs.")
    assert agent.say("I like pickled figs.", incognito=True) == ["I like figs."]
    agent.say("Thanks")
    assert "pickled" not in agent.path.read_text()


def test_a_message_sent_again_after_the_model_failed_counts_once(daemon):
    agent = daemon.agent()
    daemon.model.is_down = True
    with pytest.raises(HTTPError):
        agent.say("I like figs.")
    daemon.model.is_down = False
    agent.say("I like figs.")
    assert [each["confidence"] for each in agent.records()] == [0.8]


def test_a_mark_a_purge_and_a_restore_show_in_the_next_turn(daemon):
    agent, home = daemon.agent(), daemon.home
    old, new = "I use Redis for the queue.", "I use Kafka for the queue."
    store = ("--store", f"context-decay:{agent.id}")
    agent.say(old, "Ann")
    agent.say(new, "Ann")
    assert agent.say("The queue?", "Ann") == [new, old]
    gc(home, "mark", "m_001", "m_002", *store)
    assert agent.say("The queue?", "Ann") == [new]
    batch = gc(home, "purge-superseded", "--yes", *store)["batch"]
    assert agent.say("The queue?", "Ann") == [new]
    assert old in agent.prompt  # It is still in the history, which does not bring it back.
    assert agent.stored() == [("ann", new)]
    gc(home, "restore", "--batch", batch)
    assert (agent.say("The queue?", "Ann"), agent.say("The queue?", "Bob")) == ([new, old], [])
