"""The engine as the provider's child process: a JSON request a line on stdin, and a reply for each on stdout.

    {"id", "do": "tool", "name", "arguments"} or {"id", "do": "context" | "learn", "text"}
    {"id", "value"} or {"id", "error"}

A request also has "patience", the seconds to wait for the encoder, and "peer", unless the owner is speaking.
An installed plugin may be older than this worker, so keys may be added but never renamed or removed.
"""

import json
import os
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from webapp import files
from webapp.decay.gateway_notes import own_words
from webapp.decay.peers import OWNER
from webapp.errors import Problem
from webapp.experts import tools
from webapp.experts.engine import Engine
from webapp.models.folder import ModelFolder
from webapp.settings import Settings, SettingsFile, defaults


class Engines:
    """An engine with the encoder, which takes seconds to load, and a keyword engine for until then."""

    def __init__(self, hermes_home: Path, read_only: bool) -> None:
        self._folder, self._read_only = Engine.folder_in(hermes_home), read_only
        self._file = SettingsFile(files.settings_path())
        self._start(self._settings_or(defaults()))

    def best_within(self, seconds: float) -> Engine:
        now, before = self._settings_or(self._settings), self._settings
        if (now.model_dir, now.owners) != (before.model_dir, before.owners):
            self._start(now)
        self._warming.join(seconds)
        return self._keyword_engine if self._warming.is_alive() else self._encoder_engine

    def _start(self, settings: Settings) -> None:
        self._settings = settings
        self._keyword_engine, self._encoder_engine = (
            Engine(self._folder, files.state_dir(), model_folder, self._read_only, settings.owners)
            for model_folder in (None, ModelFolder.at(settings.model_dir))
        )
        self._warming = threading.Thread(target=self._encoder_engine.warm_up, daemon=True)
        self._warming.start()

    def _settings_or(self, fallback: Settings) -> Settings:
        try:
            return self._file.load()
        except Problem:  # A typo in settings.toml must not turn off the agent's memory.
            return fallback


def answer(engines: Engines, request: dict[str, Any]) -> object:
    engine, peer = engines.best_within(request["patience"]), request.get("peer", OWNER)
    said = own_words(request.get("text", ""), has_name_prefix=True)
    match request["do"]:
        case "tool":
            return tools.call(engine, request["name"], request["arguments"], peer)
        case "context":
            recall = engine.search(said or request["text"], peer=peer)
            for warning in recall.warnings:
                print(warning, file=sys.stderr)
            return recall.context
        case "learn":
            return len(engine.learn_from_turn(said, peer))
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
        except OSError:  # Hermes has exited. Go on, to store the facts of its last turns.
            continue


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # A normal exit can crash while another thread is still loading the model.
