"""What the kinds of Markdown store have in common."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from webapp.domain import Memory, Store, without_heading
from webapp.errors import Refused
from webapp.settings import Settings
from webapp.stores import entry_ids, position
from webapp.stores.base import Kind
from webapp.stores.capacity import length_limit
from webapp.stores.markdown import rewriting
from webapp.stores.markdown.document import place_of
from webapp.stores.markdown.reader import MarkdownReader
from webapp.stores.markdown.writer import MarkdownWriter, Record


def markdown_kind(
    name: str,
    program: str,
    reader: type[MarkdownReader],
    writer: Callable[[Store, Settings], AbstractContextManager[MarkdownWriter]],
) -> Kind:
    return Kind(
        name=name,
        program=program,
        reader=reader,
        writer=writer,
        text_as_stored=partial(_text_as_stored, reader),
        check_text=length_limit(10_000, "characters", len),
        corrected_id=_corrected_id,
        text_key=entry_ids.text_key,
        with_purged_neighbours=position.with_purged_neighbours(_places_in),
        is_added=True,
        keeps_marks=False,
    )


def _text_as_stored(reader: type[MarkdownReader], store: Store, memory: Memory, text: str) -> str:
    opened = reader(store)
    document = opened.document(memory.file, opened.source(memory.file))
    if memory.id not in document.entries:
        raise Refused("Its text has changed meanwhile.")
    return rewriting.corrected(opened, document, memory.id, text)[1].text


def _corrected_id(memory: Memory, text: str) -> str:
    return entry_ids.id_of(place_of(memory.file, memory.heading), without_heading(memory.heading, text))


def _places_in(memory_id: str, record: Record) -> list[position.Placed]:
    cuts = [(record["file"], record["cut"])] if "cut" in record else []
    return [(name, cut["keys"], cut) for name, cut in (*cuts, *record.get("other_cuts", ()))]
