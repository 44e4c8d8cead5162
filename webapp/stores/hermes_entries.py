"""The text of a Hermes memory file: entries with a line of § between them."""

import os
import re

from webapp.domain import Memory, digest
from webapp.errors import Refused
from webapp.stores.base import Snapshot

SEPARATOR = "\n§\n"
_SEPARATOR_AS_EDITED = re.compile(r"((?:\r\n?|\n)[^\S\r\n]*§[^\S\r\n]*(?:\r\n?|\n))")
_SIGN_LINE = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_WOULD_SPLIT = "A line with only § would split the entry in two."


def split(text: str) -> dict[str, str]:
    return {id_of(entry): entry for entry in map(str.strip, _SEPARATOR_AS_EDITED.split(text)[::2]) if entry}


def id_of(entry: str) -> str:
    return digest(entry)[:12]


def replaced(written: str, old: str, new: str) -> str:
    """The file's text with one entry replaced, and every other character as it was."""
    parts, line_end = _SEPARATOR_AS_EDITED.split(written), _LINE_END.search(written)
    for at in range(0, len(parts), 2):
        if _LINE_END.sub("\n", entry := parts[at].strip()) == old:
            parts[at] = parts[at].replace(entry, new.replace("\n", line_end[0] if line_end else os.linesep))
    edited = "".join(parts)
    before, after = (list(split(_LINE_END.sub("\n", text)).values()) for text in (written, edited))
    if new in before:
        raise Refused("Another entry has exactly this text. Mark one of the two instead.")
    if after != [new if entry == old else entry for entry in before]:
        raise Refused(_WOULD_SPLIT)
    return edited


def check_text(snapshot: Snapshot, memory: Memory, text: str) -> None:
    # At an entry's edge, such a line splits it only once Hermes adds a neighbour.
    if len(_SIGN_LINE.findall(text)) > len(_SIGN_LINE.findall(memory.text)):
        raise Refused(_WOULD_SPLIT)
    replaced(SEPARATOR.join(each.text for each in snapshot.memories.values()), memory.text, text)
    capacity, growth = snapshot.capacity, len(text) - len(memory.text)
    if capacity and growth > 0 and (size := capacity.used + growth) > capacity.limit:
        raise Refused(f"It does not fit: the file would have {size:,} of {capacity.limit:,} characters.")
