"""The text of a Hermes memory file: entries with a line of § between them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from webapp.domain import Memory, digest
from webapp.errors import Refused
from webapp.stores import position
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


def _places(parts: Sequence[str], entry: str) -> list[int]:
    return [at for at in range(0, len(parts), 2) if _LINE_END.sub("\n", parts[at].strip()) == entry]


def _spelled_like(written: str, text: str) -> str:
    line_end = _LINE_END.search(written)
    return text.replace("\n", line_end[0] if line_end else os.linesep)


def without(written: str, entry: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without the entry and its separator, and the offset and text of each cut, last first."""
    parts, cuts = _SEPARATOR_AS_EDITED.split(written), []
    for at in reversed(_places(parts, entry)):
        first = max(at - 1, 0)
        cuts.append((sum(map(len, parts[:first])), "".join(parts[first : first + 2])))
        del parts[first : first + 2]
    return "".join(parts), cuts


def with_entry(written: str, entry: str, record: Mapping[str, Any]) -> str:
    """Undoes `without` exactly if the text is as that left it. Otherwise the entry goes by its neighbours."""
    if record.get("left") == digest(written):
        for offset, cut in reversed(record["cuts"]):
            written = written[:offset] + cut + written[offset:]
        return written
    entries, parts = split(_LINE_END.sub("\n", written)), _SEPARATOR_AS_EDITED.split(written)
    if at := position.index_for(list(entries), cast(position.Position, record)):
        parts[_places(parts, list(entries.values())[at - 1])[0]] += _spelled_like(written, SEPARATOR + entry)
        return "".join(parts)
    return _spelled_like(written, entry + SEPARATOR) + written if entries else _spelled_like(written, entry)


def replaced(written: str, old: str, new: str) -> str:
    """The file's text with one entry replaced, and every other character as it was."""
    parts = _SEPARATOR_AS_EDITED.split(written)
    for at in _places(parts, old):
        parts[at] = parts[at].replace(parts[at].strip(), _spelled_like(written, new))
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
