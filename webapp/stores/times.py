"""Times as stores spell them."""

import re
from datetime import UTC, datetime

_GO_ZONE = re.compile(r" ([+-]\d{4}) \w+.*$")


def parse_time(value: object) -> datetime | None:
    """ISO 8601 in any spelling, Go's default format, or a Unix time. No zone means UTC."""
    if value is None:
        return None
    text = str(value).strip()
    try:
        if text[:9].isdigit():
            seconds = float(text)
            return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
        if not text.endswith("Z"):
            text = _GO_ZONE.sub(r"\1", text).upper().removesuffix(" UTC")
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year > 1 else None  # Go writes an unset time as year 1.
