"""One memory in a store file: a plain dict, so that keys which we do not know survive."""

from __future__ import annotations

from . import decisions, formula, times

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from typing import Any

    Record = dict[str, Any]


def new(memory_id: str, text: str, keywords: list[str], said_by: str, now: datetime) -> Record:
    record = {
        "id": memory_id,
        "content": text,
        "keywords": keywords,
        "confidence": formula.INITIAL_CONFIDENCE,
        "created": times.to_iso(now),
        "last_accessed": times.to_iso(now),
        "access_count": 0,
    }
    decisions.set_field(record, "peer", said_by)
    return record


def created(record: Record) -> datetime | None:
    return times.parse(record.get("created"))


def last_stated(record: Record) -> datetime | None:
    """When it was last said. If a person says Redis, Kafka, then Redis again, Redis must count as newer."""
    return times.parse(decisions.our_fields(record).get("restated")) or created(record)


def restate(record: Record, now: datetime) -> None:
    decisions.set_field(record, "restated", times.to_iso(now))


def decay_start(record: Record) -> datetime | None:
    """The time from which `confidence` decays. With None it does not decay, as in the original plugin."""
    return times.parse(record.get("last_accessed", record.get("created")))


def last_use(record: Record) -> datetime | None:
    """The original plugin moves `last_accessed` on every turn, so ignore it for a memory never used."""
    if record["access_count"] == 0:
        return created(record) or decay_start(record)
    return decay_start(record) or created(record)


def is_use_recorded(record: Record) -> bool:
    """Whether `last_accessed` is the time of a use. If not, the last use was then or earlier."""
    used = times.parse(decisions.our_fields(record).get("used"))
    return used is not None and used == decay_start(record)


def strength(record: Record, now: datetime) -> float:
    since = decay_start(record)
    return formula.decayed(record["confidence"], (now - since).total_seconds() / 3600 if since else 0)


def use(record: Record, confidence: float, now: datetime) -> None:
    record.update(
        confidence=confidence, last_accessed=times.to_iso(now), access_count=record["access_count"] + 1
    )
    decisions.set_field(record, "used", times.to_iso(now))


def normalise(record: object) -> Record:
    """Converts, in place, fields that would crash the original plugin. Raises ValueError if not a memory."""
    if not isinstance(record, dict):
        raise ValueError("is not an object")
    if type(record.get("id")) is int:
        record["id"] = str(record["id"])
    if not isinstance(record.get("id"), str) or not record["id"]:
        raise ValueError('has no "id"')
    if not isinstance(record.get("content"), str):
        raise ValueError('has no text in "content"')
    record["confidence"] = min(
        max(_number(record, "confidence", formula.INITIAL_CONFIDENCE), 0.0), formula.MAX_CONFIDENCE
    )
    record["access_count"] = int(_number(record, "access_count", 0))
    if not isinstance(record.get("keywords"), list):
        record["keywords"] = []
    for name in ("created", "last_accessed"):
        if name in record:
            record[name] = times.normalise(record[name])
    return record


def _number(record: Record, name: str, default: float) -> float:
    value = record.get(name)
    if value is None:
        return default
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = float("nan")
    if isinstance(value, bool) or not abs(number) < float("inf"):
        raise ValueError(f'has {value!r:.40} for "{name}", which is not a number')
    return number
