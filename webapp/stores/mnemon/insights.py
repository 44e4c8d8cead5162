"""Rows of the `insights` table as memories, by Mnemon's own rules of importance and immunity."""

import math
import sqlite3
from datetime import UTC, datetime

from webapp.domain import Certainty, Decay, Memory
from webapp.stores.mnemon.database import Schema
from webapp.stores.times import parse_time

IMMUNE_IMPORTANCE, IMMUNE_RECALLS = 4, 3
_BASE_STRENGTH = {5: 1.0, 4: 0.8, 3: 0.5, 2: 0.3}
_HALF_LIFE_DAYS = 30
_OPTIONAL = ("created_at", "last_accessed_at", "importance", "access_count", "category", "source", "tags")


def select_live(schema: Schema) -> str:
    """Goes by column name: order differs between new and upgraded stores, and old ones lack some."""
    optional = ", ".join(name if name in schema.columns["insights"] else "NULL" for name in _OPTIONAL)
    return (
        f"SELECT CAST(id AS TEXT), COALESCE(CAST(content AS TEXT), ''), {optional} FROM insights"
        " WHERE deleted_at IS NULL AND id IS NOT NULL"
    )


def to_memory(row: sqlite3.Row, edge_count: int) -> Memory:
    memory_id, text, created, accessed, importance, recalls, category, source, tags = row
    importance, recalls = integer(importance), max(integer(recalls), 0)
    created_at, accessed_at = parse_time(created), parse_time(accessed)
    last_used_at = accessed_at or created_at
    peak = _BASE_STRENGTH.get(importance, 0.15) * max(1, math.log1p(recalls)) * (1 + 0.1 * min(edge_count, 5))
    return Memory(
        id=memory_id,
        text=text,
        created_at=created_at,
        last_used_at=last_used_at,
        is_unused=not (accessed or recalls),
        use_certainty=Certainty.EXACT if accessed_at else None,
        decay=Decay(peak, last_used_at, _HALF_LIFE_DAYS, is_past_estimated=True) if last_used_at else None,
        immunity=_immunity(importance, recalls),
        details=(
            ("Category", category),
            ("Importance", importance),
            ("Recalls", recalls),
            ("Edges", edge_count),
            ("Source", source),
            ("Tags", str(tags or "").strip("[]").replace('"', "").replace(",", ", ")),
        ),
    )


def _immunity(importance: int, recalls: int) -> str:
    if importance >= IMMUNE_IMPORTANCE:
        return f"its importance is {importance}"
    return f"it was recalled {recalls} times" if recalls >= IMMUNE_RECALLS else ""


def integer(value: object) -> int:
    return int(value) if isinstance(value, int | float) and math.isfinite(value) else 0


def format_time(moment: datetime) -> str:
    """The one spelling that every Mnemon reads. Some others make `recall` fail for the whole store."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
