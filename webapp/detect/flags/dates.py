"""Reads dates and words such as "tomorrow" in folded English, Russian and Chinese text."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto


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

    @property
    def is_period(self) -> bool:
        parts = self.match.groupdict()
        return bool(parts.get("unit") or (parts.get("month") and not parts.get("day")))


_MONTHS = """jan(?:uary)?|январ[ьяе] feb(?:ruary)?|феврал[ьяе] mar(?:ch)?|март[ае]? apr(?:il)?|апрел[ьяе]
    may|ма[йяе] june?|июн[ьяе] july?|июл[ьяе] aug(?:ust)?|август[ае]? sep(?:t|tember)?|сентябр[ьяе]
    oct(?:ober)?|октябр[ьяе] nov(?:ember)?|ноябр[ьяе] dec(?:ember)?|декабр[ьяе]""".split()
_WEEKDAYS = """monday|понедельник[ау]?|一 tuesday|вторник[ау]?|二 wednesday|сред[аеуы]|三
    thursday|четверг[ау]?|四 friday|пятниц[аеуы]|五 saturday|суббот[аеуы]|六
    sunday|воскресень[еяю]|日|天""".split()
_COUNTS = "an?|one|一 two|дв[ае]|两 three|три|三 four|четыре|四 five|пять|五 six|шесть|六".split()
_UNIT_DAYS = {"day|дн|天": 1, "week|недел|выходны|周|星期": 7, "month|месяц|月": 31}

# "May" is also a verb, and the Russian for Wednesday also means "environment".
_MONTH = rf"(?!may (?!(?:at|in|to|and|for|with|on|from|is|by)\b)[a-z])(?P<month>{'|'.join(_MONTHS)})"
_WEEKDAY = rf"(?!сред[аеы] [\w¤])(?P<weekday>{'|'.join(_WEEKDAYS)})(?![a-zа-я次'])"
_COUNT = rf"(?P<count>\d\d?|{'|'.join(_COUNTS)})"
_YEAR, _NTH = r"(?:,? (?P<year>20\d\d)(?!\d))?", "(?:st|nd|rd|th)?"
_NEXT, _THIS = r"(?P<next>(?<!the )next|следующ\w\w)", r"(?:this(?: coming)?|эт(?:от|ой|ом|ого|у|и|их))"
_NEXT_HAN, _PERIOD_HAN = "(?P<next>(?<![一以线])下)", "个?(?P<unit>周(?![期边])|星期|月)"
_PERIOD = r"(?P<unit>week(?:end)?|month|недел[еиюя]|выходны[ех]|месяц[еа]?)"
# A date that is joined to other signs is part of a file name, an address or a version.
_START, _END = r"(?<![a-z\d_./=#@-])", r"(?![a-su-z\d_/]|[.-]\w)"
_FARTHEST_WITHOUT_YEAR = timedelta(270)

# Every pattern below holds one of these.
_STEMS = """tomorrow tonight afternoon evening week month day завтра сегодня недел выходн месяц через
    понед вторн сред четверг пятниц суббот воскрес 天 早 晚 周 星期 月""".split()
_DATE_LIKE = re.compile(r"20\d\d\b|\b(?:" + "|".join(_MONTHS) + r")\b")


def may_name_a_time(words: str) -> bool:
    return any(map(words.__contains__, _STEMS)) or bool(_DATE_LIKE.search(words))


def mentioned(words: str, today: date, is_exact: bool) -> Iterator[When]:
    """Each time in the words, as read on `today`, or on some day up to it if that is not exact."""
    taken: set[int] = set()
    for pattern, form, read in _PATTERNS:
        for match in re.finditer(pattern, words):
            if taken.isdisjoint(places := range(*match.span())):
                taken.update(places)
                with suppress(ValueError, OverflowError):  # There is no such day.
                    day = read(match, today)
                    # Far ahead, a day without a year more likely meant the one that had just gone by.
                    is_behind = form is Form.DATE and is_exact and not match["year"]
                    if not (is_behind and day - today > _FARTHEST_WITHOUT_YEAR):
                        yield When(match, form, day)


def _number(word: str, names: list[str]) -> int:
    if word.isdigit():
        return int(word)
    return next(number for number, name in enumerate(names, 1) if re.fullmatch(name, word))


def _calendar_day(match: re.Match[str], today: date) -> date:
    """Without a day it is the month's last, and without a year the next that it comes round."""
    month, day = _number(match["month"], _MONTHS), int(match.groupdict().get("day") or 0)
    year = int(match["year"] or today.year + ((month, day or 31) < (today.month, today.day)))
    return date(year, month, day or monthrange(year, month)[1])


def _either_order(match: re.Match[str], _: date) -> date:
    """3/4/2026 is in March or in April, and has surely passed only after the later."""
    low, high = sorted((int(match["one"]), int(match["other"])))
    return date(int(match["year"]), *((high, low) if high <= 12 else (low, high)))


def _weekday(match: re.Match[str], today: date) -> date:
    """Of the two days that "next Friday" can mean, the later."""
    days = _number(match["weekday"], _WEEKDAYS) - today.isoweekday()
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
    return today + timedelta(_number(match["count"] or "1", _COUNTS) * _unit_days(match))


def _after(days: int) -> Callable[[re.Match[str], date], date]:
    return lambda _, today: today + timedelta(days)


_CALENDAR_DAYS = (
    rf"{_START}(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?){_END}",
    rf"{_START}(?P<day>\d\d?)\.(?P<month>\d\d)\.(?P<year>20\d\d){_END}",
    r"(?:(?P<year>20\d\d) ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月"
    r"(?: ?(?:\d\d? ?[日号]? ?[-–~到至] ?)?(?P<day>\d\d?) ?[日号]|底|份)",
    rf"(?<![\w.:])(?P<day>\d\d?){_NTH} (?:of )?{_MONTH}\b{_YEAR}",
    rf"\b{_MONTH}\.? (?:\d\d?{_NTH}(?: ?[-–] ?| to | and ))?(?P<day>\d\d?){_NTH}\b{_YEAR}",
    rf"\b(?:in|until|till|through|by|(?:until|by) (?:the )?end of|в|до|до конца) {_MONTH}\b{_YEAR}",
)
# Where two overlap, the earlier in this list is read. They are compiled on first use.
_PATTERNS = (
    *((pattern, Form.DATE, _calendar_day) for pattern in _CALENDAR_DAYS),
    (rf"{_START}(?P<one>\d\d?)/(?P<other>\d\d?)/(?P<year>20\d\d){_END}", Form.DATE, _either_order),
    (r"\b(?:day after tomorrow|послезавтра)\b|(?<![然之以前最今])后天(?![性的])", Form.AHEAD, _after(2)),
    (r"\b(?:tomorrow|завтра)\b|(?<![说证表声聪])明[天早晚]", Form.AHEAD, _after(1)),
    (rf"\b(?:{_NEXT}|{_THIS}) {_WEEKDAY}", Form.AHEAD, _weekday),
    (rf"(?:{_NEXT_HAN}|这|本)个?(?:周|星期){_WEEKDAY}", Form.AHEAD, _weekday),
    (rf"\b{_NEXT} {_PERIOD}\b", Form.AHEAD, _end_of_period),
    (_NEXT_HAN + _PERIOD_HAN, Form.AHEAD, _end_of_period),
    (rf"\b(?:{_THIS}|until (?:the )?end of(?: the)?|до конца) {_PERIOD}\b", Form.PRESENT, _end_of_period),
    (f"[这本]{_PERIOD_HAN}", Form.PRESENT, _end_of_period),
    (r"\b(?:today|tonight|this (?:afternoon|evening)|сегодня)\b|今[天晚]", Form.PRESENT, _after(0)),
    (rf"(?:\b(?=[a-zа-я])|(?<![上一两\d])(?:周|星期)){_WEEKDAY}", Form.LOOSE, _weekday),
    (rf"\b(?:in|next) {_COUNT} (?P<unit>day|week|month)s?\b", Form.LOOSE, _counted),
    (rf"\bчерез (?:{_COUNT} )?(?P<unit>дн|недел|месяц)\w*", Form.LOOSE, _counted),
    (rf"(?<![\d十]){_COUNT} ?个?(?P<unit>天|周|星期|月)之?后", Form.LOOSE, _counted),
)
