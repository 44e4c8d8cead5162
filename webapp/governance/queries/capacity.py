"""What would free the most room in a store that is near or over its cap."""

from typing import Any

from webapp.governance.store_state import StoreState

_MOST_NAMED = 5


def nearly_full(state: StoreState) -> dict[str, Any] | None:
    """`ids` are the largest of the memories that are marked, suggested or flagged as stale, else of all."""
    capacity, memories = state.snapshot.capacity, state.snapshot.memories
    if capacity is None or not capacity.is_nearly_full:
        return None
    suggested = (old_id for old_id, finding in state.open_findings.items() if finding.verdict.suggested)
    flagged = (flag.memory.id for flag in state.flags if flag.kind in ("status", "expired", "junk"))
    stale = [
        m for m in map(memories.__getitem__, {*state.marks, *suggested, *flagged}) if not state.immunity(m)
    ]
    candidates = stale or (list(memories.values()) if capacity.measures_text else [])
    largest = sorted(candidates, key=lambda memory: (-len(memory.text), memory.id))[:_MOST_NAMED]
    return {
        "used": capacity.used,
        "limit": capacity.limit,
        "unit": capacity.unit,
        "stale": len(stale),
        "frees": capacity.freed_by([memory.text for memory in stale]),
        "ids": [memory.id for memory in largest],
    }
