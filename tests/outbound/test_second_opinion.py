import json
import subprocess
import sys
import time

import pytest

from tests.outbound.servers import answering, asked, completion
from tests.support.actions import erase_batch, mark, purge_now, run_inspection, store_state
from tests.support.stores import contents
from webapp.errors import Problem
from webapp.governance import settings as configure
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection import second_opinion
from webapp.governance.queries import review

DOUBTFUL = {
    "a": ("The backup keeps 7 copies.", "The backup keeps 9 copies."),
    "b": ("Thumbnails are 200 pixels wide.", "Thumbnails are 320 pixels wide."),
}


@pytest.fixture
def doubts(db, workspace):
    """Two pairs that are doubtful, as each was written in one sitting, and a clear one."""
    workspace.settings_file.save({"detector": "basic"})
    for name, pair in DOUBTFUL.items():
        add_in_one_sitting(db, name, *pair)
    db.add("c", "The upload limit is 5 MB.")
    db.add("c2", "The upload limit is 9 MB.")
    return db


def add_in_one_sitting(db, name, old, new):
    db.add(name, old, created_at="2025-06-01T09:00:00Z")
    db.add(f"{name}2", new, created_at="2025-06-01T09:00:05Z")


def verdicts(workspace):
    return {old: finding.verdict for old, finding in store_state(workspace).open_findings.items()}


OURS = {"a": "conflict", "b": "conflict", "c": "superseded"}


def test_only_doubtful_pairs_go_once_and_only_findings_change(workspace, doubts, model, data_dir):
    before = contents(data_dir)
    reports = [run_inspection(workspace), run_inspection(workspace)]
    sent = [(asked(request)["old"]["text"], asked(request)["new"]["text"]) for request in model.requests]
    assert sorted(sent) == sorted(DOUBTFUL.values())
    request = model.requests[0]
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer sk-s3cret")
    assert set(verdicts(workspace).values()) == {"superseded"}
    opinion = store_state(workspace).findings["a"].opinion
    assert opinion == "Second opinion from tiny: superseded. It reads that way."
    assert (reports[1].new, "2 of them in earlier" in reports[1].second_opinion) == (0, True)
    assert (contents(data_dir), workspace.log.count(), store_state(workspace).marks) == (before, 0, {})
    workspace.settings_file.save({"opinionUrl": ""})
    assert (run_inspection(workspace).second_opinion, verdicts(workspace)) == ("", OURS)


def test_another_model_is_asked_again_but_not_about_decided_pairs(workspace, doubts, model):
    run_inspection(workspace)
    decide.dismiss(workspace, [review.find_pair(read_stores(workspace), "a", None)])
    workspace.settings_file.save({"opinionModel": "large"})
    run_inspection(workspace)
    assert [request.json["model"] for request in model.requests] == ["tiny", "tiny", "large"]


@pytest.mark.parametrize(
    ("reply", "verdict", "loses"),
    [
        (answering("compatible"), "conflict", ""),
        (answering("unsure"), "conflict", ""),
        (answering("Duplicate", "<think>{hm}</think>```json\n{}\n```"), "conflict", ""),
        (answering("Superseded", "<think>{hm}</think>```json\n{}\n```"), "superseded", ""),
        (answering("partial"), "partial", DOUBTFUL["a"][0]),
    ],
)
def test_what_an_answer_does(workspace, doubts, model, reply, verdict, loses):
    model.reply = reply
    run_inspection(workspace)
    finding = store_state(workspace).open_findings["a"]
    assert (finding.verdict, finding.loses, "It reads that way." in finding.opinion) == (verdict, loses, True)


def test_it_cannot_suggest_a_purge_that_loses_something(workspace, db, model):
    add_in_one_sitting(db, "a", "The port is 80. Olga holds the key.", "The port is 90.")
    run_inspection(workspace, detector="basic")
    finding = store_state(workspace).open_findings["a"]
    assert (finding.verdict, finding.loses) == ("partial", "Olga holds the key.")


def test_it_cannot_say_which_of_two_memories_is_the_newer(workspace, db, model):
    for memory_id, port in (("a", 80), ("b", 90)):
        db.add(memory_id, f"The port is {port}.", created_at="2026-01-01T00:00:00Z")
    run_inspection(workspace, detector="basic")
    assert (len(model.requests), list(verdicts(workspace).values())) == (1, ["conflict"])


def trickle(request):
    return 200, (time.sleep(0.05) or " " for _ in range(40))


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (lambda request: (429, "slow down"), "HTTP 429", 1),
        (lambda request: (401, "bad key sk-s3cret"), "refused the API key", 1),
        (lambda request: (307, ""), "redirects", 1),
        (lambda request: time.sleep(1) or (200, ""), "did not answer", 1),
        (trickle, "did not answer", 1),
        (lambda request: (200, '{"choices": [{"mess'), "not a chat completion", 2),
        (lambda request: completion('{"id": "pair', "length"), "cut off", 2),
        (lambda request: completion(None), "empty", 2),
        (lambda request: completion("x" * 2**21), "too long", 2),
        (lambda request: completion("Purge them all."), "not the JSON", 2),
        (answering("superseded", id="c2"), "not asked about", 2),
        (answering("purge"), "lacked a verdict", 2),
    ],
)
def test_a_failure_leaves_our_verdict_with_a_note(
    workspace, doubts, model, monkeypatch, reply, cause, requests
):
    if cause == "did not answer":
        monkeypatch.setattr("webapp.outbound.chat.TIMEOUT_SECONDS", 0.4)
    model.reply = reply
    report = run_inspection(workspace)
    assert (report.problems, verdicts(workspace), len(model.requests)) == ([], OURS, requests)
    assert cause in report.second_opinion
    assert cause in store_state(workspace).findings["b"].opinion
    assert b"s3cret" not in workspace.reports.file.path.read_bytes()


def test_the_cap_is_for_one_run_and_the_next_goes_on(workspace, doubts, model, monkeypatch):
    monkeypatch.setattr(second_opinion, "MOST_PER_INSPECTION", 1)
    assert "reached its cap" in run_inspection(workspace).second_opinion
    assert len(model.requests) == 1
    run_inspection(workspace)
    assert (len(model.requests), set(verdicts(workspace).values())) == (2, {"superseded"})


def test_a_server_that_rejects_json_mode_is_asked_plainly(workspace, doubts, model):
    model.reply = lambda request: (
        (400, "") if "response_format" in request.json else answering("partial")(request)
    )
    run_inspection(workspace)
    assert (len(model.requests), verdicts(workspace)["b"]) == (3, "partial")


def test_erasing_a_batch_takes_the_opinions_that_quote_it(workspace, doubts, model, home):
    model.reply = lambda request: answering("superseded", reason=asked(request)["old"]["text"])(request)
    run_inspection(workspace)
    mark(workspace, "a", "a2")
    erase_batch(workspace, purge_now(workspace).batch)
    assert [path.name for path in home.iterdir() if DOUBTFUL["a"][0].encode() in path.read_bytes()] == []


def test_the_endpoint_can_be_tried_with_an_invented_pair(workspace, model, deaf_host):
    assert configure.send_test(workspace, "opinionUrl", {}).endswith("says superseded.")
    with pytest.raises(Problem, match="connection failed"):
        configure.send_test(workspace, "opinionUrl", {"opinionUrl": f"http://{deaf_host}"})


def test_text_for_a_server_on_this_machine_goes_through_no_proxy(workspace, doubts, model, hook, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://{hook.host}")
    run_inspection(workspace)
    assert (len(model.requests), hook.requests) == (2, [])


def test_a_repeat_inspection_loads_no_client(workspace, doubts, model, hook):
    run_inspection(workspace)
    argv = [sys.executable, "-X", "importtime", "-m", "webapp", "inspect", "--json"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "webapp.governance.inspection.second_opinion" in imported
    assert not imported & {"apprise", "httpx2", "requests", "http.client", "urllib.request", "jinja2"}


def test_a_reply_in_parts_is_read_without_its_thoughts(workspace, doubts, model):
    def in_parts(request):
        answer = json.dumps({"id": asked(request)["id"], "verdict": "superseded", "reason": "It changed."})
        thoughts = {"type": "thinking", "thinking": [{"type": "text", "text": '{"verdict": "compatible"}'}]}
        return completion([thoughts, *({"type": "text", "text": text} for text in (answer[:9], answer[9:]))])

    model.reply = in_parts
    run_inspection(workspace)
    assert set(verdicts(workspace).values()) == {"superseded"}
