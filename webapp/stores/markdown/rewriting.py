"""Puts a corrected text in an entry's place. Its comments, and the line ends of other lines, stay."""

import re
from difflib import SequenceMatcher

from webapp.domain import Memory, without_heading
from webapp.errors import Refused
from webapp.stores import copies
from webapp.stores.markdown import listing
from webapp.stores.markdown.cuts import line_end_of
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.entries import LONGEST_SECTION, LONGEST_TOPIC_FILE, Entry
from webapp.stores.markdown.outline import hidden_spans
from webapp.stores.markdown.reader import MarkdownReader

_WORD = re.compile(r"(?<![ \t])[ \t]*+(?:\r\n?|\n)|\r\n|\w+|.", re.DOTALL)
_UNINDENTED_LINE = re.compile(r"\n(?=\S)")
_MOST_COMPARISONS = 4_000_000


def corrected(reader: MarkdownReader, document: Document, memory_id: str, text: str) -> tuple[str, Memory]:
    """The file's new text, and the memory as it is then read. Raises Refused unless only that one changes."""
    document.require_earliest_copies([memory_id])
    entry, before = document.entries[memory_id], list(document.memories.values())
    at = list(document.entries).index(memory_id)
    body = without_heading(before[at].heading, text)
    indent = " " * (entry.start - entry.blocks[0].start) if entry.is_bullet else ""
    for attempt in (body, _UNINDENTED_LINE.sub(f"\n{indent}", body)):
        source = replaced(document, entry, _spelled(entry.written, attempt, line_end_of(document.source)))
        if len(source.encode()) > listing.LARGEST_FILE or source.count("\n") > listing.MOST_LINES:
            raise Refused(f"{document.name} would be larger than we can read.")
        after = list(reader.document(document.name, source).memories.values())
        if len(after) == len(before) and after[at].body.split() == body.split():
            copies.require_unique(after[at].text, before[:at] + before[at + 1 :])
            if after[:at] + after[at + 1 :] == before[:at] + before[at + 1 :]:
                return source, after[at]
    for limit in (LONGEST_SECTION, LONGEST_TOPIC_FILE) if document.is_topic else (LONGEST_SECTION,):
        if len(entry.body) <= limit < len(body):
            raise Refused(f"With more than {limit:,} characters, it would be read as several entries.")
    raise Refused(
        f"In {document.name}, this text would not have the shape of one entry. Leave out any new heading, "
        "comment, blank line or unclosed code fence, or edit the file itself."
    )


def replaced(document: Document, entry: Entry, written: str) -> str:
    return document.source[: entry.start] + written + document.source[entry.end :]


def _spelled(written: str, body: str, line_end: str) -> str:
    """`body`, with the hidden parts of `written` beside the words that they stood by."""
    words: list[str] = []
    hidden = [""]  # Before each word, and after the last.
    at = 0
    for start, end in (*hidden_spans(written), (len(written), len(written))):
        words += (found := _WORD.findall(written, at, start))
        hidden += [""] * len(found)
        hidden[-1] += written[start:end]
        at = end
    olds, news = ["\n" if word[-1] in "\r\n" else word for word in words], _WORD.findall(body)
    steps = [("replace", 0, len(olds), 0, len(news))]
    if len(olds) * len(news) <= _MOST_COMPARISONS:
        steps = list(SequenceMatcher(None, olds, news).get_opcodes())
    pieces = []
    for step, first, end, new_first, new_end in steps:
        if step == "equal":
            pieces += [hidden[n] + words[n] for n in range(first, end)]
        else:
            typed = "".join(news[new_first:new_end]).replace("\n", line_end)
            pieces += [*hidden[first:end][:1], typed, *hidden[first + 1 : end]]
    return "".join(pieces) + hidden[-1]
