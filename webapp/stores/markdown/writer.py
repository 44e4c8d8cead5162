"""Purges, restores and corrects the entries of a Markdown store."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from webapp.domain import Capture, Memory
from webapp.errors import Refused
from webapp.stores.base import StoreChanged
from webapp.stores.markdown import rewriting
from webapp.stores.markdown.cuts import Cutter, with_cut_undone
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.reader import MarkdownReader
from webapp.stores.markdown.staging import Staged

Record = dict[str, Any]
"""A capture's `file`, the entry as `written`, its `cut` or the `whole` file, and any `other_cuts` by file."""


class MarkdownWriter:
    def __init__(self, reader: MarkdownReader) -> None:
        self.reader = reader
        self._documents: dict[str, Document] = {}

    def memory(self, memory_id: str) -> Memory | None:
        document = self._holder(memory_id)
        return self.reader.memories_of(document)[memory_id] if document else None

    def capture(self, memory_ids: Sequence[str]) -> list[Capture]:
        return self._stage_removal(Staged(self.reader), memory_ids)

    def remove(self, captures: Sequence[Capture], check: Callable[[], None]) -> None:
        check()
        staged = Staged(self.reader)
        if self._stage_removal(staged, [capture.id for capture in captures]) != [
            Capture(capture.id, capture.text, capture.record) for capture in captures
        ]:
            raise StoreChanged
        staged.commit()

    def put_back(self, captures: Sequence[Capture]) -> None:
        staged = Staged(self.reader)
        live = {memory_id for document in self._read_all() for memory_id in document.entries}
        records = [json.loads(capture.record) for capture in captures if capture.id not in live]
        self.before_return(staged, records)
        for record in records:
            name = record["file"]
            if "whole" not in record:
                staged.write(name, with_cut_undone(staged.text(name), record["cut"]))
            elif staged.exists(name):
                raise Refused(f"There is another {name} now. Rename that, or copy the old text from Trash.")
            else:
                staged.bring_back(name, record["whole"])
        for record in (record for record in records if "whole" in record):
            staged.put_last(record["file"])
        staged.commit()

    def correct(self, capture: Capture, text: str, check: Callable[[], None]) -> None:
        check()
        record, staged = json.loads(capture.record), Staged(self.reader)
        document = self._staged_document(staged, record["file"], capture.id)
        source, memory = rewriting.corrected(self.reader, document, capture.id, text)
        if memory.text != text or document.entries[capture.id].written != record["written"]:
            raise StoreChanged
        staged.write(document.name, source)
        self.after_correction(staged, record)
        staged.commit()

    def undo_correction(self, capture: Capture, now_id: str, check: Callable[[], None]) -> None:
        check()
        record, staged = json.loads(capture.record), Staged(self.reader)
        document = self._staged_document(staged, record["file"], now_id)
        document.require_earliest_copies([now_id])
        staged.write(document.name, rewriting.replaced(document, document.entries[now_id], record["written"]))
        if "whole" in record:  # The time of its last write may be its only date.
            staged.modified_ns[document.name] = record["whole"]["modified_ns"]
        self.before_undo(staged, record)
        staged.commit()

    # Where a kind keeps other files in step, a crash must leave them with too much rather than too little.
    def after_removal(self, staged: Staged, records: Sequence[Record]) -> None:
        """May add to the records."""

    def before_return(self, staged: Staged, records: Sequence[Record]) -> None: ...

    def after_correction(self, staged: Staged, record: Record) -> None: ...

    def before_undo(self, staged: Staged, record: Record) -> None: ...

    def _stage_removal(self, staged: Staged, memory_ids: Sequence[str]) -> list[Capture]:
        holders = {memory_id: self._holder(memory_id) for memory_id in memory_ids}
        documents = {document.name: document for document in holders.values() if document}
        if None in holders.values() or any(staged.text(name) != d.source for name, d in documents.items()):
            raise StoreChanged
        for document in documents.values():
            document.require_earliest_copies(memory_ids)
        cutters = {name: Cutter(document.source) for name, document in documents.items()}
        left = Counter({name: len(document.entries) for name, document in documents.items()})
        records: dict[str, Record] = {}
        for memory_id in memory_ids:
            document = next(each for each in documents.values() if memory_id in each.entries)
            name, entry = document.name, document.entries[memory_id]
            record = records[memory_id] = {"file": name, "written": entry.written}
            left[name] -= 1
            if document.is_topic and not left[name] and not self.reader.is_one_file:
                staged.write(name, cutters.pop(name).left)
                record["whole"] = staged.delete(name)
            else:
                record["cut"] = cutters[name].cut(entry.blocks)
        for name, cutter in cutters.items():
            staged.write(name, cutter.left)
        self.after_removal(staged, list(records.values()))
        return [Capture(i, documents[r["file"]].memories[i].text, json.dumps(r)) for i, r in records.items()]

    def _staged_document(self, staged: Staged, name: str, memory_id: str) -> Document:
        document = self.reader.document(name, staged.text(name))
        if memory_id not in document.entries:
            raise StoreChanged
        return document

    def _holder(self, memory_id: str) -> Document | None:
        """Reads only the file that last had it, since the rules ask about each memory several times."""
        known = (name for name, document in self._documents.items() if memory_id in document.entries)
        name = next(known, None)
        candidates = (
            [self._current(name)] if name and (self.reader.root / name).exists() else self._read_all()
        )
        return next((document for document in candidates if memory_id in document.entries), None)

    def _read_all(self) -> list[Document]:
        self._documents = {name: self._current(name) for name in self.reader.names()}
        return list(self._documents.values())

    def _current(self, name: str) -> Document:
        source, known = self.reader.source(name), self._documents.get(name)
        self._documents[name] = (
            known if known and known.source == source else self.reader.document(name, source)
        )
        return self._documents[name]
