"""Changes to several files of a store, which are prepared in full before the first is made."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from webapp import files
from webapp.decay import disk
from webapp.errors import StoreError
from webapp.stores.base import StoreChanged
from webapp.stores.markdown import listing
from webapp.stores.markdown.reader import MarkdownReader


class SavedFile(TypedDict):
    text: str
    encoding: str
    mode: int
    modified_ns: int
    link: str
    """Where it points, if it is a symbolic link."""


class Staged:
    """Files change in the order of their last `write`, `delete` or `bring_back`."""

    def __init__(self, reader: MarkdownReader) -> None:
        self._reader = reader
        self._seen: dict[str, bytes | None] = {}
        self._wanted: dict[str, bytes | None] = {}
        self._returning: dict[str, SavedFile] = {}
        self.modified_ns: dict[str, int] = {}

    def exists(self, name: str) -> bool:
        return self._bytes(name) is not None

    def text(self, name: str) -> str:
        """Empty for a file that does not exist."""
        with listing.reading(self._reader.store, self._reader.root / name):
            return listing.text_of(self._bytes(name) or b"")

    def write(self, name: str, text: str) -> None:
        self._want(name, text.encode(files.encoding_of(self._bytes(name) or b"")))

    def delete(self, name: str) -> SavedFile:
        path, text = self._reader.root / name, self.text(name)
        encoding = files.encoding_of(self._bytes(name) or b"")
        self._want(name, None)
        with listing.reading(self._reader.store, path):
            about, link = path.stat(), str(path.readlink()) if path.is_symlink() else ""
        return SavedFile(
            text=text,
            encoding=encoding,
            mode=stat.S_IMODE(about.st_mode),
            modified_ns=about.st_mtime_ns,
            link=link,
        )

    def bring_back(self, name: str, saved: SavedFile) -> None:
        self._want(name, saved["text"].encode(saved["encoding"]))
        self._returning[name], self.modified_ns[name] = saved, saved["modified_ns"]

    def put_last(self, name: str) -> None:
        if name in self._wanted:
            self._want(name, self._wanted[name])

    def commit(self) -> None:
        """No agent takes a lock for these files, so each is compared once more just before the renames."""
        changed = {name: content for name, content in self._wanted.items() if content != self._seen[name]}
        with ExitStack() as cleanup:
            drafts = {}
            for name, content in changed.items():
                with self._writing(name) as path:
                    if drafted := self._draft(name, path, content):
                        drafts[name] = drafted
                        cleanup.callback(disk.discard, drafted)
            if any(self._on_disk(name) != self._seen[name] for name in changed):
                raise StoreChanged
            for name, content in changed.items():
                with self._writing(name) as path:
                    if content is None:
                        path.unlink()
                    elif name in drafts:
                        disk.commit(drafts[name], str(path))
                    else:
                        path.symlink_to(self._returning[name]["link"])

    def _draft(self, name: str, path: Path, content: bytes | None) -> str | None:
        if content is None:
            if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
                raise PermissionError(13, "it is read-only")
            return None
        saved = self._returning.get(name)
        with suppress(OSError):  # A link whose target is gone or has changed comes back as a file.
            if saved and saved["link"] and (path.parent / saved["link"]).read_bytes() == content:
                return None
        disk.make_folder(str(path.parent), confined=False)
        draft = disk.write_draft(str(path), content, confined=False, mode=saved["mode"] if saved else None)
        if name in self.modified_ns:
            os.utime(draft, ns=(self.modified_ns[name],) * 2)
        return draft

    @contextmanager
    def _writing(self, name: str) -> Iterator[Path]:
        path = self._reader.root / name
        try:
            self._reader.store.path.stat()  # A store that is gone must not be made again.
            yield path
        except OSError as error:
            raise StoreError(f"{path} cannot be written: {error.strerror}.") from error

    def _want(self, name: str, content: bytes | None) -> None:
        self._bytes(name)
        self._wanted.pop(name, None)
        self._wanted[name] = content

    def _bytes(self, name: str) -> bytes | None:
        if name not in self._seen:
            self._seen[name] = self._on_disk(name)
        return self._wanted.get(name, self._seen[name])

    def _on_disk(self, name: str) -> bytes | None:
        path = self._reader.root / name
        with listing.reading(self._reader.store, path), suppress(FileNotFoundError):
            return files.read_at_most(path, listing.LARGEST_FILE)
        return None
