"""Marks as edges.

Mnemon's own mark is a `supersedes` edge from new to old. The original GC plugin's, for stores without that
type, is a `causal` edge from old to new with `"superseded": true`. What we add to either goes in the edge's
metadata, as strings, since that is all that `mnemon link --meta` takes.
"""

import json
from collections.abc import Mapping
from typing import Any

from webapp.domain import Edge, Mark, names_the_person, storable
from webapp.stores.mnemon import row_json
from webapp.stores.times import parse_time

Row = Mapping[str, Any]

TYPES = ("supersedes", "causal")
MAY_BE_MARK = "(edge_type = 'supersedes' OR (edge_type = 'causal' AND metadata LIKE '%superseded%'))"
_FORMAT = "1"
_ORIGINAL_EDGE = "gc_before"


def _metadata(row: Row) -> dict[str, Any]:
    try:
        parsed = json.loads(row.get("metadata") or "{}")
    except (ValueError, TypeError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def to_mark(row: Row) -> Mark | None:
    if row["edge_type"] not in TYPES:
        return None
    metadata = _metadata(row)
    if row["edge_type"] == "supersedes":
        old, new = row["target_id"], row["source_id"]
    elif metadata.get("superseded") is True or metadata.get("superseded") == "true":
        old, new = row["source_id"], row["target_id"]
    else:
        return None
    by = _text(metadata.get("gc_by")) or _other_author(row, metadata)
    return Mark(
        old=old,
        new=new,
        by=by,
        is_by_person=names_the_person(by),
        reason=_text(metadata.get("reason")),
        at=parse_time(metadata.get("gc_at") or row.get("created_at")),
        texts_digest=_text(metadata.get("gc_texts")),
        loses=_text(metadata.get("gc_loses")),
    )


def _other_author(row: Row, metadata: Row) -> str:
    if creator := _text(metadata.get("created_by")):
        return f"the agent ({creator})"
    return "the agent" if row["edge_type"] == "supersedes" else "the dsh-mnemon-gc plugin"


def key_of(mark: Mark, native: bool) -> tuple[str, str, str]:
    return (mark.new, mark.old, "supersedes") if native else (mark.old, mark.new, "causal")


def metadata_for(mark: Mark, native: bool, existing: Row | None) -> str:
    """The mark's metadata, merged with that of an existing edge between the same ends."""
    metadata = _metadata(existing) if existing else {}
    if existing and not native and _ORIGINAL_EDGE not in metadata and (plain := without_mark(existing)):
        metadata[_ORIGINAL_EDGE] = row_json.dump({"metadata": plain["metadata"]})
    ours = {
        "gc_format": _FORMAT,
        "gc_by": mark.by,
        "gc_at": mark.at.isoformat(timespec="seconds") if mark.at else "",
        "gc_texts": mark.texts_digest,
        "gc_loses": mark.loses,
    }
    metadata = {key: value for key, value in metadata.items() if key not in ours}
    metadata |= {key: value for key, value in (ours | {"reason": mark.reason}).items() if value}
    if not native:
        metadata["superseded"] = True
    return json.dumps(metadata, separators=(",", ":"))


def without_mark(row: Row) -> dict[str, Any] | None:
    """The edge as it would be if it marked nothing, or None if the mark is all there is to it."""
    if to_mark(row) is None:
        return dict(row)
    if row["edge_type"] == "supersedes":
        return None
    metadata = _metadata(row)
    if _ORIGINAL_EDGE in metadata:
        return {**row, **row_json.load(metadata[_ORIGINAL_EDGE])}
    rest = {key: value for key, value in metadata.items() if key != "superseded" and key[:3] != "gc_"}
    # The plugin's own edges weigh 1.0. Another weight means that it wrote over an ordinary edge.
    if set(rest) <= {"reason"} and row["weight"] == 1.0:
        return None
    return {**row, "metadata": json.dumps(rest, separators=(",", ":"))}


def to_edge(row: Row) -> Edge:
    mark = to_mark(row)
    plain = without_mark(row) if mark else None
    return Edge(
        source=row["source_id"],
        target=row["target_id"],
        data=_edge_data(row),
        marks=mark.old if mark else None,
        unmarked=_edge_data(plain) if plain else None,
    )


def to_row(edge: Edge) -> dict[str, Any]:
    return {**row_json.load(edge.data), "source_id": edge.source, "target_id": edge.target}


def _edge_data(row: Row) -> str:
    return row_json.dump({key: value for key, value in row.items() if key not in ("source_id", "target_id")})
