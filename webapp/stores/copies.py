"""Keeps a correction or an undo from making an exact copy that would take or change another entry's id."""

from collections.abc import Iterable, Sequence

from webapp.domain import Capture, Memory
from webapp.errors import Refused
from webapp.stores import entry_ids


def require_unique(text: str, memories: Iterable[Memory]) -> None:
    if any(memory.text == text for memory in memories):
        raise Refused("Another entry has exactly this text. Mark one of the two instead.")


def require_undoable(entries: Sequence[tuple[str, str]], now_id: str, before: Capture) -> None:
    """`entries` has each place and text. `before` is the corrected entry as it was."""
    entry_ids.require_earliest_copies(entries, [now_id])
    ids = entry_ids.ids_of(entries)
    at = ids.index(now_id)
    old = entries[at][0], before.text
    if before.id in ids or old in entries[:at]:
        holder = ids[entries.index(old)]
        raise Refused(f"Its old text is in the store again, as {holder[:8]}. Purge or correct that first.")


def index_before(copy: str | None, ids: Sequence[str], index: int) -> int:
    """Where a returning entry goes: at `index`, but before its first live copy, which keeps its id so."""
    return min(index, ids.index(copy)) if copy in ids else index
