"""What counts as new, and whose it is."""

import json
from itertools import permutations

from tests.decay.agent import SAMPLES
from webapp.decay import history, records, storefile

OAK, ELM = "I like oak.", "I like elm."


def owners(agent):
    return sorted((records.peer(record), record["content"]) for record in agent.memories())


def test_saying_it_again_counts_once_even_without_ingest(agent):
    for said in ([OAK], [OAK, OAK], [OAK], [OAK, OAK], [OAK, OAK, "ok"]):
        agent.send(*said)
    assert agent.strengths() == [0.9]


def test_a_timestamp_tells_a_new_session_from_an_old_one(agent):
    for day in (1, 1, 2, 1, 2):
        agent.send({"role": "user", "content": OAK, "timestamp": f"2026-03-0{day}T08:00:00.123456789Z"})
    assert agent.strengths() == [0.9]


def test_so_does_ingest(agent):
    for _ in range(2):
        agent.ask(OAK)
        agent.send(OAK)
        agent.send(OAK)
    assert agent.strengths() == [0.9]


def test_trimming_the_history_changes_nothing(agent):
    said = [f"I like tree{n}." for n in range(8)]
    for turn, message in enumerate(said, 1):
        agent.ask(message)
        agent.send(*said[:turn][-3:])
    assert (agent.texts(), set(agent.strengths())) == (said, {0.8})


def test_a_purged_memory_returns_only_when_it_is_said_again(agent):
    agent.turn(OAK)
    agent.purge("m_001")
    agent.turn(ELM)
    assert agent.texts() == [ELM]
    agent.turn(OAK)
    assert agent.texts() == [ELM, OAK]
    agent.purge("m_003")
    agent.send(OAK, ELM, OAK, OAK)
    assert agent.texts() == [ELM, OAK]


def test_a_purged_memory_of_the_original_is_not_re_added_by_a_history_new_to_us(agent):
    agent.folder.mkdir()
    agent.path.write_bytes(next(SAMPLES.glob("b27e*.json")).read_bytes())
    agent.purge("m_012")
    for _ in range(2):
        agent.send("I prefer early departures.", OAK)
        assert agent.texts()[-2:] == ["Мой планшет работает на Android 14.0 без обновлений.", OAK]


def test_notes_are_bounded_versioned_and_hold_no_text(agent):
    for batch in range(3):
        said = [f"I like tree{batch}x{n}. The weather is dull." for n in range(400)]
        agent.ask(" ".join(said).replace("tree", "shrub"))
        agent.send(*said)
    notes = json.loads(agent.path.read_text())["mnemon_gc"]
    assert notes["version"] == 1
    assert [len(notes[name]) for name in ("seen", "claims", "removed")] == [
        history.MOST_SEEN,
        history.MOST_CLAIMS,
        storefile.MOST_REMOVED,
    ]
    assert not any(word in json.dumps(notes) for word in ("tree", "shrub", "weather"))


def test_overlapping_turns_are_attributed_in_any_order(agent):
    said = {"ann": OAK, "bo": ELM, None: "I like ash."}
    for order in permutations(said):
        agent.path.unlink(missing_ok=True)
        for peer, text in said.items():
            agent.ask(text, peer)
        for peer in order:
            agent.send(said[peer])
        assert owners(agent) == [("", "I like ash."), ("ann", OAK), ("bo", ELM)]


def test_peers_who_share_one_history_keep_their_own_words(agent):
    agent.ask(OAK, "ann")
    agent.send(OAK)
    agent.ask(ELM, "bo")
    agent.send(OAK, ELM)
    assert owners(agent) == [("ann", OAK), ("bo", ELM)]


def test_two_peers_who_say_the_same_each_get_a_memory(agent):
    for peer in ("ann", 417):
        agent.ask(OAK, peer)
    agent.send(OAK)
    agent.send(OAK)
    assert (owners(agent), agent.strengths()) == ([("417", OAK), ("ann", OAK)], [0.8, 0.8])


def test_words_of_unknown_origin_are_not_stored_while_peers_are_about(agent):
    agent.ask("hello", "ann")
    agent.send(OAK, "hello")
    agent.wait(days=1)
    agent.send(OAK, "hello", ELM)
    assert owners(agent) == [("", ELM)]
    assert agent.ask("oak or elm?", "ann") == []
