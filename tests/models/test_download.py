"""Downloads that go wrong, from a hub on loopback."""

import socket
import subprocess
import time

import pytest

from tests.support.serving import COMMAND
from webapp import files
from webapp.models.catalog import ENGLISH


def left_behind():
    return [path for path in files.model_cache().rglob("*") if path.is_file() and path.stat().st_size]


def fetch_error(gc):
    return gc("models", "--fetch", "english", status=1)["error"]


def test_a_killed_download_leaves_nothing_and_clears_what_the_first_release_left(hub):
    earlier = files.model_cache() / "all-MiniLM-L6-v2/.cache/huggingface/download/x.y.incomplete"
    earlier.parent.mkdir(parents=True)
    earlier.write_bytes(b"half")
    hub.most_bytes = 100_000
    hub.open.set()
    with subprocess.Popen([COMMAND, "models", "--fetch", "english"]) as fetching:
        assert hub.stalled.wait(120)
        time.sleep(0.2)  # For the bytes to arrive.
        fetching.kill()
    assert left_behind() == []


def test_what_is_not_the_model_is_named_and_not_kept(gc, hub):
    hub.instead = b"<html>Please sign in</html>".ljust(ENGLISH.encoder.tokenizer.size)
    hub.open.set()
    assert "what came is not the model" in fetch_error(gc)
    assert left_behind() == []


def test_a_refusal_gives_its_status(gc, hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/elsewhere")
    assert "answered with HTTP status 404" in fetch_error(gc)


def test_offline_mode_is_named(gc):
    assert fetch_error(gc).endswith("HF_HUB_OFFLINE is set, which forbids downloads.")


def test_a_folder_that_cannot_be_made_is_named(gc):
    files.model_cache().parent.mkdir(parents=True)
    files.model_cache().touch()
    assert fetch_error(gc).endswith("Not a directory.")


@pytest.mark.usefixtures("hub")
def test_a_socks_proxy_is_used_and_named(gc, monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{closed.getsockname()[1]}")
        error = fetch_error(gc)
    assert "through the proxy in ALL_PROXY failed" in error
    assert "Connection refused" in error
