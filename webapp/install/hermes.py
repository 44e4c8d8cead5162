"""Installs our memory provider in Hermes."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from webapp import __version__, files
from webapp.agents import hermes
from webapp.experts.encoder import EncoderLoader
from webapp.experts.tools import SCHEMAS
from webapp.governance import settings as configure
from webapp.governance.workspace import Workspace
from webapp.install.writing import Installed, location_variables, write_files
from webapp.models.folder import ModelFolder
from webapp.settings import Settings, hermes_homes, typed

NAME = "mnemon-gc"
_MANIFEST = f"""\
name: {NAME}
version: "{__version__}"
description: Offline memory in four experts, which leaves out what Mnemon GC has marked as superseded.
pip_dependencies: []
"""
_ALLOW_LIST = re.compile(r"^\s*(?:export +)?(\w+?)_(?:GROUP_)?ALLOWED_USERS *=([^#\n]*)", re.MULTILINE)


def install(workspace: Workspace) -> Installed:
    """Installs into Hermes' active profile."""
    settings = workspace.settings()
    home = hermes_homes.active(settings.hermes_home)
    folder, source = home / "plugins" / NAME, Path(hermes.__file__).parent / "plugin"
    environment = location_variables()
    if search_path := os.environ.get("PYTHONPATH"):
        entries = (str(Path(entry).absolute()) for entry in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(entries)
    worker = {
        # Without -P, a `webapp` folder in Hermes' working directory would be imported instead of ours.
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
        warnings.append(_set_owner(workspace, _allowed_accounts(home)))
    return Installed(folder, f"hermes config set memory.provider {NAME}", warnings)


def _allowed_accounts(home: Path) -> list[tuple[str, str]]:
    """The (platform, user) pairs that Hermes' gateway lets in, from the lists in its `.env`."""
    try:
        lists = _ALLOW_LIST.findall(files.decode((home / ".env").read_bytes()))
    except (OSError, UnicodeDecodeError):
        return []
    return sorted({(name.lower(), user) for name, users in lists for user in typed.word_list(users).split()})


def _set_owner(workspace: Workspace, allowed: list[tuple[str, str]]) -> str:
    """Saves a sole allowed account as the owner's, or it would lose its facts. Returns a notice."""
    accounts = ", ".join(f"{platform}:{user}" for platform, user in allowed)
    match allowed:
        # A star allows everyone, and GATEWAY_ALLOWED_USERS names no platform.
        case [(platform, user)] if platform != "gateway" and not user.endswith("*"):
            configure.save(workspace, {"ownerIds": accounts})
            return (
                f"{accounts} is the only account that Hermes' gateway allows, so it was saved as yours, and "
                "shares your memories. If it is someone else's, run: mnemon-gc settings ownerIds="
            )
    listed = f" It allows {accounts}." if allowed else ""
    return (
        f"Each person on Hermes' gateway has memories of their own.{listed} If you write through it too, "
        "name your account to keep yours there: mnemon-gc settings ownerIds=PLATFORM:ID"
    )


def _warnings(home: Path, settings: Settings) -> Iterator[str]:
    if not home.is_dir():
        yield f"{home} did not exist. If Hermes lives elsewhere, set HERMES_HOME and repeat."
    if (home / "plugins" / "mome").is_dir():
        yield "The original MoME is installed too. Stop any Hermes that uses it: it overwrites our edits."
    if EncoderLoader(ModelFolder.at(settings.model_dir)).best() is None:
        yield "Search goes by keywords alone until you run: mnemon-gc models --fetch multilingual"
