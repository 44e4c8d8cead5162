"""Ids for entries that have none. An id comes from the text, so it outlasts edits elsewhere in the store."""

from collections import Counter
from collections.abc import Collection, Sequence

from webapp.domain import digest
from webapp.errors import Refused

_FROM_TEXT = 6


def id_of(place: str, text: str, later_copies: int = 0) -> str:
    """`place` tells equal texts apart that are not copies: a file's name, for example."""
    return digest(text)[:_FROM_TEXT] + digest(place, text, str(later_copies))[:6]


def text_key(entry_id: str) -> str:
    """The same for entries that have the same text, wherever they stand."""
    return entry_id[:_FROM_TEXT]


def ids_of(entries: Sequence[tuple[str, str]]) -> list[str]:
    """For each (place, text). Copies are counted from the end, so that purging the first renames no other."""
    later = Counter(entries)
    ids = []
    for entry in entries:
        later[entry] -= 1
        ids.append(id_of(*entry, later[entry]))
    return ids


def require_earliest_copies(entries: Sequence[tuple[str, str]], changing: Collection[str]) -> None:
    """An earlier copy that stayed would take over the id, and with it the decisions, of the one that went."""
    staying: dict[tuple[str, str], str] = {}
    for entry, entry_id in zip(entries, ids_of(entries), strict=True):
        if entry_id not in changing:
            staying.setdefault(entry, entry_id)
        elif entry in staying:
            raise Refused(f"Exact copies go from the top. Purge or correct {staying[entry]} in its place.")
