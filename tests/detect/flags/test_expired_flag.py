from datetime import UTC, date, datetime, timedelta

import pytest

PLANS = {
    "Dentist tomorrow at 10": "2026-03-04",
    "Interview with the bakery today at 3pm": "2026-03-03",
    "Send Ola the draft by Friday.": "2026-03-06",
    "The plumber comes next Friday.": "2026-03-13",
    "Ola is in Oslo next week.": "2026-03-15",
    "Driving exam in two weeks.": "2026-03-17",
    "The grant deadline is April 20.": "2026-04-20",
    "Flight to Riga on Friday 20th March": "2026-03-20",
    "Trip to Crete, May 4-11.": "2026-05-11",
    "Merge freeze from 2026-03-09 to 2026-03-12.": "2026-03-12",
    "The voucher is valid until 3/4/2027.": "2027-04-03",
    "Paused the newsletter until the end of June.": "2026-06-30",
    "The review was moved to March 9 at 2pm.": "2026-03-09",
    "明天下午三点看牙医。": "2026-03-04",
    "周五前把报价发给客户。": "2026-03-06",
    "下周三去苏州出差。": "2026-03-11",
    "优惠券有效期至2026年4月1日。": "2026-04-01",
    "机房从 4 月 2 日到 5 日停电。": "2026-04-05",
    "Завтра в 10 созвон с подрядчиком.": "2026-03-04",
    "Отчёт нужен к пятнице.": "2026-03-06",
    "На следующей неделе командировка в Казань.": "2026-03-15",
    "Пропуск действует до 15.04.2026.": "2026-04-15",
    "Отпуск с 6 по 19 июля.": "2026-07-19",
}
NO_PLANS = [
    "2026-03-03: Meeting notes are in the wiki.",
    "The deadline was February 20.",
    "Conference talk on 10 January.",
    "Reached 500 subscribers by March 20.",
    "Nina's birthday party is on April 2.",
    "Timesheets are due by Friday.",
    "Planning meeting every Monday at 10.",
    "The desk is staffed Monday through Friday.",
    "Standup is on Tuesday at 9.",
    "On the payments team since 1 March 2026.",
    "Starts at the clinic next week.",
    "From April 1 the rent will be 900.",
    "Moving to Ghent next month.",
    "Tokens expire in 7 days.",
    "The demo needs version 2026.4.1.",
    "The demo notes are in notes/2026-04-01.md.",
    "Step 2 may be scheduled by hand.",
    'The reminder template says "see you tomorrow".',
    "Deadline is 31 February 2027.",
    "Bikes go in the yard. The gate code is kept by the porter, who knows everyone. He is off tomorrow.",
    "The lease runs until 30 June next year.",
    "今天去拿了体检报告。",
    "每周五前交周报。",
    "一直用提醒应用记事。",
    "从下个月起房租涨到四千。",
    "女儿的生日是4月2日。",
    "Доступ к среде разработки выдаёт Олег.",
    "С 1 апреля встреча будет в новом зале.",
    "Работаем с понедельника по пятницу.",
]
JUNE = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.mark.parametrize(("text", "last_day"), PLANS.items())
def test_a_plan_expires_once_its_day_has_passed_in_every_time_zone(flag_of, text, last_day):
    assert flag_of("expired", text).since.date() == date.fromisoformat(last_day) + timedelta(days=2)


@pytest.mark.parametrize("text", NO_PLANS)
def test_records_routines_and_lasting_changes_never_expire(flag_of, text):
    assert flag_of("expired", text) is None


@pytest.mark.parametrize(
    ("text", "dated_by", "meaning"),
    [
        ("Dentist tomorrow at 10", "created_at", "“tomorrow” meant 2 Jun 2026"),
        ("Dentist tomorrow at 10", "first_seen", "“tomorrow” meant 2 Jun 2026 at the latest"),
        ("[2026-01-05] Dentist tomorrow", "first_seen", "“tomorrow” meant 6 Jan 2026"),
        ("The deadline is 2025-11-30", "first_seen", "Its date was 30 Nov 2025"),
        ("The deadline is 30 May", "first_seen", "Its date was 30 May 2027 at the latest"),
        ("The deadline is 2025-11-30", "created_at", None),
        ("Rented in Graz until March 2020", "first_seen", None),
    ],
)
def test_a_first_sighting_is_only_an_upper_bound(flag_of, text, dated_by, meaning):
    flag = flag_of("expired", text, **{dated_by: JUNE})
    assert (flag and flag.reason.partition(": “")[0]) == meaning


def test_every_plan_is_in_the_spans_and_the_last_decides(flag_of, flagged_words):
    text = "Flight on March 9. Likes aisle seats. The hotel is booked until March 12."
    assert flagged_words("expired", text) == ["Flight on March 9.", "The hotel is booked until March 12."]
    assert flag_of("expired", text).since.date() == date(2026, 3, 14)
