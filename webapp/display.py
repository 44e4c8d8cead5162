"""Text for people to read: counts, times, commands, and untrusted text made safe to show."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
# These characters could move a terminal's cursor, fake a line, or reorder what a reader sees.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape(value: object) -> str:
    """Spells out control characters, other than tabs and line ends."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(value).replace("\r\n", "\n"))


def to_json(value: object, indent: int | None = None, default: Callable[[Any], object] | None = None) -> str:
    """JSON in which only invisible characters are escaped, so that people and models can read it."""

    def escaped(line: str) -> str:
        return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)

    lines = json.dumps(value, ensure_ascii=False, indent=indent, default=default).split("\n")
    return "\n".join(line if line.isprintable() else escaped(line) for line in lines)


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, longest: int) -> str:
    """Mask secrets first: half of a secret is no longer recognised."""
    return text if len(text) <= longest else f"{text[:longest]}…"


def count(number: int, noun: str) -> str:
    if number != 1:
        if noun.endswith("y") and noun[-2] not in "aeiou":
            noun = noun[:-1] + "ies"
        else:
            noun += "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}"


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def first(lines: Sequence[str], most: int, noun: str) -> list[str]:
    """A last line counts those that are left off."""
    return [*lines[:most], f"And {count(len(lines) - most, noun)}."] if len(lines) > most else list(lines)


def path(place: Path) -> str:
    return str("~" / place.relative_to(Path.home()) if place.is_relative_to(Path.home()) else place)


def duration(length: timedelta) -> str:
    seconds = round(length.total_seconds())
    if seconds == 86_400:
        return "24 hours"
    parts = []
    for unit, size in _UNITS:
        whole, seconds = divmod(seconds, size)
        if whole:
            parts.append(count(whole, unit))
    return " ".join(parts) or "under a second"


def ago(moment: datetime, now: datetime) -> str:
    seconds = (now - moment).total_seconds()
    if seconds < -60:
        return f"on {day(moment)}"
    for unit, size in _UNITS[:-1]:
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "just now"


def upcoming(moment: datetime, now: datetime) -> str:
    """As in "next at 09:00"."""
    if moment <= now:
        return "right away"
    local = _local(moment)
    days = (local.date() - _local(now).date()).days
    return f"at {local:%H:%M}" + {0: "", 1: " tomorrow"}.get(days, f" on {day(moment)}")


def day(moment: datetime) -> str:
    local = _local(moment)
    return f"{local.day} {local:%b %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {_local(moment):%H:%M}"


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OverflowError, OSError, ValueError):  # Stores can hold years that the platform cannot convert.
        return moment


def command(words: Iterable[str]) -> str:
    """As it is typed in this platform's shell."""
    if sys.platform == "win32":
        return " ".join(map(_for_windows, words))
    return shlex.join(words)


def _for_windows(word: str) -> str:
    """Double quotes are all that cmd and PowerShell share. A backslash before one would escape it."""
    if re.fullmatch(r"[\w:\\/.=+-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + found[2] * 2, word) + '"'
