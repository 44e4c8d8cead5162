"""The real daemon in a scratch home, and the people who talk to its agents."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from urllib.request import ProxyHandler, Request, build_opener

from websockets.sync.client import connect

_NOBODY = 65534
_SYSTEM_PROMPT = "You are the agent under test."
_CONFIG = """\
api_listen = "127.0.0.1:{port}"
[default_model]
provider = "openai"
model = "mock"
api_key_env = "OPENAI_API_KEY"
base_url = "{mock}/v1"
[provider_urls]
openai = "{mock}/v1"
[registry]
auto_sync = false
[telemetry]
enabled = false
[rate_limit]
api_requests_per_minute = 1000000
[web]
search_provider = "searxng"
searxng.url = "{mock}"
[context_engine]
{enable}
"""
_MANIFEST = """\
name = "agent{number}"
module = "builtin:chat"
web_search_augmentation = "{search}"
[model]
provider = "default"
model = "default"
context_window = {window}
system_prompt = "{prompt}"
"""


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "The daemon took too long."
        time.sleep(0.05)
    return found


def give_to_daemon_user(folder):
    """As root, the daemon kills its hooks, so it runs as user `nobody`, who must own its home."""
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", f"{_NOBODY}:{_NOBODY}", folder], check=True)


class Daemon:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self.folder, self.log = home / ".librefang", home / "daemon.log"
        self._numbers = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    @contextmanager
    def running(self, enable):
        (self.folder / "config.toml").write_text(
            _CONFIG.format(port=self.port, mock=self.model.url, enable=enable)
        )
        program = shutil.copy(os.environ["LIBREFANG"], self.home)  # User `nobody` may not read the checkout.
        give_to_daemon_user(self.home)
        environment = {
            "PATH": os.pathsep.join([os.defpath, os.path.dirname(sys.executable)]),  # noqa: PTH120
            "HOME": str(self.home),
            "LIBREFANG_HOME": str(self.folder),
            "LIBREFANG_REGISTRY_OFFLINE": "1",
            "LIBREFANG_VAULT_NO_KEYRING": "1",
            "OPENAI_API_KEY": "dummy",
            "TMPDIR": str(self.home),
        }
        user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        with self.log.open("w") as log:
            argv = [program, "start", "--foreground"]
            process = subprocess.Popen(argv, cwd=self.home, env=environment, stdout=log, stderr=log, **user)
        try:
            until(lambda: process.poll() is not None or self._answers())
            assert process.poll() is None, self.log.read_text()
            yield self
        finally:
            process.terminate()
            process.wait()

    def _answers(self):
        try:
            return self.call("health")
        except OSError:
            return False

    def call(self, path, body=None, headers=None):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        url = f"http://127.0.0.1:{self.port}/api/{path}"
        request = Request(url, data, headers or {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.load(response)

    def agent(self, window=200_000, search="off"):
        manifest = _MANIFEST.format(
            number=next(self._numbers), search=search, window=window, prompt=_SYSTEM_PROMPT
        )
        return Agent(self, self.call("agents", {"manifest_toml": manifest})["agent_id"])

    def hook_runs(self):
        return {trace["trace_id"]: trace for trace in self.call("context-engine/traces")["traces"]}


class Agent:
    """Each way to speak returns the memories of ours that reached the model in that turn."""

    def __init__(self, daemon, agent_id):
        self._daemon, self.id = daemon, agent_id
        self.path = daemon.folder / "plugins" / "context-decay" / f"{agent_id}.json"
        self.prompt = ""

    def say(self, message, sender=None, **options):
        if sender:
            options |= {"sender_id": sender.lower(), "sender_name": sender, "channel_type": "telegram"}
        with self._turn(has_after_turn=not options.get("incognito")) as recalled:
            self._daemon.call(f"agents/{self.id}/message", {"message": message, **options})
        return recalled

    def chat(self, message):
        """As the daemon's own dashboard does."""
        address = f"ws://127.0.0.1:{self._daemon.port}/api/agents/{self.id}/ws"
        with self._turn() as recalled, connect(address, proxy=None) as chat:
            chat.send(json.dumps({"type": "message", "content": message}))
            while (reply := json.loads(chat.recv(60)))["type"] != "response":
                assert reply["type"] != "error", reply
        return recalled

    def records(self):
        return json.loads(self.path.read_bytes())["memories"] if self.path.exists() else []

    def stored(self):
        return [(each.get("mnemon_gc", {}).get("peer"), each["content"]) for each in self.records()]

    @contextmanager
    def _turn(self, has_after_turn=True):
        daemon, recalled = self._daemon, []
        earlier = daemon.hook_runs()
        daemon.model.requests.clear()
        yield recalled

        def ran():
            runs = [run for key, run in daemon.hook_runs().items() if key not in earlier]
            return runs if len(runs) == 1 + has_after_turn else None

        assert [run["error"] for run in until(ran)] == [None] * (1 + has_after_turn)
        (messages,) = (
            request["messages"]
            for request in daemon.model.requests
            if _SYSTEM_PROMPT in request["messages"][0]["content"]
        )
        self.prompt = "\n".join(str(message["content"]) for message in messages)
        lines = (line for line in self.prompt.splitlines() if "[context-decay] Recalled" in line)
        recalled += sorted(line.partition("%): ")[2] for line in lines)
