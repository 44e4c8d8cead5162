"""The engine as the provider's child process: a JSON request a line on stdin, and a reply for each on stdout.

    {"id", "do": "tool", "name", "arguments"} or {"id", "do": "context" | "learn", "text"}, with "patience"
    {"id", "value"} or {"id", "error"}

Installed plugins outlive upgrades, so this may only be added to.
"""

import json
import os
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from webapp import files
from webapp.errors import Problem
from webapp.experts import tools
from webapp.experts.engine import Engine
from webapp.settings import SettingsFile
from webapp.text.shelf import Shelf


class Engines:
    """Loading the encoder takes seconds, and longer on a new store. Until then, keywords answer."""

    def __init__(self, hermes_home: Path, read_only: bool) -> None:
        self._hermes_home, self._read_only = hermes_home, read_only
        self._settings = SettingsFile(files.settings_path())
        self._plain = Engine.of(hermes_home, files.state_dir(), None, read_only)
        self._shelf = self._chosen_shelf(Shelf.at(""))
        self._start_warming()

    def within(self, seconds: float) -> Engine:
        if (shelf := self._chosen_shelf(self._shelf)) != self._shelf:
            self._shelf = shelf
            self._start_warming()
        self._warming.join(seconds)
        return self._plain if self._warming.is_alive() else self._full

    def _start_warming(self) -> None:
        self._full = Engine.of(self._hermes_home, files.state_dir(), self._shelf, self._read_only)
        self._warming = threading.Thread(target=self._full.warm_up, daemon=True)
        self._warming.start()

    def _chosen_shelf(self, if_unreadable: Shelf) -> Shelf:
        try:
            return Shelf.at(self._settings.load().model_dir)
        except Problem:  # A slip in settings.toml must not cost the agent its memory.
            return if_unreadable


def answer(engines: Engines, request: dict[str, Any]) -> object:
    engine = engines.within(request["patience"])
    match request["do"]:
        case "tool":
            return tools.call(engine, request["name"], request["arguments"])
        case "context":
            recall = engine.search(request["text"])
            for warning in recall.warnings:
                print(warning, file=sys.stderr)
            return recall.context
        case "learn":
            return len(engine.learn_from_turn(request["text"]))
    raise Problem("The plugin is newer than Mnemon GC. Run: mnemon-gc install hermes")


def main(hermes_home: str, access: str) -> None:
    engines = Engines(Path(hermes_home), read_only=access != "write")
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            reply = {"value": answer(engines, request)}
        except Problem as problem:
            reply = {"error": str(problem)}
        except Exception as error:  # One request's failure must not lose those queued behind it.
            traceback.print_exc()
            reply = {"error": f"Mnemon GC failed with {type(error).__name__}. Hermes' log has the details."}
        try:
            print(json.dumps({"id": request["id"], **reply}), flush=True)
        except OSError:  # Hermes has gone, but its last turns are still to be learned from.
            continue


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # An orderly exit can crash in a model that is still loading.
