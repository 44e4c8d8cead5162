"""The LibreFang plugin: a copy of the context-decay engine, two hook scripts and their manifest."""

import shutil
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import tomlkit

from webapp import __version__, decay, files
from webapp.decay import scanner_rules, storefile
from webapp.install.writing import Installed, write_files

NAME = "mnemon-gc"
_ORIGINAL = "context-decay"
_HOOKS = ("ingest", "after_turn")
_PACKAGE = "mnemon_gc_decay"  # A name that nothing on the daemon's PYTHONPATH has.
_HOOK_SCRIPT = '''\
#!/usr/bin/env python3
"""Written by `mnemon-gc install librefang`, which replaces any changes."""

import gc
import os
import sys

if sys.version_info < (3, 9):
    sys.exit("mnemon-gc: the hooks need Python 3.9 or newer.")

gc.disable()  # The process ends within milliseconds, so collecting garbage only costs time.
plugin_folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
sys.path.insert(0, plugin_folder)

from {package}.hooks import main

# Skip interpreter shutdown, which takes as long as the hook. `main` has flushed everything.
os._exit(main("{hook}", plugin_folder, {owner_ids!a}))
'''
_RULES_MODULE = '''\
"""The patterns of detect-secrets (Apache License 2.0), copied by `mnemon-gc install librefang`."""


def rules():
    return {!r}
'''


def install(librefang_home: Path, owner_ids: Sequence[str] = ()) -> Installed:
    folder = librefang_home / "plugins" / NAME
    was_there = librefang_home.is_dir()
    contents = _code(owner_ids)
    write_files(folder, {**contents, "plugin.toml": _manifest(contents)})
    for module in (folder / _PACKAGE).glob("*.py"):
        if f"{_PACKAGE}/{module.name}" not in contents:
            module.unlink()  # Left by an earlier version, and no longer in the manifest.
    warnings = _warnings(librefang_home)
    if not was_there:
        warnings.append(f"{librefang_home} did not exist. If LibreFang is elsewhere, set LIBREFANG_HOME.")
    return Installed(folder, f'plugin = "{NAME}"', warnings)


def _code(owner_ids: Sequence[str]) -> dict[str, bytes]:
    engine = sorted(Path(decay.__file__).parent.glob("*.py"))
    return {
        **{f"{_PACKAGE}/{module.name}": module.read_bytes() for module in engine},
        f"{_PACKAGE}/scanner_rules.py": _RULES_MODULE.format(scanner_rules.rules()).encode(),
        **{
            f"hooks/{hook}.py": _HOOK_SCRIPT.format(
                package=_PACKAGE, hook=hook, owner_ids=list(owner_ids)
            ).encode()
            for hook in _HOOKS
        },
    }


def _manifest(contents: dict[str, bytes]) -> bytes:
    manifest = {
        "name": NAME,
        "version": __version__,
        "description": "Memories that fade unless they are used, governed by Mnemon GC.",
        "hooks": {**{hook: f"hooks/{hook}.py" for hook in _HOOKS}, "allow_filesystem": True},
        "integrity": {name: sha256(content).hexdigest() for name, content in contents.items()},
    }
    return tomlkit.dumps(manifest).encode()


def _warnings(librefang_home: Path) -> list[str]:
    data = Path(storefile.data_folder(librefang_home))
    warnings = [
        f"Memories are kept in {data}. Removing or upgrading the {_ORIGINAL} plugin deletes that folder, "
        "and every memory in it. Leave it installed, or copy the folder first."
    ]
    if _skips_ingest(librefang_home):
        warnings.append(
            "config.toml has stable_prefix_mode = true, as `librefang init` writes it. Change it to false: "
            "in that mode the daemon never shows a plugin the message, so nothing is learned or recalled."
        )
    if (data / "plugin.toml").exists():
        warnings.append(
            f"Take {_ORIGINAL} out of `plugin` and `plugin_stack`: it writes the same files without a lock, "
            "and recalls marked memories and those of other peers."
        )
    usual = Path(storefile.data_folder(Path.home() / ".librefang"))
    if usual.resolve() != data.resolve() and any(usual.glob("*.json")):
        warnings.append(
            f"{_ORIGINAL} ignores LIBREFANG_HOME, and has stores in {usual}. Copy them to {data}."
        )
    if (librefang_home / "plugins" / NAME).is_symlink():
        warnings.append(
            "The plugin's folder is a link. The hooks find the memories by their own place: use a folder."
        )
    if not any(map(shutil.which, ("python3", "python", "py"))):
        warnings.append("No Python is on PATH. The daemon needs python3, 3.9 or newer, on its own PATH.")
    warnings.append(
        "Run the daemon as a user other than root. As root, its own sandbox kills every hook, and nothing is "
        "remembered or recalled."
    )
    return warnings


def _skips_ingest(librefang_home: Path) -> bool:
    with suppress(OSError, ValueError):  # The daemon reports a config that cannot be read.
        config = tomllib.loads(files.decode((librefang_home / "config.toml").read_bytes()))
        return config.get("stable_prefix_mode") is True
    return False
