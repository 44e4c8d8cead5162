"""ISO 8601 timestamps, read alike by every Python from 3.9."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime, timedelta, timezone
else:
    try:
        # The same classes, but faster: before 3.12, importing `datetime` also runs its pure-Python version.
        from _datetime import datetime, timedelta, timezone
    except ImportError:
        from datetime import datetime, timedelta, timezone

_ISO = (
    r"(\d{4})-?(\d\d)-?(\d\d)"
    r"(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?)?"
    r" ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?"
)


def now() -> datetime:
    return datetime.now(timezone.utc)


def to_iso(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).isoformat()


def parse(value: object) -> datetime | None:
    """In UTC, which is also assumed where there is no offset. None for anything but a timestamp."""
    if not isinstance(value, str):
        return None
    try:
        if _is_canonical(value):
            return datetime.fromisoformat(value)  # The usual case, which avoids compiling _ISO.
        return _parse_any_format(value.strip().upper())
    except (ValueError, OverflowError):
        return None


def normalise(value: object) -> object:
    """Rewrites a timestamp in the format that we write. Any other value is returned unchanged."""
    moment = None if isinstance(value, str) and _is_canonical(value) else parse(value)
    return to_iso(moment) if moment else value


def _is_canonical(value: str) -> bool:
    return len(value) in (25, 32) and value.endswith("+00:00") and value[16] == ":" and value[19] in "+."


def _parse_any_format(value: str) -> datetime | None:
    found = re.fullmatch(_ISO, value)
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    fraction, sign, hours, minutes = found.groups("")[6:]
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    moment = datetime(year, month, day, hour, minute, second, int(fraction[:6].ljust(6, "0")), timezone.utc)
    return moment + offset if sign == "-" else moment - offset
