"""Reads a Markdown file or folder. Each kind says which files count, and what else it knows of them."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from webapp import files
from webapp.domain import Memory, Store
from webapp.stores.base import Snapshot
from webapp.stores.markdown import dates, front_matter, listing
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.entries import BANK_FILE, Layout
from webapp.stores.markdown.outline import Block, outline

_SAYS_NO_SUBJECT = re.compile(
    rf"\.?(?:memory(?:-bank)?|memories|agents|claude|gemini|notes|users?|index|rules|{BANK_FILE})",
    re.IGNORECASE,
)


class MarkdownReader:
    linked_folders: Sequence[str] = ()

    def __init__(self, store: Store) -> None:
        self.store = store
        self.is_one_file = not store.path.is_dir()
        self.root = store.path.parent if self.is_one_file else store.path

    def fingerprint(self) -> Hashable | None:
        try:
            names = self._listed()
        except OSError:
            return None
        found = files.fingerprint(*(self.root / name for name in names))
        return found and (found, tuple(names))

    def read(self) -> Snapshot:
        sources = {name: self.source(name) for name in self.names()}  # Any refusal comes before the parsing.
        documents = [self.document(name, source) for name, source in sources.items()]
        memories: dict[str, Memory] = {}
        for document in documents:
            with listing.reading(self.store, document.path):
                memories |= {
                    entry_id: replace(
                        memory, created_at=dates.written_at(document, document.entries[entry_id])
                    )
                    for entry_id, memory in self.memories_of(document).items()
                }
        return self.snapshot(documents, memories)

    def names(self) -> list[str]:
        with listing.reading(self.store, self.store.path):
            return self._listed()

    def source(self, name: str) -> str:
        with listing.reading(self.store, self.root / name):
            return listing.text_of(files.read_at_most(self.root / name, listing.LARGEST_FILE))

    def document(self, name: str, source: str) -> Document:
        layout, blocks = self.layout(name, source), self.blocks(name, source)
        return Document(name, self.root / name, source, blocks, layout, self.subject(name))

    def is_skipped(self, path: Path) -> bool:
        return False

    def layout(self, name: str, source: str) -> Layout:
        if dates.day_of_file(name):
            return Layout.SECTIONS
        is_topic = all(front_matter.span_of(source, key) for key in ("name", "description"))
        return Layout.TOPIC if is_topic else Layout.LIST

    def blocks(self, name: str, source: str) -> Sequence[Block]:
        return outline(source)

    def memories_of(self, document: Document) -> Mapping[str, Memory]:
        return document.memories

    def snapshot(self, documents: Sequence[Document], memories: Mapping[str, Memory]) -> Snapshot:
        return Snapshot(memories)

    def _listed(self) -> list[str]:
        return (
            [self.store.path.name]
            if self.is_one_file
            else listing.markdown_files(self.root, self.is_skipped, self.linked_folders)
        )

    def subject(self, name: str) -> str:
        """Without it, "Lives in Porto" in ana.md and "Lives in Ghent" in ben.md would be about one person."""
        if day := dates.day_of_file(name):
            return f"{day:%F}"
        parts = () if self.is_one_file else PurePosixPath(name).with_suffix("").parts
        return next((part for part in reversed(parts) if not _SAYS_NO_SUBJECT.fullmatch(part)), "")
