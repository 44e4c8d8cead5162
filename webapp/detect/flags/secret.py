"""Flags a memory that holds a key or password."""

from webapp.decay.credentials import MASK
from webapp.detect.flags.entry import Entry
from webapp.domain import Flag

_NEARBY = 200


def flag(entry: Entry) -> Flag | None:
    if not entry.secrets:
        return None
    start = entry.secrets[0][0]
    before = entry.text[max(start - _NEARBY, 0) : start].rstrip("\r\n").rpartition("\n")[2]
    reason = f"It holds a key or password: {entry.quote(before + MASK, MASK)}."
    return Flag(entry.memory, "secret", reason, spans=tuple(entry.secrets))
