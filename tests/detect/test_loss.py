"""A suggestion promises that a purge loses nothing."""

import pytest

from tests.support.detection import count_calls, find_basic, verdicts
from webapp.detect import would_lose

PORT = "The API port is now 9090."


@pytest.mark.parametrize(
    ("old", "new", "loses"),
    [
        (
            "Maya lives in Leeds and is allergic to penicillin.",
            "Maya moved to Porto.",
            "and is allergic to penicillin",
        ),
        ("Maya lives in Leeds near her diabetic son.", "Maya lives in Porto.", "near her diabetic son"),
        ("Maya lives in Leeds\nis allergic to nuts", "Maya moved to Porto.", "is allergic to nuts"),
        ("The API port is 8080, so never run the export.", PORT, "so never run the export"),
        ("The API port is 8080 (Olga holds the key).", PORT, "(Olga holds the key)"),
        ("The API port is 8080. pnpm must be used.", PORT, "pnpm must be used."),
        ("Olga holds the key. The API port is 8080. It is slow.", PORT, "Olga holds the key. … It is slow."),
        ("# Never restart the API\nThe API port is 8080.", PORT, "Never restart the API"),
        ("The API port is 8080.\n```sh\nmake serve\n```", PORT, "```sh\nmake serve\n```"),
        ("The deprecated API port is 8080.", PORT, "deprecated"),
        ("Staging and production run Postgres 14.", "Staging now runs Postgres 16.", "production"),
        (
            "The dentist visit with Dr. Okafor is on March 3.",
            "The dentist visit was moved to March 10.",
            "Dr. Okafor",
        ),
        ("Tom Berg: Based in Oslo and prefers email", "Tom Berg: Relocated to Berlin", "and prefers email"),
        ("## Notes\nThe API port is 8080.", PORT, ""),
        ("Olga holds the key. The API port is 8080.", f"Olga holds the key. {PORT}", ""),
        ("Yoga is on Mondays at 18:00.", "Yoga is on Fridays at 19:00.", ""),
    ],
)
def test_the_loss_is_the_rest_of_the_old_memory(find, old, new, loses):
    (finding,) = find(old, new)
    assert (finding.verdict, finding.loses) == ("partial" if loses else "superseded", loses)
    assert would_lose(old, new) == loses


def test_under_a_mark_that_the_words_do_not_explain_only_a_single_statement_loses_nothing():
    assert would_lose("Deploys go through Jenkins.", "We are on Buildkite.") == ""
    old = "Deploys go through Jenkins. Priya renews the certificate."
    assert would_lose(old, "We are on Buildkite.") == old


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use tabs.", "Use tabs. Wrap at 100 columns."),
        ("- **Use** tabs", "Wrap at 100 columns.\n\n* Use tabs."),
        ("Use tabs [score=0.8 recalls=0]", "Use tabs [score=0.9 recalls=2]"),
        ("Fix:\r\nfor x in xs:\r\n    save(x)\r\n", "Fix:\nfor x in xs:\n    save(x)"),
    ],
)
def test_a_duplicate(find, old, new):
    assert verdicts(find(old, new)) == ["duplicate"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use tabs. Wrap at 100 columns.", "Use tabs."),
        ("Use tabs.", "Use tabs in Makefiles."),
        ("Use tabs.", "~~Use tabs.~~ Ask first."),
        ("Use tabs.", "Myths:\n- Use tabs."),
        ("## Go\n- Use tabs.", "## Go\n- Ask first.\n## Make\n- Use tabs."),
        ("1. Back up the data\n2. Drop the table", "1. Drop the table\n2. Back up the data"),
        ("Run:\n```\nif a:\n    b()\n    c()\n```", "Run:\n```\nif a:\n    b()\nc()\n```"),
        ("Took the pill. | When: 2026-01-04", "Took the pill. | When: 2026-01-05"),
        ("Backups run every night at 02:00.", "Backups run every night."),
        ("Anna reports to Boris.", "Boris reports to Anna."),
        ("Went for a swim today.", "Went for a swim today."),
    ],
)
def test_no_duplicate(find, old, new):
    assert "duplicate" not in verdicts(find(old, new))


@pytest.mark.parametrize(
    "shape", ["The q{0}x limit is {1}. ", "- q{0}x now keeps {1} copies\n", "q{0}x {1}, "]
)
def test_ten_times_the_text_is_about_ten_times_the_work(shape):
    def calls(count):
        word = str.maketrans("0123456789", "bdfgkmptvz")
        old, new = (
            "".join(shape.format(str(n).translate(word), n + more) for n in range(100, 100 + count))
            for more in (0, 1)
        )
        return count_calls(find_basic, old, new) + count_calls(would_lose, old, new)

    assert calls(400) < 11 * calls(40)


@pytest.mark.parametrize(
    "old",
    [
        "The API listens on port 8080. Priya renews the TLS certificate every March.",
        "The API listens on port 8080; Priya renews the TLS certificate every March.",
        "The API listens on port 8080 and Priya renews the certificate.",
        "API on 8080, TLS renewed by Priya in March",
        "Priya, who is diabetic, runs the API.",
        "Owners: Olga, Priya, Sam",
        "port=8080 owner=Priya",
        "Слушает порт 8080, не нравится Priya.",
        "API: 8080 | TLS: Priya | DB: pg15",
        "API监听8080端口，Priya每年三月续证书。",
        "API слушает порт 8080, а Priya продлевает сертификат.",
    ],
)
def test_an_unknown_loss_counts_however_the_statements_are_joined(old):
    assert "Priya" in would_lose(old, "We moved the API to 7070.")


@pytest.mark.parametrize(
    "old",
    [
        "The API listens on port 8080.",
        "User likes tea and coffee.",
        "For unit tests, the team uses Jest.",
        "Billing service: the API listens on 8080 (staging only).",
        "The standup is on Monday and Thursday mornings.",
        "User lives in York, North Yorkshire.",
    ],
)
def test_one_statement_is_what_its_mark_replaces(old):
    assert would_lose(old, "That has changed.") == ""
