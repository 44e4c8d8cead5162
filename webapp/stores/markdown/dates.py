"""When an entry was written. The nearest evidence wins."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from webapp.stores.markdown import front_matter, git_dates
from webapp.stores.markdown.document import Document
from webapp.stores.markdown.entries import DATE, Entry
from webapp.stores.times import parse_time

_OBSERVED = re.compile(rf"(?:observed: ?|[Ss]ource[=:] ?\S{{0,60}}?){DATE.pattern}")
_OPENS = re.compile(rf"\W{{0,8}}{DATE.pattern}(?:[T ][\d:]+Z?)?(?:[\])*:：日]| +[-–—|(]|\n)")
_FIELD = re.compile(
    rf"^\W{{0,8}}(?:date|recorded|日期|дата)\W{{1,6}}{DATE.pattern}", re.IGNORECASE | re.MULTILINE
)
_DEADLINE = re.compile(r"\b(?:due|by|until|before|deadline|target|до|срок)\b|截止", re.IGNORECASE)
_TIME_ZONES = timedelta(days=1)


def written_at(document: Document, entry: Entry) -> datetime | None:
    # A date after the file's last write is one that the entry speaks of.
    stated = (day for day in _stated(document, entry) if day and day <= document.modified + _TIME_ZONES)
    is_whole_file = document.is_topic and len(document.entries) == 1
    return next(stated, None) or _committed(document, entry) or (document.modified if is_whole_file else None)


def day_of_file(name: str) -> datetime | None:
    return _day(DATE.search(PurePosixPath(name).name))


def _stated(document: Document, entry: Entry) -> Iterator[datetime | None]:
    yield _day(_OBSERVED.search(entry.comments + entry.written))
    yield _day(_OPENS.match(entry.body))
    yield _day(_FIELD.search(entry.body[:200]))
    for heading in reversed(entry.above):
        yield None if _DEADLINE.search(heading.text) else _day(DATE.search(heading.text))
    yield day_of_file(document.name)
    for key in ("modified", "updated", "date", "created"):
        value = front_matter.value_of(document.source, key)
        yield _day(DATE.fullmatch(value)) or (parse_time(value) if value else None)


def _day(found: re.Match[str] | None) -> datetime | None:
    """Noon, which is the same day in nearly every time zone."""
    with suppress(ValueError):
        return datetime(int(found[1]), int(found[2]), int(found[3]), 12, tzinfo=UTC) if found else None
    return None


def _committed(document: Document, entry: Entry) -> datetime | None:
    """The date of its newest line. In a tracked file, an uncommitted line is newer than all others."""
    if not document.repository:
        return None
    known = git_dates.committed_lines(document.path.resolve(), hash(document.source))
    lines = (line.strip() for block in entry.blocks for line in block.written.split("\n"))
    # Of a repeated line, such as a fence, we cannot tell which copy this is, so the oldest counts.
    dates = [min(known.get(line, [document.modified])) for line in lines if line]
    return max(dates) if known else None
