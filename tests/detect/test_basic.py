import pytest

from tests.support.detection import SECOND, count_calls, find_basic, links, verdicts


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ("The billing API listens on port 8080.", "The billing API listens on port 9443.", "8080", "9443"),
        ("Builds run on Jenkins.", "Moved the builds from Jenkins to Buildkite.", "Jenkins", "Buildkite"),
        ("Standup is on Monday.", "Standup is on Thursday.", "Monday", "Thursday"),
        ("Logs go to /var/log/app.", "Logs go to /srv/logs.", "/var/log/app", "/srv/logs"),
        ("I live in Lisbon.", "I moved to Porto.", "Lisbon", "Porto"),
        ("Debug logging is enabled.", "Debug logging is disabled.", "enabled", "disabled"),
        (
            "User drinks coffee.",
            "User no longer drinks coffee.",
            "User drinks coffee",
            "User no longer drinks coffee",
        ),
        ("网关端口是 8080。", "网关端口已改为 9443。", "8080", "9443"),
        ("用户住在杭州。", "用户搬到成都了。", "杭州", "成都"),
        ("Таймаут шлюза равен 10 секунд.", "Таймаут шлюза теперь равен 30 секунд.", "10", "30"),
        ("Таймаут шлюза — 10 секунд.", "Таймаут шлюза теперь 30 секунд.", "10", "30"),
        ("Очередь работает на RabbitMQ.", "Очередь перевели с RabbitMQ на Kafka.", "RabbitMQ", "Kafka"),
    ],
)
def test_the_reason_quotes_both_phrases_and_the_changed_words_are_highlighted(old, new, was, now):
    (finding,) = find_basic(old, new)
    assert (finding.verdict, finding.stale, finding.evidence) == ("superseded", old[:-1], new[:-1])
    assert finding.reason == f"“{finding.stale}” → “{finding.evidence}”"
    assert [old[slice(*span)] for span in finding.old_spans] == [was]
    assert [new[slice(*span)] for span in finding.new_spans] == [now]


def test_six_hundred_copies_leave_one_survivor():
    assert links(find_basic(*["Run the linter first."] * 600)) == [(n, 599) for n in range(599)]


def test_a_value_that_came_back_survives():
    assert sorted(links(find_basic("The port is 80.", "The port is 90.", "The port is 80."))) == [
        (0, 2),
        (1, 2),
    ]


def test_equal_times_are_a_conflict_unless_the_words_give_the_direction():
    assert verdicts(find_basic("The port is 80.", "The port is 90.", apart=0 * SECOND)) == ["conflict"]
    (finding,) = find_basic("The port moved from 80 to 90.", "The port is 80.", apart=0 * SECOND)
    assert (finding.verdict, finding.old.id) == ("superseded", "1")


def test_ten_times_the_memories_are_about_ten_times_the_work():
    def calls(count):
        texts = [f"Service s{n // 5} of team t{n // 30} keeps {n} workers." for n in range(count)]
        return count_calls(find_basic, *texts)

    assert calls(400) < 12 * calls(40)
