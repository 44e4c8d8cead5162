"""Flags an appointment, deadline or other plan, from the time when its date has passed."""

import re
from datetime import UTC, date, datetime, time, timedelta

from webapp.detect.flags import dates
from webapp.detect.flags import expired_words as words
from webapp.detect.flags.dates import Form, When
from webapp.detect.flags.entry import Entry, as_written, wording
from webapp.domain import Flag
from webapp.text.statements import Statement

_OWN_LIMIT = re.compile(r"(?:by|until|till|through|до) |.*[到至]")
_LEAST_SHARE = 0.4
# The writer's time zone is unknown, so a day has surely passed only when the next one has too.
_SURELY_PASSED = timedelta(days=2)


def flag(entry: Entry) -> Flag | None:
    if not entry.written_by or not dates.may_name_a_time(entry.folded):
        return None
    today, is_exact = entry.written_by.date(), entry.written_at is not None
    found = [(each, when) for each in entry.prose if (when := _planned(each, today, is_exact))]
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
    if not dates.may_name_a_time(said):
        return None
    if words.ROUTINE.search(said) or words.PAST.search(said) or words.NEXT_YEAR.search(said):
        return None
    times = list(dates.mentioned(said, today, is_exact))
    # In "Friday 6 March" the date is the more exact. "Monday to Friday" is a routine.
    times = [when for when in times if when.form is not Form.LOOSE] or (times if len(times) == 1 else [])
    # A log gives the day on which it was written, or an earlier one.
    ahead = [when for when in times if when.form is not Form.DATE or when.last_day > today or not is_exact]
    if any(_is_a_plan(when, said, today) for when in ahead):
        return max(ahead, key=lambda when: when.last_day)
    return None


def _is_a_plan(when: When, said: str, today: date) -> bool:
    before, after = said[: when.match.start()], said[when.match.end() :]
    may_be_past = when.form is Form.DATE and when.last_day <= today
    if when.form is not Form.AHEAD and words.NARRATION.search(before):
        return not may_be_past and bool(re.search(r"\b(?:until|due)\b", said[: when.match.end()]))
    if words.LIMIT.search(f"{before}§{after}") or _OWN_LIMIT.match(when.match[0]):
        return True
    if words.LASTING.search(said) or words.START.search(f"{before}§"):
        return False
    if may_be_past:
        return bool(words.ONE_OFF.search(before) or words.FUTURE.search(before))
    return when.form is Form.AHEAD or _names_an_event(when, said)


def _names_an_event(when: When, said: str) -> bool:
    # A diary tells of "today" in the past tense, which Chinese marks only with this particle.
    if when.form is Form.PRESENT and "了" in said:
        return False
    if words.ONE_OFF.search(said):
        return True
    is_named, is_timed = words.EVENT.search(said) or words.FUTURE.search(said), words.CLOCK.search(said)
    if when.form is Form.PRESENT:
        return bool(is_named and (when.is_period or is_timed))
    return when.form is Form.DATE and bool(is_named or is_timed)


def _meaning(when: When, is_exact: bool) -> str:
    day = f"{when.last_day.day} {when.last_day:%b %Y}"
    if when.is_period or not (is_exact or when.match.groupdict().get("year")):
        day += " at the latest"
    return f"Its date was {day}" if when.form is Form.DATE else f"“{when.match[0]}” meant {day}"
