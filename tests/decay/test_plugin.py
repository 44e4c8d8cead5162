"""The installed plugin, in processes of its own."""

import ast
import json
import shutil
import signal
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

import pytest

from tests.decay import sandbox
from tests.decay.agent import SAMPLES, Agent, after_turn_request, ingest_request
from webapp import decay
from webapp.decay import peers
from webapp.install import librefang
from webapp.settings import defaults

ENGINE = sorted(Path(decay.__file__).parent.glob("*.py"))
PYENV = Path.home() / ".pyenv"  # Read before the tests move HOME.


@pytest.fixture(scope="module", params=["oldest", "ours"])
def python(request):
    if request.param == "ours":
        return sys.executable
    for found in filter(None, (*PYENV.glob("versions/3.9.*/bin/python"), shutil.which("python3.9"))):
        if subprocess.run([found, "-c", ""], env={}, capture_output=True).returncode == 0:
            return found
    pytest.skip("no Python 3.9 on PATH or in pyenv")


@pytest.fixture
def plugin(tmp_path):
    return librefang.install(tmp_path / "дом of LibreFang").path


@pytest.fixture
def agent(plugin):
    agent = Agent(plugin.with_name("context-decay"))
    agent.now = datetime.now(UTC)
    return agent


@pytest.fixture
def call(python, plugin, tmp_path):
    """Starts every process before closing any stdin, so that the calls overlap."""

    def run(*requests, status=0):
        started = [sandbox.start(python, plugin / f"hooks/{r['type']}.py", cwd=tmp_path) for r in requests]
        for process, request in zip(started, requests, strict=True):
            process.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        for process in started:
            process.stdin.close()
        replies = []
        for process in started:
            with process:
                out, err = process.stdout.read(), process.stderr.read()
            assert (process.returncode, bool(err)) == (status, bool(status)), err
            replies.append(json.loads(out.decode("ascii")))
        return replies

    return run


@pytest.mark.skipif(not sandbox.CAN_FILTER, reason="seccomp needs Linux")
@pytest.mark.parametrize("code", ["import fcntl; fcntl.flock(0, 8)", "import os; os.chmod('.', 0o700)"])
def test_the_sandbox_kills(tmp_path, code):
    with sandbox.start(sys.executable, "-c", code, cwd=tmp_path) as process:
        assert process.wait() == -signal.SIGSYS


def test_defect_1_the_hooks_work_as_the_daemon_runs_them(call, agent):
    said = "I prefer green tea. Я люблю чай. 我喜欢绿茶。"
    call(ingest_request(said))
    assert call(after_turn_request(said)) == [{"type": "ok"}]
    recalled = {"content": "[context-decay] Recalled (80%): Я люблю чай."}
    assert call(ingest_request("Купи чаю")) == [{"type": "ingest_result", "memories": [recalled]}]
    assert len(agent.texts()) == 3


def test_marks_protection_and_the_archive_work_there_too(call, agent):
    agent.now -= timedelta(days=50)
    agent.turn("I like oak. I like elm.")
    agent.protect("m_001")
    agent.path.write_text(agent.path.read_text().replace("+00:00", "Z"), "utf-16")
    call(ingest_request("I use Redis. I use Kafka."))
    call(after_turn_request("I use Redis. I use Kafka."))
    assert agent.archived() == [("I like elm.", "pruned")]
    agent.mark("m_003", "m_004")
    (reply,) = call(ingest_request("Redis or Kafka?"))
    assert [memory["content"][-6:] for memory in reply["memories"]] == ["Kafka."]


def test_defect_16_sixteen_calls_at_once_lose_nothing(call, agent):
    said = {f"peer{n}": f"I like tree{n}." for n in range(16)}
    call(*(ingest_request(text, peer) for peer, text in said.items()))
    call(*map(after_turn_request, said.values()))
    assert {peers.person_of(record): record["content"] for record in agent.memories()} == said
    assert sorted(record["id"] for record in agent.memories()) == [f"m_{n:03}" for n in range(1, 17)]


def test_a_damaged_store_fails_the_hook_without_a_traceback(call, agent):
    agent.folder.mkdir()
    agent.path.write_text("{")
    assert "is damaged" in call(after_turn_request("I like oak."), status=1)[0]["error"]


@pytest.mark.parametrize("module", ENGINE, ids=lambda path: path.name)
def test_the_engine_is_python_3_9_and_imports_only_the_standard_library(plugin, module):
    imported = set()
    for node in ast.walk(
        ast.parse((plugin / "mnemon_gc_decay" / module.name).read_bytes(), feature_version=(3, 9))
    ):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            imported.add("." * node.level + (node.module or ""))
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


def test_the_manifest_vouches_for_every_file_and_the_engine_is_a_copy(plugin):
    manifest = tomllib.loads((plugin / "plugin.toml").read_text())
    written = {p.relative_to(plugin).as_posix(): p.read_bytes() for p in plugin.rglob("*") if p.is_file()}
    del written["plugin.toml"]
    assert manifest["integrity"] == {name: sha256(raw).hexdigest() for name, raw in written.items()}
    assert manifest["name"] == plugin.name == "mnemon-gc"
    assert [manifest["hooks"][hook] for hook in ("ingest", "after_turn")] == sorted(
        (name for name in written if name.startswith("hooks/")), reverse=True
    )
    rewritten = [m.name for m in ENGINE if written[f"mnemon_gc_decay/{m.name}"] != m.read_bytes()]
    assert rewritten == ["scanner_rules.py"]


def test_the_hooks_know_a_vendors_key_without_the_scanner_installed(call, agent):
    key = "0123456789abcdef" * 2 + "-us12"
    said = f"We use {key} for the newsletter. I prefer green tea."
    call(ingest_request(said))
    call(after_turn_request(said))
    assert [record["content"] for record in json.loads(agent.path.read_text())["memories"]] == [
        "I prefer green tea."
    ]


def test_installing_again_mends_the_plugin_and_keeps_the_memories(gc, tmp_path):
    data = tmp_path / ".librefang/plugins/context-decay"
    shutil.copytree(SAMPLES, data)
    (data / "plugin.toml").touch()
    before = {path: path.read_bytes() for path in data.iterdir()}
    first = gc("install", "librefang")
    plugin = Path(first["path"])
    assert (plugin, first["enable"]) == (data.with_name("mnemon-gc"), 'plugin = "mnemon-gc"')
    assert "deletes that folder" in first["warnings"][0]
    assert "plugin_stack" in first["warnings"][1]
    (plugin / "hooks/ingest.py").write_text("broken")
    (plugin / "mnemon_gc_decay/retired.py").touch()
    printed = gc("install", "librefang", as_json=False).stdout
    assert all(part in printed for part in ("[context_engine]", first["enable"], "deletes that folder"))
    assert "import" in (plugin / "hooks/ingest.py").read_text()
    assert not (plugin / "mnemon_gc_decay/retired.py").exists()
    assert {path: path.read_bytes() for path in data.iterdir()} == before


def test_another_home_is_told_of_memories_left_in_the_usual_one(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / ".librefang/plugins/context-decay")
    monkeypatch.setenv("LIBREFANG_HOME", "~/elsewhere")
    installed = librefang.install(defaults().librefang_home)
    assert installed.path == tmp_path / "elsewhere/plugins/mnemon-gc"
    assert all(part in " ".join(installed.warnings) for part in ("ignores LIBREFANG_HOME", "did not exist"))


def test_a_home_that_cannot_be_written_is_an_error(gc, tmp_path):
    (tmp_path / ".librefang").touch()
    assert "Cannot install in" in gc("install", "librefang", status=1)["error"]


@pytest.mark.parametrize(("mode", "is_told"), [("true", True), ("false", False), ("[", False)])
def test_installing_names_what_would_keep_the_hooks_from_running(gc, tmp_path, mode, is_told):
    (tmp_path / ".librefang").mkdir()
    (tmp_path / ".librefang/config.toml").write_text(f"stable_prefix_mode = {mode}  # Cache hits\n")
    warnings = " ".join(gc("install", "librefang")["warnings"])
    assert ("As root" in warnings, "stable_prefix_mode" in warnings) == (True, is_told)
