"""A deep inspection through an OpenAI-compatible server, on loopback."""

import json
import time

import pytest

from tests.outbound.servers import asked, completion
from tests.support.actions import run_inspection, store_state
from tests.support.deep import NEW, add_notes, claim, ids, read, report
from tests.support.stores import contents
from webapp.governance import settings as configure
from webapp.governance.inspection import run, schedule
from webapp.governance.inspection.deep import progress, server
from webapp.governance.inspection.deep.preview import preview


def reading(request):
    """Reports the one outdated memory whenever it is given both."""
    findings = [claim()] * ({"old", "new"} <= set(ids(asked(request))))
    return completion(f"```json\n{json.dumps({'findings': findings})}\n```")


@pytest.fixture
def reader(model):
    model.reply = reading
    return model


def deep(workspace, **options):
    return run_inspection(workspace, deep=[store.uid for store in workspace.discover().stores], **options)


def unread(workspace):
    return len(progress.unread(workspace, store_state(workspace)))


def sent(requests):
    return [asked(request) for request in requests]


def test_nothing_is_sent_until_asked_and_nothing_twice(gc, workspace, deploys, reader, data_dir):
    deploys.add("key", "The database password is hunter2xyz9.")
    before = contents(data_dir)
    gc("inspect")
    schedule.run_if_due(workspace, run.Options())
    assert reader.requests == []

    done = gc("inspect", "--deep", "--json", as_json=False)
    (page,) = sent(reader.requests)
    characters = sum(len(memory["text"]) for memory in page["memories"])
    assert (
        f"About {characters} characters of memory text go to tiny on this machine, in 1 request."
        in done.stderr
    )
    (found,) = json.loads(done.stdout)["stores"][0]["findings"]
    assert (found["old"], found["reader"], "hunter2" in json.dumps(page)) == ("old", "tiny", False)

    again = gc("inspect", "--deep")
    assert (len(reader.requests), again["stores"][0]["open"], read(workspace)["memories"]) == (1, 1, [])
    assert "nothing was sent" in again["deep_inspection"]
    gc("inspect", "--deep", "--reread")
    assert (len(reader.requests), contents(data_dir), store_state(workspace).marks) == (2, before, {})


def test_without_a_server_it_says_what_is_missing(gc, deploys):
    assert "opinionUrl and opinionModel" in gc("inspect", "--deep", status=1)["error"]


def test_what_the_agent_has_read_is_not_sent(workspace, deploys, reader):
    read(workspace)
    report(workspace)
    deep(workspace)
    assert reader.requests == []


def test_the_schedule_reads_deeply_only_with_the_setting(workspace, deploys, reader):
    assert "go to tiny on this machine" in configure.consequence(workspace, "deepSchedule", "on")
    assert reader.requests == []
    workspace.settings_file.save({"deepSchedule": "on"})
    assert schedule.run_if_due(workspace, run.Options()).new == 1
    deploys.add("late", "Standup is at ten.")
    run_inspection(workspace)
    assert (len(reader.requests), store_state(workspace).marks) == (1, {})


@pytest.mark.parametrize("tokens", [0, 2_000])
def test_pages_fit_a_small_context_window_and_the_pair_still_meets(workspace, db, reader, tokens):
    db.add("old", "Deploys go out through Jenkins.")
    add_notes(db, 40)
    db.add("new", NEW, created_at="2027-01-01T00:00:00Z")
    workspace.settings_file.save({"opinionContext": str(tokens), "detector": "basic"})
    steps = []
    assert deep(workspace, on_progress=steps.append).open == 1
    sizes = [sum(len(m["content"].encode()) for m in request.json["messages"]) for request in reader.requests]
    assert (max(sizes) <= (tokens or 4096) * 0.75 * 3, unread(workspace)) == (True, 0)
    assert f"tiny reads page 2 of {len(sizes)}" in " ".join(step.label for step in steps)


def test_a_capped_run_is_resumed_without_sending_a_page_again(workspace, deploys, reader, monkeypatch):
    add_notes(deploys, 40)
    monkeypatch.setattr(server, "MOST_REQUESTS", 2)
    (estimate,) = preview(workspace, [store_state(workspace)]).stores
    first = deep(workspace)
    assert (len(reader.requests), "capped" in first.deep_inspection, first.problems) == (2, True, [])
    for _ in range(estimate.requests):
        deep(workspace)
    pages = [tuple(ids(page)) for page in sent(reader.requests)]
    assert (len(pages), len(set(pages)), unread(workspace)) == (estimate.requests, estimate.requests, 0)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (lambda request: (429, "slow down"), "HTTP 429"),
        (lambda request: (503, ""), "HTTP 503"),
        (lambda request: time.sleep(2) or (200, ""), "did not answer"),
        (lambda request: completion("All is well."), "not the JSON"),
        (lambda request: completion('{"findings": "none"}'), "no list of findings"),
        (lambda request: (200, '{"choices": [{"mess'), "not a chat completion"),
    ],
)
def test_a_failed_page_leaves_a_note_and_is_the_only_one_sent_again(
    workspace, deploys, reader, monkeypatch, failure, cause
):
    if cause == "did not answer":
        monkeypatch.setattr("webapp.outbound.chat.TIMEOUT_SECONDS", 0.2)
    add_notes(deploys, 40)
    reader.reply = lambda request: (failure if len(reader.requests) == 2 else reading)(request)
    first = deep(workspace)
    assert (cause in first.deep_inspection, first.problems, unread(workspace) > 0) == (True, [], True)
    assert (deep(workspace).open, unread(workspace)) == (1, 0)
    pages = [tuple(ids(page)) for page in sent(reader.requests)]
    assert {page for page in pages if pages.count(page) > 1} == {pages[1]}


@pytest.mark.parametrize(
    "failure", [(400, "context length exceeded"), completion('{"findings": [{', "length")]
)
def test_pages_shrink_until_the_server_can_take_them(workspace, deploys, reader, failure):
    add_notes(deploys, 40)
    workspace.settings_file.save({"opinionContext": "8k"})
    reader.reply = lambda request: failure if len(json.dumps(request.json)) > 8_000 else reading(request)
    done = deep(workspace)
    assert (done.open, unread(workspace), "failed" in done.deep_inspection) == (1, 0, True)


def test_a_model_that_never_answers_usefully_is_not_paid_for_every_page(workspace, deploys, reader):
    add_notes(deploys, 100)
    reader.reply = lambda request: completion("Hello!")
    assert "failed in a row" in deep(workspace).deep_inspection
    assert (len(reader.requests), unread(workspace)) == (4, 103)


def test_a_wrong_key_is_an_error_and_our_own_findings_are_still_reported(gc, workspace, chain, reader):
    reader.reply = lambda request: (401, "bad key sk-s3cret")
    done = gc("inspect", "--deep", "--detector", "basic", status=1)
    assert ("refused the API key" in done["errors"][0], done["stores"][0]["open"]) == (True, 2)
    assert "s3cret" not in json.dumps(done)


def test_a_refused_claim_gets_one_more_try_with_its_reason(workspace, deploys, reader):
    def misquoting(request):
        stale = claim()["stale"] if "refused" in asked(request) else "Deploys use Jenkins"
        return completion(json.dumps({"findings": [claim(stale=stale), claim(oldId="invented")]}))

    reader.reply = misquoting
    done = deep(workspace)
    _, retry = sent(reader.requests)
    assert (ids(retry), "stale is not in the text" in retry["refused"][0]["why"]) == (["old", "new"], True)
    assert (done.open, done.deep_inspection) == (
        1,
        "tiny read 1 page. Our checks accepted 1 claim and refused 1.",
    )


def test_a_memory_that_is_deleted_during_the_run_is_not_sent(workspace, deploys, reader):
    add_notes(deploys, 40)

    def deleting(request):
        deploys.sql("UPDATE insights SET deleted_at = '2026-03-01T00:00:00Z' WHERE id GLOB 'n[0-9]*'")
        return reading(request)

    reader.reply = deleting
    deep(workspace)
    assert set(ids(*sent(reader.requests[1:]))) <= {"old", "other", "new"}


def test_a_page_that_the_server_always_rejects_does_not_hold_up_the_others(workspace, deploys, reader):
    deploys.add("banned", "A forbidden word.", created_at="2020-01-01T00:00:00Z")
    add_notes(deploys, 40)
    reader.reply = lambda request: (400, "") if "banned" in ids(asked(request)) else reading(request)
    assert "rejected the request" in deep(workspace).deep_inspection
    assert 0 < unread(workspace) < 22
