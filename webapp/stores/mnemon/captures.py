"""The rows that a purge removes, and how they are saved.

A memory has tens of ordinary edges, so they are saved in its record as bare rows. Only marks become `Edge`s.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from webapp.domain import Capture, Edge
from webapp.stores.base import StoreChanged
from webapp.stores.mnemon import marks, row_json


@dataclass(frozen=True)
class Rows:
    insights: dict[str, dict[str, Any]]
    """The live ones, by id."""
    edge_columns: list[str]
    edges: list[tuple[Any, ...]]
    """Each with its rowid after its columns."""


def from_rows(memory_ids: Sequence[str], rows: Rows, user_version: int) -> list[Capture]:
    if not rows.insights.keys() >= set(memory_ids):
        raise StoreChanged
    source, target, kind = map(rows.edge_columns.index, ("source_id", "target_id", "edge_type"))
    order, never = {memory_id: at for at, memory_id in enumerate(memory_ids)}, len(memory_ids)
    marking: list[list[Edge]] = [[] for _ in memory_ids]
    plain: list[list[tuple[Any, ...]]] = [[] for _ in memory_ids]
    for edge in rows.edges:
        owner = min(order.get(edge[source], never), order.get(edge[target], never))
        if edge[kind] in marks.TYPES and marks.to_mark(
            row := dict(zip(rows.edge_columns, edge, strict=False))
        ):
            marking[owner].append(marks.to_edge(row))
        else:
            plain[owner].append(edge[:-1])
    captures = []
    for memory_id, its_marks, edges in zip(memory_ids, marking, plain, strict=True):
        row = rows.insights[memory_id]
        record = {
            "user_version": user_version,
            "row": row_json.dump(row),
            "columns": rows.edge_columns,
            "edges": edges,
        }
        captures.append(Capture(memory_id, _text(row["content"]), row_json.dump(record), tuple(its_marks)))
    return captures


def saved_row(capture: Capture, user_version: int) -> dict[str, Any]:
    record = json.loads(capture.record)
    row = row_json.load(record["row"])
    if record["user_version"] != user_version:
        row.pop("embedding", None)  # Versions store floats of different widths.
    return row


def saved_edges(capture: Capture) -> list[Edge]:
    """Empty for a record with no `edges`, whose edges are all in the journal's own table."""
    record = json.loads(capture.record)
    return [
        marks.to_edge(dict(zip(record["columns"], edge, strict=True))) for edge in record.get("edges", ())
    ]


def _text(content: object) -> str:
    return content.decode("utf-8", "replace") if isinstance(content, bytes) else str(content or "")
