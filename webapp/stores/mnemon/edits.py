"""The columns that a correction or a lift changes, and their values afterwards."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from webapp.domain import words_of
from webapp.stores.mnemon.insights import IMMUNE_IMPORTANCE, IMMUNE_RECALLS, integer

Row = Mapping[str, Any]

CORRECTED_COLUMNS = ("content", "entities", "tags", "embedding", "updated_at")


def corrected(row: Row, old_text: str, text: str, now: str) -> dict[str, Any]:
    """Mnemon also searches entities and tags. It embeds a row that has no embedding on `mnemon embed`."""
    words = words_of(text)
    removed = words_of(old_text) - words
    values = {"content": text, "embedding": None, "updated_at": now}
    # Entities were extracted from the text. Tags were chosen, so they stay unless they use a removed word.
    for column, is_kept in (("entities", words.issuperset), ("tags", removed.isdisjoint)):
        with suppress(ValueError, TypeError, RecursionError):
            names = json.loads(row.get(column) or "[]")
            if (kept := [name for name in names if is_kept(words_of(str(name)))]) != names:
                values[column] = json.dumps(kept, separators=(",", ":"))
    return values


def causes_of_immunity(row: Row) -> dict[str, int]:
    limits = {"importance": IMMUNE_IMPORTANCE, "access_count": IMMUNE_RECALLS}
    return {
        column: integer(row[column]) for column, limit in limits.items() if integer(row.get(column)) >= limit
    }


def lifted(causes: Row) -> dict[str, int]:
    """The count starts over. Left just under the limit, the next recall would bring the immunity back."""
    return {column: IMMUNE_IMPORTANCE - 1 if column == "importance" else 0 for column in causes}


def unlifted(row: Row, causes: Row) -> dict[str, int]:
    """Recalls that the agent has made since the lift are kept."""
    return {
        column: value + max(integer(row[column]), 0) if column == "access_count" else value
        for column, value in causes.items()
    }
