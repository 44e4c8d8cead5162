from datetime import timedelta

import pytest

from tests.support.stores import HARD_CASES, START
from webapp.detect import Detector, Job, basic
from webapp.model import Memory
from webapp.text.shelf import Shelf


def find(*texts, days_apart=1, **job):
    memories = [Memory(str(n), text, START + timedelta(days=n * days_apart)) for n, text in enumerate(texts)]
    return Detector("basic", Shelf.at("")).find(Job(memories, **job))


def links(findings):
    return [(int(finding.old.id), int(finding.new.id)) for finding in findings]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (
            "The billing API listens on port 8080.",
            "The billing API listens on port 9443.",
            "port: 8080 → 9443",
        ),
        ("Builds run on Jenkins.", "Moved the builds from Jenkins to Buildkite.", "Jenkins → Buildkite"),
        ("Standup is on Monday.", "Standup is on Thursday.", "Standup: Monday → Thursday"),
        ("Logs go to /var/log/app.", "Logs go to /srv/logs.", "/var/log/app → /srv/logs"),
        ("I live in Lisbon.", "I moved to Porto.", "Lisbon → Porto"),
        ("Debug logging is enabled.", "Debug logging is disabled.", "enabled → disabled"),
        ("User drinks coffee.", "User no longer drinks coffee.", "no longer drinks coffee"),
        ("网关端口是 8080。", "网关端口已改为 9443。", "端口: 8080 → 9443"),
        ("用户住在杭州。", "用户搬到成都了。", "杭州 → 成都"),
        ("Таймаут шлюза — 10 секунд.", "Таймаут шлюза теперь 30 секунд.", "10 секунд → 30 секунд"),
        ("Очередь работает на RabbitMQ.", "Очередь перевели с RabbitMQ на Kafka.", "RabbitMQ → Kafka"),
    ],
)
def test_the_reason_names_what_changed(old, new, reason):
    (finding,) = find(old, new)
    assert finding.verdict == "superseded"
    assert reason in finding.reason
    assert finding.old_spans
    assert finding.new_spans


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((case["old"], case["new"]) for case in HARD_CASES if not case["superseded"]),
        ("The public API allows 100 requests.", "The admin API allows 30 requests."),
        ("Ticket 41 is due in 3 days.", "Ticket 42 is due in 5 days."),
        ("Spent $12 on lunch.", "Spent $15 on lunch."),
        ("The pool has 10 connections.", "Should the pool have 20 connections?"),
        ("I live in Lisbon.", "My brother moved to Porto."),
        ("The token is at /srv/Key.", "Deploys need a VPN."),
        ("User orders coffee from Kenya.", "Coffee from Kenya now takes a week to arrive."),
        ("User gets parts from Acme.", "User now gets parts from Acme by courier."),
        ("Anna reports to Boris.", "Boris reports to Anna."),
    ],
)
def test_look_alikes_are_not_claimed(old, new):
    assert [finding for finding in find(old, new) if finding.verdict != "conflict"] == []


def test_a_partial_finding_says_what_would_be_lost():
    (finding,) = find(
        "Olga holds the key. The cache lasts 5 minutes. It is in Redis.", "The cache lasts 9 minutes."
    )
    assert (finding.verdict, finding.loses) == ("partial", "Olga holds the key. … It is in Redis.")


def test_a_duplicate_is_never_the_longer_text():
    short, long = "Use tabs.", "Use tabs. Wrap at 100 columns."
    assert [finding.verdict for finding in find(short, long)] == ["duplicate"]
    assert find(long, short) == []


def test_the_same_words_on_another_day_are_no_copy():
    assert find("Went for a swim today.", "Went for a swim today.") == []


def test_a_long_chain_points_at_each_next_version():
    assert links(find(*(f"The app is at version 1.{n}." for n in range(400)))) == [
        (n, n + 1) for n in range(399)
    ]


def test_six_hundred_copies_leave_one_survivor():
    assert links(find(*["Run the linter first."] * 600)) == [(n, 599) for n in range(599)]


def test_a_value_that_came_back_survives():
    assert sorted(links(find("The port is 80.", "The port is 90.", "The port is 80."))) == [(0, 2), (1, 2)]


def test_equal_times_are_a_conflict_unless_the_words_give_the_direction():
    assert [f.verdict for f in find("The port is 80.", "The port is 90.", days_apart=0)] == ["conflict"]
    (finding,) = find("The port moved from 80 to 90.", "The port is 80.", days_apart=0)
    assert (finding.verdict, finding.old.id) == ("superseded", "1")


def test_pairs_judged_grow_with_the_store_and_not_with_its_square(monkeypatch):
    judged = []
    monkeypatch.setattr(basic, "judge", lambda *pair: judged.append(pair))
    find(*(f"Service s{n % 700} of team t{n % 90} keeps {n} workers." for n in range(3000)))
    assert 3000 < len(judged) < 3000 * 8
