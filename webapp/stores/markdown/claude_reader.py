"""Reads a Claude Code memory folder: topic files with their index lines, and facts in the index itself."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from webapp import files
from webapp.decay import credentials
from webapp.domain import Flag, Memory, Span
from webapp.stores.base import Snapshot
from webapp.stores.capacity import Capacity
from webapp.stores.markdown import claude_folders, front_matter
from webapp.stores.markdown.claude_index import LOADED_CHARACTERS, LOADED_LINES, NAME, Index, index_of
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.entries import Layout
from webapp.stores.markdown.outline import Block, Shape, outline
from webapp.stores.markdown.reader import MarkdownReader

TITLE, HOOK, DESCRIPTION = "index title", "index line", "description"
_MARK_CAVEAT = "Claude Code cannot see a mark, and goes on reading the memory until it is purged."
_LIMIT = (
    f"Claude Code loads only the first {LOADED_LINES} lines or {LOADED_CHARACTERS:,} characters of {NAME}"
)
_LINK = re.compile(r"\[\[([^\]|#\n]{1,200})")


def summary_spans(index: Index, name: str, source: str) -> dict[str, Span]:
    """The description lies in the topic file's `source`, and the others in the index."""
    line = next(iter(index.lines_for(name)), None)
    spans = {TITLE: line and line.title, HOOK: line and line.hook}
    spans[DESCRIPTION] = front_matter.span_of(source, DESCRIPTION)
    return {summary: span for summary, span in spans.items() if span and span[0] < span[1]}


def summaries(index: Index, name: str, source: str) -> dict[str, str]:
    return {
        summary: front_matter.value_of(source, summary)
        if summary == DESCRIPTION
        else " ".join(index.source[slice(*span)].split())
        for summary, span in summary_spans(index, name, source).items()
    }


class ClaudeReader(MarkdownReader):
    def index(self) -> Index:
        return index_of(self.source(NAME) if os.path.exists(self.root / NAME) else "")

    def names(self) -> list[str]:
        """A README describes the folder. It is a memory only if the index sends the agent there."""
        mentions = self.index().mentions
        return [n for n in super().names() if n in mentions or PurePosixPath(n).name.lower() != "readme.md"]

    def layout(self, name: str, source: str) -> Layout:
        if name != NAME:
            return Layout.TOPIC
        # Subagents are told to file their notes by topic, and most of their sections are one.
        return Layout.SECTIONS if claude_folders.is_for_a_subagent(self.root) else Layout.LIST

    def subject(self, name: str) -> str:
        """None, since a topic's summaries tell it from others, and its file's name would only repeat them."""
        return ""

    def blocks(self, name: str, source: str) -> Sequence[Block]:
        """An index line belongs to its file. One whose file is gone is an entry, which can be purged."""
        lines = index_of(source).lines if name == NAME else ()
        shapes = {
            line.block.start: Shape.FOREIGN if self._exists(line.target) else Shape.LINK for line in lines
        }
        return [replace(b, shape=shapes[b.start]) if b.start in shapes else b for b in outline(source)]

    def memories_of(self, document: Document) -> Mapping[str, Memory]:
        if not document.is_topic:
            return document.memories
        details = tuple(
            (key.title(), front_matter.value_of(document.source, key)) for key in ("name", "type")
        )
        repeated = tuple(summaries(self.index(), document.name, document.source).items())
        return {
            i: replace(m, details=details, summaries=repeated, takes_summaries=len(document.entries) == 1)
            for i, m in document.memories.items()
        }

    def snapshot(self, documents: Sequence[Document], memories: Mapping[str, Memory]) -> Snapshot:
        index = self.index()
        named_in_topics = {
            name for d in documents if d.name in index.mentions for name in Index(d.source).mentions
        }
        reasons = [
            reason
            for document in documents
            for reason in (
                _topic_flags(document, index, named_in_topics)
                if document.is_topic
                else _index_flags(document, index)
            )
        ]
        return Snapshot(
            memories,
            mark_caveat=_MARK_CAVEAT,
            capacity=Capacity(index.line_count, LOADED_LINES, "line"),
            flags=[Flag(memories[memory_id], kind, reason) for memory_id, kind, reason in reasons],
            project_dir=claude_folders.project_of(self.root),
            purge_notes=dict(_purge_notes(documents)),
        )

    def _exists(self, target: str) -> bool:
        return os.path.exists(files.user_path(target) if target.startswith("~") else self.root / target)


def _index_flags(document: Document, index: Index) -> Iterator[tuple[str, str, str]]:
    targets = {line.block.start: line.target for line in index.lines}
    for memory_id, entry in document.entries.items():
        if entry.blocks[0].shape is Shape.LINK and (target := targets.get(entry.blocks[0].start)):
            yield memory_id, "dead-path", f"This index line points to “{target}”, which does not exist."
        elif entry.end > index.loaded_until:
            yield memory_id, "unloaded", f"{_LIMIT}, and this goes beyond them."


def _topic_flags(
    document: Document, index: Index, named_in_topics: set[str]
) -> Iterator[tuple[str, str, str]]:
    """The flag is about the file, so only its first entry gets it."""
    name = PurePosixPath(document.name)
    places = [
        index.mentions[n] for n in map(str, (name, name.name, *name.parents[:-1])) if n in index.mentions
    ]
    for memory_id, entry in list(document.entries.items())[:1]:
        for summary, text in summaries(index, document.name, document.source).items():
            if credentials.find(text) and not credentials.find(entry.body):
                yield memory_id, "secret", f"Its {summary} holds a key or password."
                break
        if not places and named_in_topics.isdisjoint((document.name, name.name)):
            missing = f"{NAME} has no line for “{name}”, so the agent is never told of it."
            yield memory_id, "unloaded", f"{missing} If it is still true, add one in that file."
        elif places and min(places) >= index.loaded_until:
            yield memory_id, "unloaded", f"{_LIMIT}, and the line for “{name}” comes later."


def _purge_notes(documents: Sequence[Document]) -> Iterator[tuple[str, str]]:
    linking: dict[str, set[str]] = {}
    for document in documents:
        for target in _LINK.findall(document.source):
            linking.setdefault(target.strip().removesuffix(".md"), set()).add(document.name)
    for document in (each for each in documents if each.is_topic and len(each.entries) == 1):
        names = PurePosixPath(document.name).stem, front_matter.value_of(document.source, "name")
        others = sorted({other for name in names for other in linking.get(name, ())} - {document.name})
        if others:
            yield next(iter(document.entries)), f"Links to {document.name} will stay in {', '.join(others)}."
