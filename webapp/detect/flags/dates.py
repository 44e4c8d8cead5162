"""Reads dates and words such as "tomorrow" in folded English, Russian and Chinese text."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, auto

from webapp.detect.flags.entry import Entry


class Form(Enum):
    DATE = auto()
    AHEAD = auto()
    """Such as "tomorrow", which can only look forward."""
    PRESENT = auto()
    """Such as "today", which a log has as often as a plan."""
    LOOSE = auto()
    """Such as "Friday" or "in two weeks", which may as well describe a routine."""


@dataclass(frozen=True, slots=True)
class When:
    match: re.Match[str]
    form: Form
    last_day: date
    is_period: bool


_MONTHS = """jan(?:uary)?|январ[ьяе] feb(?:ruary)?|феврал[ьяе] mar(?:ch)?|март[ае]? apr(?:il)?|апрел[ьяе]
    may|ма[йяе] june?|июн[ьяе] july?|июл[ьяе] aug(?:ust)?|август[ае]? sep(?:t|tember)?|сентябр[ьяе]
    oct(?:ober)?|октябр[ьяе] nov(?:ember)?|ноябр[ьяе] dec(?:ember)?|декабр[ьяе]""".split()
_WEEKDAYS = """monday|понедельник[ау]?|一 tuesday|вторник[ау]?|二 wednesday|сред[аеуы]|三 thursday|четверг[ау]?|四
    friday|пятниц[аеуы]|五 saturday|суббот[аеуы]|六 sunday|воскресень[еяю]|日|天""".split()
_COUNTS = "an?|one|一 two|дв[ае]|两 three|три|三 four|четыре|四 five|пять|五 six|шесть|六".split()
_UNIT_DAYS = {"day|дн|день|天": 1, "week|недел|выходны|周|星期": 7, "month|месяц|月": 31}

_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_COUNT = rf"(?P<count>\d\d?|{'|'.join(_COUNTS)})"
_YEAR = r"(?:,? (?P<year>20\d\d)(?!\d))?"
# A date that is joined to other signs is part of a file name, an address or a version.
_START, _END = r"(?<![a-z\d_./=#@-])", r"(?![a-su-z\d_/]|[.-]\w)"
_HEADING = re.compile(r"[^\n.。]{0,60}?(?<![\d/_-])(20\d\d)[-/年](\d\d?)[-/月](\d\d?)(?!\d)")
_HEADING_END = re.compile(r"[^\n.。]{0,40}?(?::(?!\d)|[\])])")
_FARTHEST_WITHOUT_YEAR = timedelta(270)

MAY_HOLD_A_DATE = re.compile(
    r"\d[-/.年月号]|[天晚周月]|星期|day|tomorrow|tonight|week|month|завтра|сегодня|недел|выходн|месяц|через|"
    + "|".join(sorted({name[:3] for names in _MONTHS + _WEEKDAYS for name in re.findall(r"\w{3,}", names)}))
    + "|ма[йяе]"
)


def written(entry: Entry) -> tuple[datetime | None, bool]:
    """When it was written, and whether that is known rather than only the latest that it can have been."""
    memory = entry.memory
    if memory.created_at:
        return memory.created_at, True
    if (head := _HEADING.match(entry.folded)) and _heads_the_entry(head):
        with suppress(ValueError):
            moment = datetime.combine(date(*map(int, head.groups())), time(), UTC)
            if not memory.first_seen or moment <= memory.first_seen:
                return moment, True
    return memory.first_seen, False


def _heads_the_entry(head: re.Match[str]) -> bool:
    """It opens the entry, or stands in its heading or label. "Due 2026-03-04: report" is neither."""
    before = head.string[: head.start(1)]
    is_set_apart = before.rstrip().endswith(("(", "[", "as of")) and _HEADING_END.match(
        head.string, head.end()
    )
    return bool(is_set_apart) or before.startswith("#") or not any(map(str.isalnum, before))


def mentioned(words: str, today: date, is_exact: bool) -> Iterator[When]:
    """Each time in the words, as read on `today`, or on some day up to it if that is not exact."""
    taken: set[int] = set()
    for pattern, form, read in _PATTERNS:
        for match in pattern.finditer(words):
            if taken.isdisjoint(places := range(*match.span())):
                taken.update(places)
                with suppress(ValueError, OverflowError):  # No such day, or none that a date can hold.
                    day = read(match, today)
                    if read is _calendar_day and is_exact and not match["year"]:
                        # Far ahead, a day without a year more likely meant the one that had just gone by.
                        day = day.replace(day.year - (day - today > _FARTHEST_WITHOUT_YEAR))
                    parts = match.groupdict()
                    is_period = bool(parts.get("unit") or (parts.get("month") and not parts.get("day")))
                    yield When(match, form, day, is_period)


def _position(word: str, names: list[str]) -> int:
    return (
        int(word)
        if word.isdigit()
        else next(n for n, name in enumerate(names, 1) if re.fullmatch(name, word))
    )


def _calendar_day(match: re.Match[str], today: date) -> date:
    month, day = _position(match["month"], _MONTHS), int(match.groupdict().get("day") or 0)
    year = int(match["year"] or today.year + ((month, day or 31) < (today.month, today.day)))
    return date(year, month, day or monthrange(year, month)[1])


def _either_order(match: re.Match[str], today: date) -> date:
    """3/4/2026 is in March or in April, and has surely passed only after the later."""
    low, high = sorted((int(match["one"]), int(match["other"])))
    return date(int(match["year"]), *((high, low) if high <= 12 else (low, high)))


def _weekday(match: re.Match[str], today: date) -> date:
    """ "Next Friday" may be the coming one or that of next week, so it is read as the later."""
    days = _position(match["weekday"], _WEEKDAYS) - today.isoweekday()
    return today + timedelta(days + 7 if match.groupdict().get("next") else days % 7 or 7)


def _unit_days(match: re.Match[str]) -> int:
    return next(days for names, days in _UNIT_DAYS.items() if re.search(names, match["unit"]))


def _end_of_period(match: re.Match[str], today: date) -> date:
    is_next = bool(match.groupdict().get("next"))
    if _unit_days(match) == 7:
        return today + timedelta(7 - today.isoweekday() + 7 * is_next)
    day = today.replace(day=1) + timedelta(31 * is_next)
    return day.replace(day=monthrange(day.year, day.month)[1])


def _counted(match: re.Match[str], today: date) -> date:
    return today + timedelta(_position(match["count"] or "1", _COUNTS) * _unit_days(match))


def _after(days: int) -> Callable[[re.Match[str], date], date]:
    return lambda _, today: today + timedelta(days)


_NEXT, _THIS = r"(?P<next>(?<!the )next|следующ\w\w)", r"(?:this(?: coming)?|эт(?:от|ой|ом|ого|у|и|их))"
_PERIOD = r"(?P<unit>week(?:end)?|month|недел[еиюя]|выходны[ех]|месяц[еа]?)"
# Where two overlap, the earlier in this list is read.
_PATTERNS = [
    (re.compile(pattern), form, read)
    for pattern, form, read in (
        (rf"{_START}(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?){_END}", Form.DATE, _calendar_day),
        (rf"{_START}(?P<day>\d\d?)\.(?P<month>\d\d)\.(?P<year>20\d\d){_END}", Form.DATE, _calendar_day),
        (rf"{_START}(?P<one>\d\d?)/(?P<other>\d\d?)/(?P<year>20\d\d){_END}", Form.DATE, _either_order),
        (
            r"(?:(?P<year>20\d\d) ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月"
            r"(?: ?(?:\d\d? ?[日号]? ?[-–~到至] ?)?(?P<day>\d\d?) ?[日号]|底|份)",
            Form.DATE,
            _calendar_day,
        ),
        (rf"(?<![\w.:])(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?{_MONTH}\b{_YEAR}", Form.DATE, _calendar_day),
        (
            rf"\b{_MONTH}\.? (?:\d\d?(?:st|nd|rd|th)?(?: ?[-–] ?| to | and ))?(?P<day>\d\d?)(?:st|nd|rd|th)?\b{_YEAR}",
            Form.DATE,
            _calendar_day,
        ),
        (rf"\b(?:in|until|till|through|by|end of|в|до|конца) {_MONTH}\b{_YEAR}", Form.DATE, _calendar_day),
        (r"\b(?:day after tomorrow|послезавтра)\b|(?<![然之以前最今])后天", Form.AHEAD, _after(2)),
        (r"\b(?:tomorrow|завтра)\b|(?<![说证表声聪])明[天早晚]", Form.AHEAD, _after(1)),
        (rf"\b(?:{_NEXT}|{_THIS}) {_WEEKDAY}\b", Form.AHEAD, _weekday),
        (rf"(?:(?P<next>(?<![一以线])下)|这|本)个?(?:周|星期){_WEEKDAY}", Form.AHEAD, _weekday),
        (rf"\b{_NEXT} {_PERIOD}\b", Form.AHEAD, _end_of_period),
        (r"(?P<next>(?<![一以线])下)个?(?P<unit>周(?![期边])|星期|月)", Form.AHEAD, _end_of_period),
        (rf"\b(?:{_THIS}|end of(?: the)?|конца) {_PERIOD}\b", Form.PRESENT, _end_of_period),
        (r"[这本]个?(?P<unit>周(?![期边])|星期|月)", Form.PRESENT, _end_of_period),
        (r"\b(?:today|tonight|this (?:afternoon|evening)|сегодня)\b|今[天晚]", Form.PRESENT, _after(0)),
        (rf"(?:\b(?=\w{{4}})|(?<![上每])(?:周|星期)){_WEEKDAY}(?![a-zа-я])", Form.LOOSE, _weekday),
        (
            rf"\b(?:in|next|через) (?:{_COUNT} )?(?P<unit>(?:day|week|month)s?|дн\w+|недел\w|месяц\w*)\b",
            Form.LOOSE,
            _counted,
        ),
        (rf"(?<![\d十]){_COUNT} ?个?(?P<unit>天|周|星期|月)之?后", Form.LOOSE, _counted),
    )
]
