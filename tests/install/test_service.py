import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from webapp.errors import Problem
from webapp.install import service


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")
def test_the_unit_starts_a_server_on_the_same_stores(gc, tmp_path, home):
    (folder := tmp_path / 'my "100%" stores').mkdir()
    installed = gc("install", "service", "--data-dir", folder)
    path = Path(installed["path"])
    assert path == tmp_path / ".config/systemd/user/mnemon-gc.service"
    assert "systemctl --user enable mnemon-gc.service" in installed["enable"]
    lines = path.read_text().splitlines()
    assert {f'Environment="MNEMON_GC_HOME={home}"', "StandardOutput=null"} <= set(lines)
    start = next(line for line in lines if line.startswith("ExecStart="))
    argv = shlex.split(start.removeprefix("ExecStart=").replace("%%", "%"))
    assert argv[-2:] == ["--data-dir", str(folder)]
    with subprocess.Popen([*argv, "--port", "0"], stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            assert server.stdout.readline().startswith("Mnemon GC is at")
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    (folder := tmp_path / "a $b %z \\ stores").mkdir()
    path = service.install(folder, "linux").path
    checked = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (checked.returncode, "mnemon-gc" in checked.stderr) == (0, False), checked.stderr


def test_the_launchd_agent(tmp_path, home):
    first, again = service.install(None, "darwin"), service.install(None, "darwin")
    agent = plistlib.loads(first.path.read_bytes())
    assert first.path == tmp_path / "Library/LaunchAgents/local.mnemon-gc.plist"
    assert agent["ProgramArguments"][-2:] == ["serve", "--no-browser"]
    assert agent["EnvironmentVariables"]["MNEMON_GC_HOME"] == str(home)
    assert ["bootout" in installed.enable for installed in (first, again)] == [False, True]


def test_what_cannot_work_is_refused_and_writes_nothing(tmp_path):
    (odd := tmp_path / "two\nlines").mkdir()
    for folder, platform, cause in (
        (tmp_path / "missing", "linux", "no folder"),
        (odd, "linux", "cannot carry"),
        (None, "win32", "run at login"),
    ):
        with pytest.raises(Problem, match=cause):
            service.install(folder, platform)
    assert list(tmp_path.iterdir()) == [odd]


def test_the_service_can_run_a_mnemon_that_needs_node(tmp_path, monkeypatch):
    (tools := tmp_path / "nvm bin").mkdir()
    (tools / "node").write_text("#!/bin/sh\necho found\n")
    (tools / "mnemon").write_text("#!/usr/bin/env node\n")
    for script in tools.iterdir():
        script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:.::/usr/bin")
    environment = plistlib.loads(service.install(None, "darwin").path.read_bytes())["EnvironmentVariables"]
    assert subprocess.check_output([tools / "mnemon"], env=environment) == b"found\n"
    assert f'Environment="PATH={tools}:/usr/bin"' in service.install(None, "linux").path.read_text()
