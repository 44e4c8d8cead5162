"""The speaker's own words, without what a chat gateway puts around them.

Gateways add notes in square brackets before the words: a quoted reply, other people's messages, a picture's
description. A note may hold brackets too, so the words start after the last line that ends in one.
"""

from __future__ import annotations

import re

_AFTER_HISTORY = "[New message]\n"
_NOTE_END = r"\][ \t\r]*(?:\n\s*|\Z)"
_NAME = r"\[(?:(?!: )[^\[\]\n]|\[[^\]\n]*\])*\] "
# Nothing marks where an attached file ends, so everything after its header is left out.
_ATTACHMENT = r"\[Content of [^\n]*\]:\n|\n--- (?:Attached Context|Context Warnings) ---\n"


def own_words(message: str, has_name_prefix: bool = False) -> str:
    """Empty if they cannot be told from the notes. With `is_named`, a leading "[Ann] " is removed too."""
    if "[" not in message and "---" not in message:
        return message
    start = len(message) - len(message.rpartition(_AFTER_HISTORY)[2].lstrip())
    start = _after_name(message, start) if has_name_prefix else start
    if message.startswith("[", start):
        start = max((end.end() for end in re.compile(_NOTE_END).finditer(message, start)), default=start)
        start = _after_name(message, start) if has_name_prefix else start
    attachment = re.search(_ATTACHMENT, message)
    words = message[start : attachment.start() if attachment else None]
    return "" if words.startswith("[") else words


def _after_name(message: str, start: int) -> int:
    name = re.compile(_NAME).match(message, start)
    return name.end() if name else start
