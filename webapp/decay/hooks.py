"""LibreFang's hook protocol: one JSON request on stdin, one JSON reply on stdout."""

from __future__ import annotations

import json
import os
import sys

from . import claims, peers, storefile, times
from .errors import Damaged, StoreFileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from datetime import datetime
    from typing import Any

# How long to wait for the lock. The daemon kills a hook after 30 s, and a person is waiting for `ingest`.
_INGEST_LOCK_SECONDS = 10.0
_AFTER_TURN_LOCK_SECONDS = 25.0


def main(hook: str, plugin_folder: str, owner_ids: Collection[str]) -> int:
    """The daemon passes on neither HOME nor LIBREFANG_HOME, so the data is found beside the plugin."""
    folder = os.path.join(os.path.dirname(plugin_folder), storefile.FOLDER_NAME)
    reply = answer(hook, sys.stdin.buffer.read(), folder, times.now(), owner_ids)
    print(json.dumps(reply), flush=True)
    return 1 if reply["type"] == "error" else 0


def answer(
    hook: str, raw: bytes, folder: str, now: datetime, owner_ids: Collection[str] = ()
) -> dict[str, Any]:
    request = _parse_request(raw)
    try:
        if hook == "ingest":
            return {"type": "ingest_result", "memories": _ingest(request, folder, now, owner_ids)}
        _after_turn(request, folder, now, owner_ids)
        return {"type": "ok"}
    except StoreFileError as error:
        _warn(error)
        # Let the turn go on without recall. Only `after_turn` reports failure, which the daemon logs.
        if hook == "ingest":
            return {"type": "ingest_result", "memories": []}
        return {"type": "error", "error": str(error)}


def _ingest(
    request: dict[str, Any], folder: str, now: datetime, owner_ids: Collection[str]
) -> list[dict[str, str]]:
    from . import gateway_notes, recall, statements  # Imported here, so that `after_turn` starts faster.

    path, text = _store_path(request, folder), _text(request.get("message"))
    peer = peers.OWNER if request.get("peer_id") is None else peers.person(str(request["peer_id"]))
    stated = statements.extract(gateway_notes.own_words(text))
    if not path or not (stated or os.path.lexists(path)):
        return []
    try:
        with storefile.edit(path, _INGEST_LOCK_SECONDS, confined=True) as store:
            recalled = recall.best(store, text, stated, peer, now, owner_ids)
            if recalled or stated:
                recall.refresh(recalled, stated, now)
                claims.make(store, stated, peer, now)
                store.save()
    except Damaged:
        raise
    except StoreFileError as error:
        _warn(error)  # The disk is full or the lock is stuck. Recall can still work without writing.
        recalled = recall.best(storefile.read(path), text, stated, peer, now, owner_ids)
    return [{"content": recall.format_memory(record, strength)} for record, strength in recalled]


def _after_turn(request: dict[str, Any], folder: str, now: datetime, owner_ids: Collection[str]) -> None:
    from . import learn

    path, sent = _store_path(request, folder), request.get("messages")
    if not path or not sent or not isinstance(sent, list) or not os.path.lexists(path):
        return
    messages = [_text(m.get("content")) for m in sent if isinstance(m, dict) and m.get("role") == "user"]
    with storefile.edit(path, _AFTER_TURN_LOCK_SECONDS, confined=True) as store:
        learn.remember(store, claims.collect(store, messages, now), now, owner_ids)
        learn.forget(store, now, owner_ids)
        store.save()


def _parse_request(raw: bytes) -> dict[str, Any]:
    try:
        request = json.loads(raw)
    except (ValueError, RecursionError):
        request = None
    if isinstance(request, dict):
        return request
    _warn("The request is not a JSON object.")
    return {}


def _store_path(request: dict[str, Any], folder: str) -> str | None:
    agent_id = request.get("agent_id")
    return storefile.store_path(folder, agent_id) if agent_id and isinstance(agent_id, str) else None


def _text(content: object) -> str:
    """Reads only text blocks. Tool results also have the user's role, but are not the user's words."""
    if isinstance(content, list):
        blocks = (block for block in content if isinstance(block, dict) and block.get("type") == "text")
        return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
    return content if isinstance(content, str) else ""


def _warn(problem: object) -> None:
    print(f"mnemon-gc: {problem}", file=sys.stderr, flush=True)
