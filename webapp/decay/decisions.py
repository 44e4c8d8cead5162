"""Marks and protection in a JSON record, kept under one key that the store's own tool ignores.

    "mnemon_gc": {"version": 1, "protected": <digest of the text>,
                  "marks": [{"new": <id>, "texts": <digest of both texts>, "by", "reason", "at", "loses"}]}

Both hold a digest of the text, so that they lapse when an id is reused or another tool rewrites the record.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

KEY = "mnemon_gc"
VERSION = 1


def digest(*parts: str) -> str:
    """Marks and dismissals store this digest, so changing the algorithm would make them all lapse."""
    from hashlib import sha256  # Slow to import, and most hook calls do not need it.

    framed = "".join([f"{len(part)}:{part}" for part in parts])
    return sha256(framed.encode("utf-8", "replace")).hexdigest()[:32]


def our_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    found = record.get(KEY)
    return found if isinstance(found, dict) else {}


def marks(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """All of the record's marks, including those whose texts have since changed."""
    listed = our_fields(record).get("marks")
    if not isinstance(listed, list):
        return []
    return [mark for mark in listed if isinstance(mark, dict) and isinstance(mark.get("new"), str)]


def is_marked(record: Mapping[str, Any], text: str, live_texts: Mapping[str, str]) -> bool:
    """Whether some mark's successor exists, with both texts unchanged. `live_texts` maps id to text."""
    return any(
        mark["new"] in live_texts and mark.get("texts") == digest(text, live_texts[mark["new"]])
        for mark in marks(record)
    )


def is_protected(record: Mapping[str, Any], text: str) -> bool:
    protected = our_fields(record).get("protected")
    return bool(protected) and protected == digest(text)


def set_field(record: dict[str, Any], name: str, value: object) -> None:
    """Sets one of our fields. An empty value removes it, and removing the last one removes our key too."""
    decided = {**our_fields(record), "version": VERSION, name: value}
    if not value:
        del decided[name]
    if len(decided) > 1:
        record[KEY] = decided
    else:
        record.pop(KEY, None)
