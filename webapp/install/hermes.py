"""Installs our memory provider in Hermes."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from webapp import __version__
from webapp.agents import hermes
from webapp.experts.encoder import EncoderLoader
from webapp.experts.tools import SCHEMAS
from webapp.governance import settings as configure
from webapp.governance.workspace import Workspace
from webapp.install import hermes_accounts
from webapp.install.writing import Installed, write_files
from webapp.models.folder import ModelFolder
from webapp.settings import Settings, hermes_homes

NAME = "mnemon-gc"
_MANIFEST = f"""\
name: {NAME}
version: "{__version__}"
description: Offline memory in four experts, which leaves out what Mnemon GC has marked as superseded.
pip_dependencies: []
"""
# Hermes may run as a service that lacks them, and the worker must find the same state as the dashboard.
_LOCATING_VARIABLES = ("MNEMON_GC_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def install(workspace: Workspace) -> Installed:
    """In the active profile."""
    settings = workspace.settings()
    home = hermes_homes.active(settings.hermes_home)
    folder, source = home / "plugins" / NAME, Path(hermes.__file__).parent / "plugin"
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
        "command": [sys.executable, "-P", "-m", "webapp.agents.hermes.worker"],
        "environment": environment,
        "tools": SCHEMAS,
    }
    warnings = list(_warnings(home, settings))
    write_files(
        folder,
        {
            "worker.json": json.dumps(worker, indent=2).encode() + b"\n",
            "link.py": (source / "link.py").read_bytes(),
            "__init__.py": (source / "__init__.py").read_bytes(),
            "plugin.yaml": _MANIFEST.encode(),
        },
    )
    if not settings.owners:
        warnings += _name_the_owner(workspace, hermes_accounts.allowed(home))
    return Installed(folder, f"hermes config set memory.provider {NAME}", warnings)


def _name_the_owner(workspace: Workspace, allowed: list[str]) -> list[str]:
    """The only person whom the gateway lets in has been using the owner's facts, and must not lose them."""
    if account := hermes_accounts.only_one(allowed):
        configure.save(workspace, {"ownerIds": account})
        return [
            f"{account} is the only account that Hermes' gateway allows, so it was saved as yours, and "
            "shares your memories. If it is someone else's, run: mnemon-gc settings ownerIds="
        ]
    listed = f" It allows {', '.join(allowed)}." if allowed else ""
    return [
        f"Each person on Hermes' gateway has memories of their own.{listed} If you write through it too, "
        "name your account to keep yours there: mnemon-gc settings ownerIds=PLATFORM:ID"
    ]


def _warnings(home: Path, settings: Settings) -> Iterator[str]:
    if not home.is_dir():
        yield f"{home} did not exist. If Hermes lives elsewhere, set HERMES_HOME and repeat."
    if (home / "plugins" / "mome").is_dir():
        yield "The original MoME is installed too. Stop any Hermes that uses it: it overwrites our edits."
    if EncoderLoader(ModelFolder.at(settings.model_dir)).best() is None:
        yield "Search goes by keywords alone until you run: mnemon-gc models --fetch multilingual"
