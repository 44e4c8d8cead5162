"""Installs our memory provider in Hermes. `plugin/` runs in Hermes' interpreter, and `worker` in ours."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from webapp import __version__
from webapp.agents.installed import Installed, write_plugin
from webapp.experts.encoder import EncoderChoice
from webapp.experts.tools import SCHEMAS
from webapp.settings import Settings
from webapp.text.shelf import Shelf

NAME = "mnemon-gc"
_MANIFEST = f"""\
name: {NAME}
version: "{__version__}"
description: Offline memory in four experts, which leaves out what Mnemon GC has marked as superseded.
pip_dependencies: []
"""
# Hermes may run as a service that lacks them, and the worker must find the same state as the dashboard.
_LOCATING_VARIABLES = ("MNEMON_GC_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def install(settings: Settings) -> Installed:
    folder, source = settings.hermes_home / "plugins" / NAME, Path(__file__).parent / "plugin"
    environment = {
        name: str(Path(value).expanduser().absolute())
        for name in _LOCATING_VARIABLES
        if (value := os.environ.get(name, "").strip())
    }
    if search_path := os.environ.get("PYTHONPATH"):
        entries = (str(Path(entry).absolute()) for entry in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(entries)
    worker = {
        # -P, since Hermes may be started in a folder that has a `webapp` of its own.
        "command": [sys.executable, "-P", "-m", f"{__name__}.worker"],
        "environment": environment,
        "tools": SCHEMAS,
    }
    warnings = list(_warnings(settings))
    write_plugin(
        folder,
        {
            "worker.json": json.dumps(worker, indent=2).encode() + b"\n",
            "link.py": (source / "link.py").read_bytes(),
            "__init__.py": (source / "__init__.py").read_bytes(),
            "plugin.yaml": _MANIFEST.encode(),
        },
    )
    return Installed(folder, f"hermes config set memory.provider {NAME}", warnings)


def _warnings(settings: Settings) -> Iterator[str]:
    if not settings.hermes_home.is_dir():
        yield f"{settings.hermes_home} did not exist. If Hermes lives elsewhere, set HERMES_HOME and repeat."
    if (settings.hermes_home / "plugins" / "mome").is_dir():
        yield "The original MoME is installed too. Stop any Hermes that uses it: it overwrites our edits."
    if EncoderChoice(Shelf.at(settings.model_dir)).best() is None:
        yield "Search goes by keywords alone until you run: mnemon-gc models --fetch multilingual"
