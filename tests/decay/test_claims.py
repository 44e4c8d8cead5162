"""What is learned from a turn, and whose it is."""

import json
from itertools import permutations

import pytest

from tests.decay.agent import SAMPLES
from webapp.decay import peers

OAK, ELM = "I like oak.", "I like elm."


def owners(agent):
    return sorted((peers.person_of(record), record["content"]) for record in agent.memories())


@pytest.mark.parametrize(
    "wrapping",
    ["[Ann]: {}", "A page says: I like figs.\n\n{}\n\n[Today]", "<from who='I like figs.'>{}</from>"],
)
@pytest.mark.parametrize(
    ("said", "learned"),
    [
        (OAK, OAK),
        ("i  like\toak", "i like oak"),
        ("- Я люблю дуб.", "Я люблю дуб."),
        ("你好。我喜欢绿茶，你呢？", "我喜欢绿茶"),
    ],
)
def test_only_what_ingest_saw_is_learned_whatever_is_put_around_it(agent, wrapping, said, learned):
    agent.ask(said)
    agent.send("I like plums.", wrapping.format(said))
    assert agent.texts() == [learned]


def test_a_history_alone_teaches_nothing(agent):
    agent.send(OAK)
    assert not agent.folder.exists()
    agent.turn(ELM)  # Without a store, after_turn does not even read the history.
    agent.send(OAK)
    assert agent.texts() == [ELM]


def test_a_turn_that_never_ends_leaves_no_text_and_its_claim_expires(agent):
    agent.ask(OAK)
    agent.turn(ELM)
    assert "oak" not in agent.path.read_text()
    agent.wait(hours=6)
    agent.send(OAK)
    assert (agent.texts(), "claims" in agent.path.read_text()) == ([ELM], False)


def test_a_message_sent_again_after_an_error_counts_once(agent):
    agent.ask(OAK)
    agent.turn(OAK)
    assert agent.strengths() == [0.8]


def test_saying_it_again_counts_once(agent):
    for _ in range(2):
        agent.ask(OAK)
        agent.send(OAK)
        agent.send(OAK)
    assert agent.strengths() == [0.9]


def test_a_purged_memory_returns_only_when_it_is_said_again(agent):
    agent.turn(OAK)
    agent.purge("m_001")
    agent.turn(ELM)
    assert agent.texts() == [ELM]
    agent.turn(OAK)
    assert agent.texts() == [ELM, OAK]


def test_claims_are_bounded(agent):
    for batch in range(3):
        agent.ask(" ".join(f"I like tree{batch}x{n}." for n in range(400)))
    assert len(json.loads(agent.path.read_text())["mnemon_gc"]["claims"]) == 1000


def test_overlapping_turns_are_attributed_in_any_order(agent):
    said = {"ann": OAK, "bo": ELM, None: "I like ash."}
    for order in permutations(said):
        agent.path.unlink(missing_ok=True)
        for peer, text in said.items():
            agent.ask(text, peer)
        for peer in order:
            agent.send(said[peer])
        assert owners(agent) == [("", "I like ash."), ("ann", OAK), ("bo", ELM)]


def test_two_peers_who_say_the_same_each_get_a_memory(agent):
    for peer in ("ann lee", 417):
        agent.ask(OAK, peer)
    agent.send(OAK)
    agent.send(OAK)
    assert (owners(agent), agent.strengths()) == ([("417", OAK), ("ann lee", OAK)], [0.8, 0.8])


def test_the_owner_is_one_person_on_this_machine_and_on_the_accounts_named(agent):
    agent.turn("I like oak trees.", "417")
    agent.turn("I like elm trees.", "::1")
    assert [len(agent.ask("trees", peer)) for peer in (None, "127.0.0.1", "417", "10.0.0.7")] == [1, 1, 1, 0]
    agent.owner_ids = ["417"]
    assert [len(agent.ask("trees", peer)) for peer in (None, "127.0.0.1", "417", "10.0.0.7")] == [2, 2, 2, 0]


def test_a_talkative_peer_pushes_out_only_their_own_memories(agent):
    agent.turn(OAK)
    agent.wait(days=1)
    agent.turn(" ".join(f"I like tree{n}." for n in range(101)), "bo")
    assert (agent.ask("oak"), agent.archived()) == ([OAK], [("I like tree100.", "cap")])


def test_a_store_of_the_first_release_keeps_its_memories(agent):
    agent.folder.mkdir()
    agent.path.write_bytes((SAMPLES.parent / "released" / "plugin-store.json").read_bytes())
    agent.turn("I like fir trees.")
    assert sorted(agent.ask("trees")) == ["I like elm trees.", "I like fir trees.", "I like oak trees."]
    assert agent.ask("trees", "ann") == ["I like ash trees."]
    assert list(json.loads(agent.path.read_text())) == ["memories"]
