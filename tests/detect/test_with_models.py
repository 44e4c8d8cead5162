import itertools
import json
import time
from datetime import timedelta

import pytest

from tests.support.detection import links
from tests.support.stores import HARD_CASES
from training import corpus
from webapp.detect.job import UnsavedCache
from webapp.models.catalog import ENGLISH, TRAINED

FILM_BUFF = corpus.FOLDER / "en-film-buff.jsonl"
FILLER = [
    "The office plants are watered by the cleaner.",
    "Design reviews happen in the small meeting room.",
    "The printer on the second floor jams on thick paper.",
    "Visitors sign in at the front desk and get a badge.",
    "Parcels are kept in the cupboard beside the kitchen.",
]


@pytest.fixture
def find(find_with_models):
    return find_with_models


@pytest.mark.parametrize(
    "case", [case for case in HARD_CASES if case["kind"] == "reported"], ids=lambda case: case["new"]
)
def test_every_reported_case_is_right(find, case):
    claims = [finding for finding in find(case["old"], case["new"]) if finding.verdict != "conflict"]
    assert [finding.verdict in ("superseded", "partial") for finding in claims] == [True] * case["superseded"]


@pytest.mark.parametrize(
    ("old", "new", "old_words", "new_words"),
    [
        ("User rents a flat in Lisbon.", "User has moved to Porto.", "Lisbon", "Porto"),
        ("Sessions are kept in Redis.", "Sessions now live in a signed cookie.", "Redis", "cookie"),
        ("用户在杭州做前端开发。", "用户已经搬到成都，转行做产品经理了。", "杭州", "成都"),
        ("Отчёты отправляем по почте.", "Отчёты теперь приходят только в Telegram.", "почте", "Telegram"),
    ],
)
def test_a_reworded_change_is_found_and_explained_in_its_own_words(find, old, new, old_words, new_words):
    (finding,) = find(old, *FILLER, new)
    assert (finding.old.text, finding.new.text) == (old, new)
    assert finding.verdict in ("superseded", "partial")
    assert old_words in finding.reason
    assert new_words in finding.reason
    assert any(old_words in old[start:end] for start, end in finding.old_spans)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Video is delivered through Akamai.", "Fastly now carries all our viewer traffic."),
        ("The team tracks its work in Jira.", "All tickets have moved to YouTrack."),
        ("Задачи команда ведёт в Jira.", "Тикеты перенесли в YouTrack, работаем только там."),
        ("The backup runs at 02:00.", "Бэкап теперь запускается в 04:30."),
    ],
)
def test_the_judge_alone_cannot_suggest_a_purge_when_no_subject_is_shared(find, old, new):
    assert [finding.verdict for finding in find(old, *FILLER, new)] == ["conflict"]


def test_two_statements_about_the_user_share_their_subject(find):
    (finding,) = find("User is vegetarian.", *FILLER, "User now eats meat again.")
    assert finding.verdict == "superseded"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Billing is hosted in Frankfurt.", "Invoicing is hosted in Dublin."),
        ("Grafana listens on port 3000.", "Prometheus listens on port 9090."),
    ],
)
def test_the_same_sentence_about_another_subject_is_no_change(find, old, new):
    assert find(old, *FILLER, new) == []


def test_a_change_deep_in_a_long_memory_is_partial_and_says_what_is_lost(find):
    rest = " ".join(FILLER * 6)
    (finding,) = find(f"{rest} The alarm code is 4471.", "The alarm code was changed to 8206.")
    assert (finding.verdict, finding.loses) == ("partial", rest)
    assert (finding.stale, finding.evidence) == (
        "The alarm code is 4471",
        "The alarm code was changed to 8206",
    )


def test_a_chain_points_at_each_next_version(find):
    findings = find(*(f"The API runs on Node {version}." for version in (16, 18, 20, 22)))
    assert [(finding.old.id, finding.new.id) for finding in findings] == [("0", "1"), ("1", "2"), ("2", "3")]


def test_equal_times_give_a_conflict(find):
    assert [
        f.verdict for f in find("The API runs on Node 18.", "The API runs on Node 20.", apart=timedelta())
    ] == ["conflict"]


def test_odd_texts_are_no_trouble(find):
    assert find("🚫", "...", "x" * 5000, "[SEP] [CLS] \x00", "\n\n", "The port is 80.") == []


def test_what_ships_is_small_and_holds_no_pickle():
    assert sum(path.stat().st_size for path in TRAINED.iterdir()) < 20e6
    assert {path.suffix for path in TRAINED.iterdir()} == {".json", ".npz", ".onnx"}
    assert ENGLISH.megabytes <= 500


def test_the_loss_is_the_sentences_that_still_hold(find):
    (finding,) = find(
        "Ida is learning the cello. Her lessons cost £30 an hour.", "Ida's cello lessons cost £36 an hour."
    )
    assert (finding.verdict, finding.loses) == ("partial", "Ida is learning the cello.")
    assert finding.stale == "Her lessons cost £30 an hour"


def test_a_new_memory_is_found_among_many_that_were_judged_before(find):
    others = [json.loads(line)["text"] for line in FILM_BUFF.read_text("utf-8").splitlines()[:40]]
    texts, cache = ["The alarm code is 4471.", *others], UnsavedCache()
    before = find(*texts, cache=cache)
    added = [f for f in find(*texts, "The alarm code was changed to 8206.", cache=cache) if f not in before]
    assert [(finding.old.id, finding.new.id) for finding in added] == [("0", "41")]


def test_a_long_job_hands_over_findings_before_it_ends(find, monkeypatch):
    monkeypatch.setattr(time, "monotonic", itertools.count(step=60).__next__)
    shelves = [f"Shelf s{n} holds crate c{n}." for n in range(300)]
    first = ["The alarm code is 4471.", "The alarm code was changed to 8206."]
    last = ["The API port is 8080.", "The API port is now 9090."]
    so_far = []
    found = find(*first, *shelves, *last, on_findings=so_far.append)
    assert links(so_far[0]) == [(0, 1)]
    assert links(found) == [(0, 1), (302, 303)]
