"""A store's file that a Node program reads afresh for each operation, and rewrites whole."""

import json
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar

from webapp import files
from webapp.decay import disk
from webapp.decay.errors import explain_decode_error
from webapp.domain import Store
from webapp.errors import Refused, StoreError
from webapp.stores.base import StoreChanged

LARGEST_FILE = 16 * 2**20
MOST_MEMORIES = 50_000
ORDER_MARK = "\ufeff"

Parsed = TypeVar("Parsed")


class Damaged(Exception):
    """Raised by a parser, with what is wrong."""


def require_few_enough(memories: int) -> None:
    if memories > MOST_MEMORIES:
        raise Damaged(f"it has more than {MOST_MEMORIES:,} memories")


class NodeFile(Generic[Parsed]):
    def __init__(self, store: Store, parse: Callable[[str], Parsed]) -> None:
        self._store, self._parse = store, parse
        self._raw, self._order_mark = b"", ""
        self._parsed: Parsed | None = None
        self._fingerprint: Hashable | None = None

    def read(self) -> Parsed:
        """Parses it again only if it has changed, since the rules ask about each memory several times."""
        fingerprint = files.fingerprint(self._store.path)
        if self._parsed is None or fingerprint is None or fingerprint != self._fingerprint:
            raw = self._on_disk()
            if self._parsed is None or raw != self._raw:
                self._parsed = self._load(raw)
            self._fingerprint = fingerprint
        return self._parsed

    def checked(self, check: Callable[[], None]) -> Parsed:
        """The file as `check` saw it. The check reads it again, and its program may write meanwhile."""
        parsed = self.read()
        check()
        if self.read() is not parsed:
            raise StoreChanged
        return parsed

    def warning(self, program: str) -> str:
        if not self._order_mark:
            return ""
        return (
            f"{self._store.key}: {program} cannot load {self._store.path}, which starts with a byte order "
            "mark. Save it as plain UTF-8."
        )

    def replace(self, text: str, derive: Callable[[Parsed], Mapping[Path, bytes]] = lambda new: {}) -> None:
        """Writes the derived files first. Raises StoreChanged if the file is not as it was last read."""
        path, raw = self._store.path, (self._order_mark + text).encode(files.encoding_of(self._raw))
        try:
            if len(raw) > LARGEST_FILE:
                raise Damaged(f"it is larger than {LARGEST_FILE >> 20} MB")
            contents = {**derive(self._parse(text)), path: raw}
        except Damaged as error:
            raise Refused(f"After this change, we could not read {path}: {error}.") from error
        try:
            with ExitStack() as cleanup:
                drafts = {}
                for path, content in contents.items():
                    drafts[path] = disk.write_draft(str(path), content, confined=False)
                    cleanup.callback(disk.discard, drafts[path])
                self._fingerprint = None
                if self._on_disk() != self._raw:
                    raise StoreChanged
                for path, draft in drafts.items():
                    disk.commit(draft, str(path))
        except OSError as error:
            raise StoreError(f"{path} cannot be written: {error.strerror}.") from error

    def _load(self, raw: bytes) -> Parsed:
        try:
            text = raw.decode(files.encoding_of(raw))
            parsed = self._parse(text.removeprefix(ORDER_MARK))
        except UnicodeDecodeError as error:
            raise self._unreadable(explain_decode_error(error)[1]) from error
        except Damaged as error:
            raise self._unreadable(str(error)) from error
        self._raw, self._order_mark = raw, ORDER_MARK * text.startswith(ORDER_MARK)
        return parsed

    def _on_disk(self) -> bytes:
        try:
            return files.read_at_most(self._store.path, LARGEST_FILE)
        except OSError as error:
            raise self._unreadable(str(error.strerror)) from error

    def _unreadable(self, cause: str) -> StoreError:
        return StoreError(f"{self._store.key} cannot be read: {self._store.path}: {cause}.")


def loads(text: str, first_line: int = 1) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1:,}, column {error.colno:,}"
        raise Damaged(f"it is not valid JSON at {place}") from error
    except (ValueError, RecursionError) as error:
        raise Damaged("its JSON is nested too deeply, or has a number that is too long") from error
