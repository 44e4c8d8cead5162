"""MoME's folder: a JSON list of records per expert, written so that the original plugin can still read it.

Nearly all of a file is the original's vectors, which we never use. They are copied as bytes and never parsed,
which makes reading about 3 times and writing about 20 times faster.
"""

import codecs
import json
import locale
import re
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webapp import files
from webapp.decay import decisions
from webapp.decay.errors import explain_decode_error
from webapp.domain import EXPERTS, digest
from webapp.errors import StoreError

Record = dict[str, Any]
"""As read, it has a `text` that is a string and an `id` that is a string or a whole number."""
Stamp = tuple[int, ...] | None

MAX_BYTES = 1 << 30
MAX_DEPTH = 64
MAX_FACT = 10_000
LOCK_SECONDS = 10.0
_RETRY_DELAY_SECONDS = 0.3
_RETRY_TIMEOUT_SECONDS = 6.0
_VECTOR_START = re.compile(rb'"embedding"\s*:\s*\[')
_VECTOR_BYTES = b"0123456789+-.eE, \t\r\n"


@dataclass(frozen=True, slots=True, repr=False)
class StoredVector:
    """A record's `embedding`, as raw JSON. Use `to_json` on anything that holds one."""

    raw_json: bytes


ZERO_VECTOR = StoredVector(b"[" + b",".join([b"0.0"] * 384) + b"]")
_REQUIRED = {"embedding": ZERO_VECTOR, "access_count": 0}


def new_record(text: str, peer: str = "") -> Record:
    record = {
        "id": str(uuid.uuid4()),
        "text": text,
        "embedding": ZERO_VECTOR,
        "timestamp": time.time(),
        "access_count": 0,
    }
    decisions.set_field(record, "peer", peer)
    return record


def id_of(record: Record) -> str:
    return str(record["id"])


def to_json(value: object) -> str:
    """JSON for a value that holds records. After `json.loads`, `MomeFolder.write` accepts them again."""
    return _serialised(value, escaped=True).decode("ascii")


class MomeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, hermes_home: Path) -> "MomeFolder":
        return cls(hermes_home / "mome_store")

    def file(self, expert: str) -> Path:
        if expert not in EXPERTS:
            raise ValueError(f"{expert!r} is not an expert")
        return self.path / f"{expert}.json"

    def stamp(self, expert: str) -> Stamp:
        """Changes whenever the expert's file does. None when there is no file."""
        try:
            stat = self.file(expert).stat()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"{self.file(expert)} cannot be read: {error.strerror}.") from error
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns

    def fingerprint(self) -> tuple[Stamp, ...]:
        return tuple(self.stamp(expert) for expert in EXPERTS)

    def read(self, expert: str) -> list[Record]:
        """Oldest first. Creates nothing and takes no lock."""
        path = self.file(expert)
        deadline = time.monotonic() + _RETRY_TIMEOUT_SECONDS
        while True:
            stamp = self.stamp(expert)
            try:
                return _records(_parsed(_contents(path)), expert)
            except _Damaged as damage:
                # The original writes in place, so retry for as long as the file keeps changing.
                if isinstance(damage, _Incomplete) and time.monotonic() < deadline:
                    time.sleep(_RETRY_DELAY_SECONDS)
                    if self.stamp(expert) != stamp:
                        continue
                raise StoreError(f"{path} is damaged: {damage}. It was left as it is.") from damage

    def locked(self) -> AbstractContextManager[None]:
        """Keeps out our other threads and processes. The original MoME takes no lock."""
        return files.locked(self.path / ".mnemon-gc.lock", LOCK_SECONDS, self.path, StoreError)

    def write(self, expert: str, records: Sequence[Record]) -> None:
        """Replaces the file, atomically and durably. Hold `locked()` from the read to this write."""
        # The original fails on a file in which any record lacks a required key. Missing ones go last.
        complete = [record | _REQUIRED | record for record in records]
        # The original reads in the locale's encoding. Unless that is UTF-8, only ASCII escapes are safe.
        escaped = codecs.lookup(locale.getencoding()).name != "utf-8"
        contents = _serialised(complete, escaped)
        if len(contents) > MAX_BYTES:
            raise StoreError(f"{self.file(expert)} is full: it may not pass {MAX_BYTES >> 20:,} MB.")
        try:
            files.write_atomically(self.file(expert), contents, keep_access=True)
        except OSError as error:
            raise StoreError(f"{self.file(expert)} cannot be written: {error.strerror}.") from error


class _Damaged(Exception):
    pass


class _Incomplete(_Damaged):
    """Damage that may only be a write in progress."""


def _contents(path: Path) -> bytes:
    try:
        return files.read_at_most(path, MAX_BYTES)
    except FileNotFoundError:
        if path.is_symlink():
            raise StoreError(f"{path} cannot be read: it links to a file that is not there.") from None
        return b"[]"
    except OSError as error:
        raise StoreError(f"{path} cannot be read: {error.strerror}.") from error


def _parsed(raw: bytes) -> object:
    try:
        token = uuid.uuid4().hex
        skeleton, vectors = _without_vectors(files.decode(raw).encode(), token)
        return json.loads(
            skeleton.decode(), object_hook=lambda found: vectors[found[token]] if token in found else found
        )
    except UnicodeDecodeError as error:
        raise _Incomplete(explain_decode_error(error)[1]) from error
    except RecursionError as error:
        raise _Damaged("it is nested too deeply") from error
    except json.JSONDecodeError as error:
        removed = vectors[: error.doc.count(token, 0, error.pos)]
        line = error.lineno + sum(vector.raw_json.count(b"\n") for vector in removed)
        raise _Incomplete(f"it is not valid JSON at line {line:,}") from error
    except ValueError as error:
        raise _Damaged("it holds a number that is too long") from error


def _without_vectors(raw: bytes, token: str) -> tuple[bytes, list[StoredVector]]:
    """Replaces each vector with `{token: position}`. Text never matches, since its quotes are escaped."""
    pieces: list[bytes] = []
    vectors: list[StoredVector] = []
    copied = searched = 0
    while (found := _VECTOR_START.search(raw, searched)) and (end := raw.find(b"]", found.end()) + 1):
        start, searched = found.end() - 1, end
        raw_json = raw[start:end]
        if raw_json.translate(None, _VECTOR_BYTES) == b"[]":
            pieces += raw[copied:start], f'{{"{token}":{len(vectors)}}}'.encode()
            vectors.append(StoredVector(raw_json))
            copied = end
    return b"".join([*pieces, raw[copied:]]), vectors


def _records(document: object, expert: str) -> list[Record]:
    if not isinstance(document, list):
        raise _Damaged("it is not a list of memories")
    seen: Counter[str] = Counter()
    for number, record in enumerate(document, 1):
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise _Damaged(f"record {number} has no text")
        if _is_deeper(record, MAX_DEPTH):
            raise _Damaged(f"record {number} is nested too deeply")
        if record.get("id") in (None, ""):
            # The original allows a record with no id. Derive one that is the same at every read.
            seen[record["text"]] += 1
            record["id"] = str(uuid.UUID(digest(expert, record["text"], str(seen[record["text"]]))))
        elif type(record["id"]) not in (str, int):
            raise _Damaged(f"the id of record {number} is not text")
    return document


def _is_deeper(value: dict[str, Any] | list[Any], levels: int) -> bool:
    children = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(c, levels - 1) for c in children if isinstance(c, (dict, list)))


def _serialised(value: object, escaped: bool) -> bytes:
    token = uuid.uuid4().hex
    vectors: list[bytes] = []

    def placeholder(vector: object) -> str:
        if not isinstance(vector, StoredVector):
            raise TypeError(f"{type(vector).__name__} cannot go in a record")
        vectors.append(vector.raw_json)
        return token

    text = json.dumps(value, indent=2, ensure_ascii=escaped, default=placeholder)
    # Half a surrogate pair has no UTF-8, and Python's escape for it is also JSON's.
    pieces = text.encode("utf-8", "backslashreplace").split(f'"{token}"'.encode())
    return b"".join(part for pair in zip(pieces, [*vectors, b""], strict=True) for part in pair)
