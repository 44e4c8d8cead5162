"""LibreFang's hook protocol: one JSON request on stdin, one JSON reply on stdout."""

from __future__ import annotations

import json
import os
import sys

from . import history, storefile, times
from .credentials import mask
from .errors import Damaged, StoreFileError
from .statements import RECALL_PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from typing import Any

    from .records import Record

# The daemon kills a hook after 30 s, and a person is waiting for `ingest`.
_INGEST_WAIT = 10.0
_AFTER_TURN_WAIT = 25.0
_LONGEST_RECALLED = 2000  # An edited store must not take the reply over the daemon's limit.


def main(hook: str, plugin_folder: str) -> int:
    """The daemon passes on neither HOME nor LIBREFANG_HOME, so the data is found beside the plugin."""
    folder = os.path.join(os.path.dirname(plugin_folder), storefile.FOLDER_NAME)
    reply = answer(hook, sys.stdin.buffer.read(), folder, times.now())
    print(json.dumps(reply), flush=True)
    return 1 if reply["type"] == "error" else 0


def answer(hook: str, raw: bytes, folder: str, now: datetime) -> dict[str, Any]:
    request = _request(raw)
    try:
        if hook == "ingest":
            return {"type": "ingest_result", "memories": _ingest(request, folder, now)}
        _after_turn(request, folder, now)
        return {"type": "ok"}
    except StoreFileError as error:
        _complain(error)
        # The turn goes on without recall. `after_turn` runs behind it, and its failure gets into the log.
        if hook == "ingest":
            return {"type": "ingest_result", "memories": []}
        return {"type": "error", "error": str(error)}


def _ingest(request: dict[str, Any], folder: str, now: datetime) -> list[dict[str, str]]:
    from . import recall  # Each hook loads only its own half.

    path, text = _store_path(request, folder), _text(request.get("message"))
    peer = "" if request.get("peer_id") is None else str(request["peer_id"])
    if not path or not (peer or text.strip()):
        return []
    message = history.Message(text)
    has_claims = bool(peer or message.statements)
    if not has_claims and not os.path.lexists(path):
        return []
    try:
        with storefile.edit(path, _INGEST_WAIT, confined=True) as store:
            recalled = recall.best(store, text, message.statements, peer, now)
            if recalled or has_claims:
                recall.refresh(recalled, message.statements, now)
                history.claim(store, message, peer, now)
                store.save()
    except Damaged:
        raise
    except StoreFileError as error:
        _complain(error)  # A full disk or a stuck writer need not cost the agent its memories.
        recalled = recall.best(storefile.read(path), text, message.statements, peer, now)
    return [_recollection(record, strength) for record, strength in recalled]


def _after_turn(request: dict[str, Any], folder: str, now: datetime) -> None:
    from . import learn

    path, sent = _store_path(request, folder), request.get("messages")
    if not path or not sent or not isinstance(sent, list):
        return
    from_user = (
        history.Message(_text(message.get("content")), times.parse(message.get("timestamp")))
        for message in sent
        if isinstance(message, dict) and message.get("role") == "user"
    )
    messages = [message for message in from_user if message.statements]
    if not messages and not os.path.lexists(path):
        return
    with storefile.edit(path, _AFTER_TURN_WAIT, confined=True) as store:
        new = history.take_new(store, messages, now)
        learn.remember(store, new, now)
        learn.forget(store, now)
        store.save()


def _request(raw: bytes) -> dict[str, Any]:
    try:
        request = json.loads(raw)
    except (ValueError, RecursionError):
        request = None
    if isinstance(request, dict):
        return request
    _complain("The request is not a JSON object.")
    return {}


def _store_path(request: dict[str, Any], folder: str) -> str | None:
    agent_id = request.get("agent_id")
    return storefile.store_path(folder, agent_id) if agent_id and isinstance(agent_id, str) else None


def _text(content: object) -> str:
    """Tool results arrive under the user's role too, and are not the user's words."""
    if isinstance(content, list):
        blocks = (block for block in content if isinstance(block, dict) and block.get("type") == "text")
        return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
    return content if isinstance(content, str) else ""


def _recollection(record: Record, strength: float) -> dict[str, str]:
    return {"content": f"{RECALL_PREFIX} ({strength:.0%}): {mask(record['content'])[:_LONGEST_RECALLED]}"}


def _complain(problem: object) -> None:
    print(f"mnemon-gc: {problem}", file=sys.stderr, flush=True)
