"""Marks and protection as they ride in a JSON record, under one key that the store's own tool ignores.

    "mnemon_gc": {"version": 1, "protected": <digest of the text>,
                  "marks": [{"new": <id>, "texts": <digest of both texts>, "by", "reason", "at", "loses"}]}

Both are tied to texts, since ids are reused and other tools rewrite a record in place.
"""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would cost a hook more than its work.
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

KEY = "mnemon_gc"
VERSION = 1


def digest(*parts: str) -> str:
    """Ties a decision to texts without keeping them. Stored with marks and dismissals: never change it."""
    from hashlib import sha256  # Slow to import, and most hook calls meet no decision.

    framed = "".join([f"{len(part)}:{part}" for part in parts])
    return sha256(framed.encode("utf-8", "replace")).hexdigest()[:32]


def ours(record: Mapping[str, Any]) -> dict[str, Any]:
    found = record.get(KEY)
    return found if isinstance(found, dict) else {}


def marks(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Lapsed ones included."""
    listed = ours(record).get("marks")
    if not isinstance(listed, list):
        return []
    return [mark for mark in listed if isinstance(mark, dict) and isinstance(mark.get("new"), str)]


def is_marked(record: Mapping[str, Any], text: str, live_texts: Mapping[str, str]) -> bool:
    """Whether a live, unchanged successor remains. `live_texts` has the store's texts by id."""
    return any(
        mark["new"] in live_texts and mark.get("texts") == digest(text, live_texts[mark["new"]])
        for mark in marks(record)
    )


def is_protected(record: Mapping[str, Any], text: str) -> bool:
    protected = ours(record).get("protected")
    return bool(protected) and protected == digest(text)


def record_decision(record: dict[str, Any], name: str, value: object) -> None:
    """An empty value takes it back, and the last one to go leaves the record as it first was."""
    decided = {**ours(record), "version": VERSION, name: value}
    if not value:
        del decided[name]
    if len(decided) > 1:
        record[KEY] = decided
    else:
        record.pop(KEY, None)
