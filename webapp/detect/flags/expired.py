"""Flags an appointment, deadline or other plan, from the time when its date has passed."""

import re
from datetime import UTC, date, datetime, time, timedelta

from webapp.detect.flags import dates
from webapp.detect.flags.dates import Form, When
from webapp.detect.flags.entry import Entry, as_written, wording
from webapp.domain import Flag
from webapp.text.statements import Statement

_ONE_OFF = re.compile(
    r"""\b(?: appointment | dentist | interview | flight | fl(?:y|ies|ying) | trip | vacation | holiday | exam | deadline
    | due(?![ ]to) | reservation | booked | out[ ]of[ ](?:the[ ])?office | ooo | on[ ]leave | remind | wedding | surgery
    | дедлайн | срок[ ]сдачи | сдать | собеседован\w+ | рейс | вылет\w* | поездк\w | командировк\w | отпуск\w? | экзамен
    | при[её]м[ ]у | запис\w+[ ]к | стоматолог\w? | врач[ау] | напомни\w* | свадьба )\b
    | 截止 | 预约 | 面试 | 航班 | 出差 | 休假 | 请假 | 考试 | 牙医 | 复诊 | 体检 | 提醒 | 婚礼 | 答辩 | 旅行""",
    re.VERBOSE,
)
_EVENT = re.compile(
    r"""\b(?: meeting | call[ ]with | demo | conference | workshop | webinar | presentation | party | dinner | lunch | concert
    | visit(?:s|ing)? | freeze | maintenance | downtime | expires? | expiry | ends | scheduled | planned | will
    | встреча | созвон | демо | конференци\w | доклад | концерт | заморозка | фриз | истека\w+ | запланирован\w?
    | назначен\w? | состоится | пройдет | будет )\b
    | 会议 | 开会 | 例会 | 评审 | 演示 | 聚餐 | 冻结 | 封版 | 到期 | 过期 | 定于 | 定在 | 将于 | 计划 | 要去 | 要交""",
    re.VERBOSE,
)
_LIMIT_BEFORE = re.compile(r"(?:\b(?:by|until|till|through|до|к|ко|по)|有效期?[至到]|直到|截至)(?: the)? ?$")
_LIMIT = re.compile(r"(?:by|until|till|through|до) ")
_LIMIT_AFTER = re.compile(r" ?(?:之?前|为止)")
_CLOCK = re.compile(r"\bat \d|\d ?[ap]m\b|\bв \d\d?:\d\d|[\d一二两三四五六七八九十] ?点")
_LASTING = re.compile(
    r"""\b(?: since | as[ ]of | effective | onwards? | start(?:s|ing)? | begin(?:s|ning)? | join(?:s|ing) | becomes?
    | (?:mov|switch|relocat|migrat|chang)\w+[ ]to(?![ ](?:\d|next|tomorrow|\w+day|\w+[ ]\d\d?\b)) | takes?[ ](?:over|effect)
    | начиная | переезжа\w+ | переход\w+ | вступает | выход\w+[ ]на )\b
    | 开始 | [日号天月周一二三四五][ ]?起(?!飞) | 生效 | 入职 | 搬[到去家] | 以来""",
    re.VERBOSE,
)
_FROM = re.compile(r"(?:\b(?:from|after|с|со|после)|[从自])(?: the)? ?$")
_ROUTINE = re.compile(
    r"""\b(?: every | each | daily | weekly | monthly | annual(?:ly)? | yearly | always | never | usually | if | when | whenever
    | \w{3,6}days | birthday | anniversary | born | are[ ]due | e\.g | example
    | кажд\w+ | еже\w+ | всегда | никогда | обычно | если | когда | рождени\w | годовщин\w )\b
    | 每 | 生日 | 纪念日 | 出生 | 总是 | 通常 | 如果 | 例如""",
    re.VERBOSE,
)
_PAST = re.compile(
    r"""\b(?: was | were | had | did | went | took | got | met | last | ago | done | completed | finished | attended | missed
    | cancell?ed | expired | ended | held | submitted | paid | spent | был[аио]? | прош(?:ел|л\w+) | состоял\w+ | сдал\w?
    | отмен\w+ | истек )\b | \[x\] | ✅ | 已经?(?:完成|结束|取消|过期|提交) | [完过去开]了""",
    re.VERBOSE,
)
_MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_LEAST_SHARE = 0.4
# The writer's time zone is unknown, so a day has surely passed only when the next one has too.
_SURELY_PASSED = timedelta(days=2)


def flag(entry: Entry) -> Flag | None:
    moment, is_exact = dates.written(entry)
    if not moment or not dates.MAY_HOLD_A_DATE.search(entry.folded):
        return None
    found = [(each, when) for each in entry.prose if (when := _planned(each, moment.date(), is_exact))]
    stale = [each for each, _ in found]
    # The date is the point of an entry that opens with it, or that says little else.
    if not found or not (stale[0] is entry.prose[0] or entry.share(stale) >= _LEAST_SHARE):
        return None
    statement, when = max(found, key=lambda pair: pair[1].last_day)
    if when.last_day > date.max - _SURELY_PASSED:
        return None
    since = datetime.combine(when.last_day + _SURELY_PASSED, time(), UTC)
    reason = f"{_meaning(when, is_exact)}: {entry.quote(as_written(statement), when.match[0])}."
    return Flag(entry.memory, "expired", reason, spans=entry.spans(stale), since=since)


def _planned(statement: Statement, today: date, is_exact: bool) -> When | None:
    """The last time that the statement names, if it looks forward to one."""
    said = wording(statement)
    if not dates.MAY_HOLD_A_DATE.search(said) or _ROUTINE.search(said) or _PAST.search(said):
        return None
    times = list(dates.mentioned(said, today, is_exact))
    # In "Friday 6 March" the date is the more exact.
    times = [when for when in times if when.form is not Form.LOOSE] or times
    ahead = [when for when in times if not is_exact or when.last_day >= today]
    if any(_is_a_plan(when, said, is_today=when.last_day <= today) for when in ahead):
        return max(ahead, key=lambda when: when.last_day)
    return None


def _is_a_plan(when: When, said: str, is_today: bool) -> bool:
    before, after = said[: when.match.start()], said[when.match.end() :]
    if _LIMIT_BEFORE.search(before[-20:]) or _LIMIT.match(when.match[0]) or _LIMIT_AFTER.match(after):
        return True
    if _LASTING.search(said) or _FROM.search(before[-20:]):
        return False
    if when.form is Form.AHEAD:
        return True
    if when.form is Form.LOOSE:
        return bool(_ONE_OFF.search(said))
    is_named = bool(_ONE_OFF.search(said) or _EVENT.search(said))
    if when.form is Form.PRESENT:
        return is_named and (when.is_period or bool(_CLOCK.search(said) or _ONE_OFF.search(said)))
    # A log gives the day on which it was written, and so a date that is not ahead needs plainer words.
    return bool(_ONE_OFF.search(before)) if is_today else is_named or bool(_CLOCK.search(said))


def _meaning(when: When, is_exact: bool) -> str:
    day = f"{when.last_day.day} {_MONTH_NAMES[when.last_day.month - 1]} {when.last_day.year}"
    is_bound = when.is_period or not (is_exact or when.match.groupdict().get("year"))
    day += " at the latest" * is_bound
    return f"Its date was {day}" if when.form is Form.DATE else f"“{when.match[0]}” meant {day}"
