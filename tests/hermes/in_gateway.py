"""Whole turns through Hermes' gateway and agent, with a mock model."""

import json
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest

# By its path: with the checkout on sys.path, our own packages would be importable here.
MockModel = runpy.run_path(str(Path(__file__).parents[1] / "support" / "mock_model.py"))["MockModel"]

_CONFIG = """\
model: {{provider: custom, default: mock, base_url: "{}/v1", api_key: dummy, context_length: 200000}}
memory: {{provider: mnemon-gc}}
platform_toolsets: {{telegram: [memory]}}
security: {{tirith_enabled: false}}
"""


@pytest.fixture
def send(gc, home):
    """Returns the facts of ours that came with the message to the model."""
    with MockModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        (home / "config.yaml").write_text(_CONFIG.format(model.url))
        (home / ".env").write_text("TELEGRAM_ALLOWED_USERS=ann,bob,olive\n")
        gc("install", "hermes")
        argv = [sys.executable, "-P", Path(__file__).with_name("gateway_driver.py")]
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gateway:

            def send(name, text, in_thread=False, **event):
                chat = (
                    {"chat_id": "9", "chat_type": "group", "thread_id": "1"}
                    if in_thread
                    else {"chat_id": name}
                )
                source = {"user_id": name.lower(), "user_name": name, **chat}
                model.requests.clear()
                print(json.dumps({"text": text, "source": source, **event}), file=gateway.stdin, flush=True)
                assert "Noted" in gateway.stdout.readline()
                turn = next(request for request in reversed(model.requests) if "tools" in request)
                send.message = turn["messages"][-1]["content"]
                return [line[2:] for line in send.message.splitlines() if line.startswith("• ")]

            yield send
        model.shutdown()


def stored(gc):
    return {(memory["peer"], memory["text"]) for memory in gc("list")["memories"]}


def test_people_are_kept_apart_and_earlier_facts_stay_the_owners(gc, send):
    gc("tool", "mome_store", '{"expert": "identity", "fact": "Is allergic to cats."}')
    send("Ann", "I am allergic to nuts.")
    send("Bob", "I am allergic to nuts. I live in York.")
    send("Ann", "I live in Leeds.")
    assert send("Ann", "Where do I live?") == ["Lives in Leeds."]
    assert send("Bob", "What am I allergic to?") == ["Is allergic to nuts."]
    assert send("Olive", "What am I allergic to?") == []
    gc("settings", "ownerIds=telegram:olive")
    assert send("Olive", "What am I allergic to?") == ["Is allergic to cats."]
    assert [store["findings"] for store in gc("inspect")["stores"]] == [[]]


def test_in_a_shared_thread_the_speakers_statement_is_learned_and_a_bystanders_is_not(gc, send):
    history = "[Recent channel messages]\n[Cy] Hello all. I am allergic to shellfish.\n" + "[Cy] Hm.\n" * 3000
    send("Ann", "I am allergic to nuts.", in_thread=True, channel_context=history)
    assert "[New message]\n[Ann] I am allergic to nuts." in send.message
    quoted = {"reply_to_message_id": "1", "reply_to_text": "Hello.\nI live in Rome."}
    send("Bob", "I use Python, but never for production", in_thread=True, **quoted)
    assert "I live in Rome." in send.message
    assert stored(gc) == {
        ("telegram:ann", "Is allergic to nuts."),
        ("telegram:bob", "Uses Python, but never for production."),
    }
    assert send("Bob", "What am I allergic to?", in_thread=True) == []
    assert send("Ann", "What am I allergic to?", in_thread=True) == ["Is allergic to nuts."]
