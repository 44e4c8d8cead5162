"""Mnemon GC's MemoryProvider. Written by `mnemon-gc install hermes`, which replaces any edit.

It uses the standard library only. The engine runs in a worker process, under Mnemon GC's own interpreter.
"""

import copy
import json
import logging
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

from .link import Link, WorkerError

PREFETCH_SECONDS = 3.0
SYNC_SECONDS = 4.0
"""Hermes syncs in the background, and allows five seconds for that when it exits."""
TOOL_SECONDS = 12.0
_MAX_TEXT = 1_000_000
"""A longer turn is skipped. Cutting it could remove the markers that set other people's words apart."""

_log = logging.getLogger(__name__)


class ExpertsProvider(MemoryProvider):  # type: ignore[misc]
    def __init__(self) -> None:
        self._config = json.loads(Path(__file__).with_name("worker.json").read_bytes())
        self._link: Link | None = None
        self._is_primary, self._peer = False, ""

    @property
    def name(self) -> str:
        return "mnemon-gc"

    def is_available(self) -> bool:
        return not self.unavailable_reason()

    def unavailable_reason(self) -> str:
        python = self._config["command"][0]
        return "" if Path(python).is_file() else f"{python} is gone. Run: mnemon-gc install hermes"

    def initialize(self, session_id: str = "", **kwargs: Any) -> None:
        home = Path(kwargs.get("hermes_home") or Path(__file__).parents[2]).absolute()
        self._is_primary = (kwargs.get("agent_context") or "primary") == "primary"
        self._peer = _peer(kwargs)
        command = [*self._config["command"], str(home), "write" if self._is_primary else "read"]
        earlier, self._link = self._link, Link.shared(command, self._config["environment"])
        if earlier:
            earlier.release()

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return copy.deepcopy(list(self._config["tools"]))

    def system_prompt_block(self) -> str:
        return (
            "## MoME Memory\n"
            "Active. Experts: identity, knowledge, projects, preferences.\n"
            "Use `mome_search` to find memories, `mome_store` to save facts, `mome_status` for expert info."
        )

    def prefetch(self, query: str, **kwargs: Any) -> str:
        # Results are not cached or fetched ahead, or a purged memory could show in the next turn.
        if self._link and self._link.is_stalled():
            return ""
        return str(self._ask_or_log("context", query, PREFETCH_SECONDS) or "")

    def sync_turn(self, user_content: str, assistant_content: str = "", **kwargs: Any) -> None:
        if self._is_primary:
            self._ask_or_log("learn", user_content, SYNC_SECONDS)

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        if self._link is None:
            return json.dumps({"error": "MoME not initialized"})
        try:
            request = {"do": "tool", "name": tool_name, "arguments": args, "peer": self._peer}
            reply = self._link.ask(request, TOOL_SECONDS)
        except WorkerError as cause:
            reply = {"error": str(cause)}
        return json.dumps(reply)

    def shutdown(self) -> None:
        link, self._link = self._link, None
        if link:
            link.release()

    def _ask_or_log(self, action: str, text: object, seconds: float) -> object:
        if self._link is None or not isinstance(text, str) or not 0 < len(text.strip()) <= _MAX_TEXT:
            return None
        try:
            return self._link.ask({"do": action, "text": text, "peer": self._peer}, seconds)
        except WorkerError as cause:
            _log.warning("Mnemon GC: %s", cause)
            return None


def _peer(context: dict[str, Any]) -> str:
    """The speaker's id, or empty in a terminal. Hermes makes a provider per person, even in a thread."""
    if context.get("user_id"):
        return f"{context.get('platform', '')}:{context['user_id']}"
    # A post with no sender, as from a group's anonymous admin, is not the owner's.
    return f"{context.get('platform', '')}:chat:{context['chat_id']}" if context.get("chat_id") else ""


def register(ctx: Any) -> None:
    ctx.register_memory_provider(ExpertsProvider())
