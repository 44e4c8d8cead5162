"""The store file, `<agent id>.json`: where it is, and how it is read and edited.

    document = read(path)          # takes no lock and creates nothing
    with edit(path) as store:      # locked, and read afresh
        store.remove("m_003")
        store.save()               # nothing is written without this

`records` reads the fields of one memory. Every failure is a StoreFileError.
"""

from __future__ import annotations

import codecs
import json
import os
import re
import stat

from . import decisions, disk, records
from .errors import Damaged, StoreFileError, explain_decode_error
from .locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Union

    from .records import Record

    AnyPath = Union[str, os.PathLike[str]]

FOLDER_NAME = "context-decay"
SUFFIX = ".json"
MAX_BYTES = 128 * 2**20
MAX_DEPTH = 64
_MAX_NAME_BYTES = 240  # Leaves room, within 255 bytes, for the names of the draft and the archive.
_ESCAPED = '%/\\:*?"<>|'


def data_folder(librefang_home: AnyPath) -> str:
    """The original plugin's folder, so that its memories carry over."""
    return os.path.join(librefang_home, "plugins", FOLDER_NAME)


def store_path(folder: AnyPath, agent_id: str) -> str:
    """Unsafe characters are escaped as %XX, so that no agent id leads out of the folder."""
    escaped = "".join(f"%{ord(c):02X}" if c in _ESCAPED or c < " " else c for c in agent_id)
    name = ("%2E" + escaped[1:] if escaped.startswith(".") else escaped) + SUFFIX
    if not agent_id or not name.isprintable() or len(name.encode()) > _MAX_NAME_BYTES:
        raise StoreFileError(f"The agent id {agent_id!a:.60} cannot name a store file.")
    return os.path.join(folder, name)


def agent_id_of(path: AnyPath) -> str:
    name = os.path.basename(path).removesuffix(SUFFIX)
    return re.sub("%([0-7][0-9A-F])", lambda found: chr(int(found[1], 16)), name)


def store_paths(folder: AnyPath) -> list[str]:
    """Sorted, and empty when there is no such folder."""
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise os_failure("search", folder, error) from error
    return [os.path.join(folder, n) for n in names if n.endswith(SUFFIX) and not n.startswith(".")]


def sidecar_path(path: AnyPath, suffix: str) -> str:
    """The store's lock or archive. They are in a hidden folder, so that no tool takes them for stores."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(folder, ".mnemon-gc", name.removesuffix(SUFFIX) + suffix)


def os_failure(verb: str, path: AnyPath, error: OSError) -> StoreFileError:
    return StoreFileError(f"Cannot {verb} {os.fspath(path)}: {error.strerror or error}.")


class Document:
    """A store's contents. Each of `memories` has an id, content, a float confidence and an access_count."""

    def __init__(self, path: AnyPath, raw: bytes | None) -> None:
        self.path = os.path.abspath(path)
        self.root: dict[str, Any] = {"memories": []} if raw is None else _parse(raw, self.path)
        self.memories: list[Record] = self.root["memories"]

    def find(self, memory_id: str) -> Record | None:
        return next((record for record in self.memories if record["id"] == memory_id), None)

    def texts(self) -> dict[str, str]:
        return {record["id"]: record["content"] for record in self.memories}

    def next_id(self) -> str:
        """An id that no memory in this store has had, whether live, pruned or purged."""
        return f"m_{max(self._highest_live(), self._highest_removed()) + 1:03d}"

    def add(self, record: Record) -> None:
        """Adds a memory, or puts a removed one back in its place by number."""
        if self.find(records.normalise(record)["id"]):
            raise StoreFileError(f"{self.path} already has a memory {record['id']}.")
        number = _id_number(record["id"])
        later = (at for at, other in enumerate(self.memories) if 0 < number < _id_number(other["id"]))
        self.memories.insert(next(later, len(self.memories)), record)
        if number >= self._highest_removed():
            self.set_metadata("last_id", None)

    def remove(self, *memory_ids: str) -> None:
        """Records the highest removed id as `last_id`, so that no id is used again."""
        texts = self.texts()
        if missing := [memory_id for memory_id in memory_ids if memory_id not in texts]:
            raise StoreFileError(f"{self.path} has no memory {missing[0]}.")
        gone = set(memory_ids)
        self.memories[:] = [record for record in self.memories if record["id"] not in gone]
        highest = max(map(_id_number, gone), default=0)
        if highest > max(self._highest_live(), self._highest_removed()):
            self.set_metadata("last_id", highest)

    def metadata(self, name: str) -> object:
        """One of our fields for the whole store, kept under `mnemon_gc` at the top level."""
        return decisions.our_fields(self.root).get(name)

    def set_metadata(self, name: str, value: object) -> None:
        decisions.set_field(self.root, name, value)

    def _highest_live(self) -> int:
        return max((_id_number(record["id"]) for record in self.memories), default=0)

    def _highest_removed(self) -> int:
        number = self.metadata("last_id")
        return number if isinstance(number, int) else 0


class Edit(Document):
    """A store under its lock, until the `with` block ends."""

    def __init__(self, path: AnyPath, lock: Lock, confined: bool) -> None:
        self._raw = _read_bytes(path)
        super().__init__(path, self._raw)
        self._lock, self.confined = lock, confined
        for holder in (self.root, *self.memories):
            if decisions.our_fields(holder).get("version", decisions.VERSION) != decisions.VERSION:
                raise Damaged(f"{self.path} was written by a newer Mnemon GC. Upgrade to change it.")

    def __enter__(self) -> Edit:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def save(self) -> None:
        """Writes atomically and durably, with the JSON formatted as the original plugin formats it."""
        # UTF-8 cannot encode a lone surrogate. `backslashreplace` writes it as a valid JSON escape.
        raw = json.dumps(self.root, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace")
        if raw == self._raw:
            return
        if _read_bytes(self.path) != self._raw:
            raise StoreFileError(f"{self.path} was just changed by a program that takes no lock. Try again.")
        try:
            disk.replace(self.path, raw, self.confined)
        except OSError as error:
            raise os_failure("write", self.path, error) from error
        self._raw = raw


def read(path: AnyPath) -> Document:
    """A missing file gives an empty document."""
    return Document(path, _read_bytes(path))


def edit(path: AnyPath, timeout: float = 10.0, confined: bool = False) -> Edit:
    """For a `with` block, and not re-entrant. Hooks are `confined`: see `disk`."""
    lock = take_lock(path, timeout, confined)
    try:
        return Edit(path, lock, confined)
    except BaseException:
        lock.release()
        raise


def take_lock(path: AnyPath, timeout: float = 10.0, confined: bool = False) -> Lock:
    """Guards the store and its archive."""
    lock_path = sidecar_path(path, ".lock")
    try:
        disk.make_folder(os.path.dirname(lock_path), confined)
        return Lock(lock_path, timeout, confined)
    except TimeoutError:
        raise StoreFileError(f"{os.fspath(path)} is still locked after {timeout:g} s. Try again.") from None
    except OSError as error:
        raise os_failure("lock", path, error) from error


def _id_number(memory_id: str) -> int:
    digits = memory_id[2:]
    return int(digits) if memory_id.startswith("m_") and digits.isdecimal() and len(digits) < 19 else 0


def _read_bytes(path: AnyPath) -> bytes | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Damaged(f"{os.fspath(path)} is not a file.")
        if status.st_size > MAX_BYTES:
            raise Damaged(f"{os.fspath(path)} is over {MAX_BYTES // 2**20} MB, too large for a store.")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        if os.path.islink(path):
            raise Damaged(f"{os.fspath(path)} links to a file that is missing.") from None
        return None
    except OSError as error:
        raise os_failure("read", path, error) from error


def _parse(raw: bytes, path: str) -> dict[str, Any]:
    try:
        if not raw.removeprefix(codecs.BOM_UTF8).strip():
            raise ValueError("it is empty")
        return _validated(json.loads(raw))  # Given bytes, json detects UTF-16 and skips a BOM.
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError as error:
        cause = explain_decode_error(error)[1]
    except RecursionError:
        cause = f"it is nested over {MAX_DEPTH} levels deep"
    except ValueError as error:
        cause = str(error)
    raise Damaged(f"{path} is damaged: {cause}. It was left as it is.")


def _validated(root: Any) -> dict[str, Any]:
    if not isinstance(root, dict) or not isinstance(root.get("memories"), list):
        raise ValueError('it has no "memories" list')
    _check_depth(root)
    ids = set()
    for position, record in enumerate(root["memories"], 1):
        try:
            memory_id = records.normalise(record)["id"]
        except ValueError as error:
            raise ValueError(f"memory {position} {error}") from None
        if memory_id in ids:
            raise ValueError(f"two memories have the id {memory_id!r:.40}")
        ids.add(memory_id)
    return root


def _check_depth(root: dict[str, Any]) -> None:
    """Writing JSON recurses deeper than reading, so a deeply nested store could load and fail to save."""
    level: list[Any] = [root]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    if level:
        raise RecursionError
