"""Memories that pruning or the cap dropped, one JSON line each, appended before the store is saved.

A crash between the two writes leaves a line for a memory that is still live. Such a line is not listed.
"""

from __future__ import annotations

import json
import os

from . import decisions, disk, formula, records, storefile, times
from .digests import short_digest
from .errors import StoreFileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from datetime import datetime

    from .records import Record
    from .storefile import AnyPath, Document, Edit

VERSION = 1
PRUNED = "pruned"
CAP = "cap"


class Dropped:
    """One archived memory. `why` is PRUNED or CAP. Memories dropped in the same turn have the same `at`."""

    def __init__(self, key: str, at: datetime, why: str, record: Record) -> None:
        self.key, self.at, self.why, self.record = key, at, why, record


def path_of(store_path: AnyPath) -> str:
    return storefile.sidecar_path(store_path, ".archive")


def drop(store: Edit, to_drop: Sequence[tuple[Record, str]], now: datetime) -> None:
    """Archives each (record, why) and takes it out of `store`, which the caller then saves."""
    at, lines = times.to_iso(now), []
    for record, why in to_drop:
        key = short_digest(os.path.basename(store.path), record["id"], _identity(record), at)
        lines.append(_encode_line({"version": VERSION, "key": key, "at": at, "why": why, "record": record}))
    try:
        disk.append_lines(path_of(store.path), b"".join(lines), store.confined)
    except OSError as error:
        raise storefile.os_failure("write", path_of(store.path), error) from error
    store.remove(*(record["id"] for record, _ in to_drop))


def dropped(store: Document) -> list[Dropped]:
    """Oldest first. Takes no lock and creates nothing."""
    latest = {_identity(entry.record): entry for _, entry in _read_lines(store.path) if entry}
    for record in store.memories:
        latest.pop(_identity(record), None)
    return sorted(latest.values(), key=lambda entry: entry.at)


def unreadable_lines(store_path: AnyPath) -> int:
    """Counts the lines that are damaged or from a newer version. They stay in the file."""
    return sum(entry is None for _, entry in _read_lines(store_path))


def bring_back(store: Edit, key: str, now: datetime) -> str:
    """Restores a memory at confidence 0.8, unmarked. Returns its id, which is new if the old is taken."""
    entry = next((entry for entry in dropped(store) if entry.key == key), None)
    if entry is None:
        raise StoreFileError("That memory is no longer in the archive.")
    record = entry.record
    if store.find(record["id"]):
        record["id"] = store.next_id()
    records.use(record, formula.INITIAL_CONFIDENCE, now)
    decisions.set_field(record, "marks", None)
    store.add(record)
    store.save()
    # Remove lines by identity and not by key, since a crash can leave an earlier line for the same memory.
    lines, restored = _read_lines(store.path), _identity(record)
    _rewrite(store.path, [line for line, other in lines if not other or _identity(other.record) != restored])
    return str(record["id"])


def erase(store_path: AnyPath, texts: Collection[str]) -> None:
    """Removes these texts for good. Takes the lock itself, and works even if the store is damaged."""
    if not os.path.exists(path_of(store_path)):
        return
    lock = storefile.take_lock(store_path)
    try:
        lines = _read_lines(store_path)
        kept = [_erased_line(line, entry, texts) for line, entry in lines]
        if kept != [line for line, _ in lines]:
            _rewrite(store_path, kept)
    finally:
        lock.release()


def _erased_line(line: bytes, entry: Dropped | None, texts: Collection[str]) -> bytes:
    if entry is None:
        spellings = (json.dumps(t, ensure_ascii=escaped)[1:-1] for t in texts for escaped in (True, False))
        return b"" if any(spelling.encode() in line for spelling in spellings) else line
    if entry.record["content"].encode("utf-8", "replace").decode() in texts:
        return b""
    if not decisions.marks(entry.record):
        return line
    # A mark may quote an erased successor, so remove marks. Restoring the memory would remove them anyway.
    decisions.set_field(entry.record, "marks", None)
    return _encode_line({**json.loads(line), "record": entry.record})


def _identity(record: Record) -> str:
    """Identifies a memory without its id, which a restore may change."""
    return short_digest(
        record["content"], str(record.get("created")), str(decisions.our_fields(record).get("peer", ""))
    )


def _encode_line(fields: Record) -> bytes:
    return json.dumps(fields, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def _parse_line(line: bytes) -> Dropped | None:
    try:
        fields = json.loads(line)
        at = times.parse(fields["at"])
        if fields["version"] == VERSION and at:
            return Dropped(str(fields["key"]), at, str(fields["why"]), records.normalise(fields["record"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return None


def _read_lines(store_path: AnyPath) -> list[tuple[bytes, Dropped | None]]:
    try:
        with open(path_of(store_path), "rb") as file:
            return [(line, _parse_line(line)) for line in file if line.strip()]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise storefile.os_failure("read", path_of(store_path), error) from error


def _rewrite(store_path: AnyPath, lines: Sequence[bytes]) -> None:
    try:
        disk.replace(path_of(store_path), b"".join(lines), confined=False)
    except OSError as error:
        raise storefile.os_failure("write", path_of(store_path), error) from error
