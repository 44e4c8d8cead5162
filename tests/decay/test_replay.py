"""The original's transcripts, call by call. Every difference must be listed here, with its reason."""

import json

import pytest

from tests.decay.agent import SAMPLES
from webapp.decay import archive, claims, hooks, records, statements, storefile, times

# By call: why, and how each text begins that from then on only we hold (+) or only the original does (-).
STORED = {
    11: ("a change is kept beside the old text", "+I prefer tabs for indentation."),
    14: ("a change is kept beside the old text", "+I use PostgreSQL 14.2"),
    19: ("a long statement is not cut", "+I want the export", "-I want the export"),
    22: ("Russian works", "+Я живу", "+Я предпочитаю"),
    26: ("questions and greetings are not memories", "-Do I need", "-Good Morning"),
    27: ("a negation is kept beside the old text", "+I like spicy"),
    29: ("a change is kept beside the old text", "+I use Redis"),
    30: ("plain facts and curly apostrophes work", "+I am allergic", "+Let’s use", "+My name"),
    34: ("block content works", "+I prefer aisle"),
    51: ("only a relevant recall refreshes", "+Our reviewer", "+We decided to ship", "-We should use"),
    53: ("a change inherits no confidence", "-I prefer tabs for indentation everywhere"),
    54: (
        "neither old history nor a change reinforces",
        "-I always pack",
        "-I use Kafka",
        "-No, actually I do",
    ),
    57: ("a recall does not cancel all decay", "-I prefer window"),
    59: (
        "a change is kept beside the old text; unrelated recalls and restatements do not cancel decay",
        *("+I use Grafana 11.2", "-I like short", "-I use PostgreSQL 16.1"),
    ),
}
# By call: all that we recall. The original adds memories with no relevance, and the differences noted here.
RECALLED = {
    5: ["I use PostgreSQL 14.2", "I always run"],
    9: ["The runbook"],
    17: ["No, actually we ship", "We decided to ship"],
    24: ["Я предпочитаю"],  # Russian works. Call 25 gets nothing, since another peer asks.
    37: ["Let's use Redis", "I want the export job"],
    39: ["Our reviewer"],  # The original counts "our" as a keyword, and so scores under 0.3.
    41: ["I prefer window", "Let’s use the night"],  # The original never stored the second.
    43: ["Going with pytest"],
    48: ["We decided to move"],
    56: ["I want a quiet hotel"],
}


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def claim_new_messages(call, folder, heard):
    """The transcripts leave out the `ingest` that comes before each `after_turn`."""
    try:
        messages = json.loads(call["stdin"]).get("messages", [])
    except ValueError:
        return
    history = [text_of(message["content"]) for message in messages if message["role"] == "user"]
    new = [text for text in history if text not in heard]
    heard.update(history)
    if stated := [statement for text in new for statement in statements.extract(text)]:
        with storefile.edit(storefile.store_path(folder, call["agent_id"])) as store:
            claims.make(store, stated, "", times.parse(call["now"]))
            store.save()


def replay(name, folder):
    """Each call, with our reply, and our memories and the original's by text."""
    heard = set()
    for line in (SAMPLES / name).read_text("utf-8").splitlines():
        call = json.loads(line)
        now = times.parse(call["now"])
        claim_new_messages(call, folder, heard)
        reply = hooks.answer(call["hook"], call["stdin"].encode(), str(folder), now)
        ours = storefile.read(storefile.store_path(folder, call["agent_id"])).memories
        theirs = (call["store_after"] or {"memories": []})["memories"]
        assert reply["type"] == ("ingest_result" if call["hook"] == "ingest" else "ok")
        ours, theirs = ({record["content"]: record for record in side} for side in (ours, theirs))
        for text in ours.keys() & theirs.keys():
            if ours[text]["access_count"] == theirs[text]["access_count"] == 0:
                assert ours[text]["created"] == theirs[text]["created"]
                assert records.strength(ours[text], now) == pytest.approx(records.strength(theirs[text], now))
        yield call, reply, ours, theirs


def begin_alike(texts, beginnings):
    return len(texts) == len(beginnings) and all(map(str.startswith, texts, beginnings))


def test_the_main_transcript(tmp_path):
    differences = {}
    for call, reply, ours, theirs in replay("transcript.jsonl", tmp_path):
        different = {f"+{t}" for t in ours.keys() - theirs} | {f"-{t}" for t in theirs.keys() - ours}
        new = sorted(different - differences.get(call["agent_id"], set()))
        differences[call["agent_id"]] = different
        assert begin_alike(new, sorted(STORED.get(call["n"], ())[1:])), (call["n"], new)
        recalled = [memory["content"].partition("): ")[2] for memory in reply.get("memories", ())]
        assert begin_alike(recalled, RECALLED.get(call["n"], ())), (call["n"], recalled)
    assert call["n"] == 60


def test_the_transcript_of_the_cap(tmp_path):
    for call, reply, ours, theirs in replay("transcript-cap.jsonl", tmp_path):
        assert ours.keys() == theirs.keys()
        if call["hook"] == "ingest":  # The original's other four have no relevance.
            assert reply["memories"] == json.loads(call["stdout"])["memories"][:1]
    assert [record["id"] for record in ours.values()] == ["m_104"]  # The original reuses m_001.
    store = storefile.read(storefile.store_path(tmp_path, call["agent_id"]))
    assert [entry.why for entry in archive.dropped(store)] == ["cap"] * 3 + ["pruned"] * 100
