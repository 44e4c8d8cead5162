"""The file that makes systemd or launchd keep `serve`, and with it the schedule, running for this user."""

import os
import plistlib
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from webapp import display, files
from webapp.errors import Problem
from webapp.install.writing import Installed, location_variables, write_files

_UNIT, _LABEL = "mnemon-gc.service", "local.mnemon-gc"


def install(data_dir: Path | None, platform: str = sys.platform) -> Installed:
    """Writes the file and starts nothing."""
    if data_dir and not data_dir.is_dir():
        raise Problem(f"There is no folder at {data_dir}.")
    # Without -P, a `webapp` folder in the working directory would be imported instead of ours.
    argv = [sys.executable, "-P", "-m", "webapp", "serve", "--no-browser"]
    argv += ["--data-dir", str(data_dir)] if data_dir else []
    environment = location_variables()
    # npm's `mnemon` is a script that looks for `node` on PATH, and a service's own PATH is nearly empty.
    environment["PATH"] = os.pathsep.join(
        folder for folder in os.get_exec_path() if Path(folder).is_absolute() and folder.isprintable()
    )
    if not all(text.isprintable() for text in (*argv, *environment.values())):
        raise Problem("A path holds a character that a service file cannot carry. Rename that folder.")
    if platform == "darwin":
        return _launchd(argv, environment)
    if platform == "linux":
        return _systemd(argv, environment)
    raise Problem(
        f"This system has neither systemd nor launchd. Have it run at login: {display.command(argv)}"
    )


def _systemd(argv: Sequence[str], environment: Mapping[str, str]) -> Installed:
    program, *arguments = argv
    command = [_quoted(program), *(_quoted(argument.replace("$", "$$")) for argument in arguments)]
    lines = [
        "# Written by `mnemon-gc install service`. Keep your changes in `systemctl --user edit mnemon-gc`.",
        "[Unit]",
        "Description=Mnemon GC: scheduled inspections and the dashboard",
        "",
        "[Service]",
        f"ExecStart={' '.join(command)}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
        "# It prints the dashboard's token, which does not belong in the system's journal.",
        "StandardOutput=null",
        "StandardError=journal",
        "Restart=on-failure",
        "RestartSec=30",
        "Nice=10",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    folder = (files.from_environment("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    write_files(folder, {_UNIT: "\n".join([*lines, ""]).encode()})
    steps = ("daemon-reload", f"enable {_UNIT}", f"restart {_UNIT}")
    return Installed(folder / _UNIT, "\n".join(f"systemctl --user {step}" for step in steps))


def _quoted(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _launchd(argv: Sequence[str], environment: Mapping[str, str]) -> Installed:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": list(argv),
        "EnvironmentVariables": dict(environment),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
        "Nice": 10,
        "StandardErrorPath": str(Path.home() / "Library" / "Logs" / "mnemon-gc.log"),
    }
    path = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    domain = f"gui/{os.getuid()}"
    stop_earlier = [f"launchctl bootout {domain}/{_LABEL}"] if path.exists() else []
    write_files(path.parent, {path.name: plistlib.dumps(agent)})
    return Installed(
        path, "\n".join([*stop_earlier, f"launchctl bootstrap {domain} {shlex.quote(str(path))}"])
    )
