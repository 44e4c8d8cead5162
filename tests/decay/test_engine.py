import json

import pytest

from tests.decay.agent import after_turn_request, ingest_request
from webapp.decay import archive, hooks, statements, storefile


@pytest.mark.parametrize(
    "sentence",
    [
        "I usually prefer trains.",
        "I no longer use Vim.",
        "I'd like a window seat.",
        "We've switched to Kafka.",
        "lets use redis",
        "I'm a nurse.",
        "I live in the US.",
        "My name is Tamsin.",
        "Never deploy on Fridays.",
        "Oh no, actually it ships on Tuesday.",
        "Odalys Fenwright reviews the ledger.",
        "The gateway is on v2.7.1 now.",
        "Мы решили перейти на Kafka.",
        "Живу в Казани.",
        "У меня аллергия на орехи.",
        "Мой редактор — Vim.",
        "我们决定用Kafka。",
        "我对花生过敏。",
        "我的编辑器是Vim。",
        "服务器运行Python 3.12。",
    ],
)
def test_what_is_worth_remembering(sentence):
    assert statements.extract(sentence) == [sentence]


@pytest.mark.parametrize(
    "message",
    [
        "I like it. That's wrong. I'll go with that. Never mind. Thank You!",
        "My build is failing. I am a bit lost. It costs $4.50.",
        "Tell me what I prefer. If I use Redis, what breaks?",
        "Summarise https://a.example/news",
        "```\n# I prefer tabs\n```\n> I like quoted things.",
        "[context-decay] Recalled (80%): I like tea.",
        "My password:\nTulip Garden Gate. The password is below. Tulip Garden Gate. I want to know the time.",
        f"I use a {'very ' * 50}long password, tulip.",
        "Скажи, что будет, если я использую Redis. Какой чай я люблю",
        "请帮我用Python写个脚本。我喜欢什么？",
        "." * 200_000,
    ],
    ids=range(11),
)
def test_what_is_not_worth_remembering(message):
    assert statements.extract(message) == []


def test_a_statement_before_a_question_is_kept():
    message = "I am allergic to nuts, what can I cook? 我喜欢绿茶，你呢？Do I like oak, or do I like elm?"
    assert statements.extract(message) == ["I am allergic to nuts", "我喜欢绿茶"]


def test_a_pasted_list_of_versions_does_not_flood_the_store():
    pasted = "\n".join(f"library{n} 1.{n}.0" for n in range(200))
    found = statements.extract(f"{pasted}\nI prefer pinned versions.")
    assert (len(found), found[-1]) == (11, "I prefer pinned versions.")


def test_restatements_reinforce_up_to_one_and_never_change_the_text(agent):
    seen = []
    for text in (
        "I don't like the rain.",
        "i do not like rain",
        "I really don’t like rain!",
        "I dont like rain",
    ):
        agent.turn(text)
        seen += agent.strengths()
    assert (seen, agent.texts()) == ([0.8, 0.9, 1.0, 1.0], ["I don't like the rain."])


def test_recall_gives_the_best_five_and_refreshes_only_them(agent):
    agent.turn(
        " ".join(f"I like {kind} oolong tea." for kind in "red old raw dry hot".split()) + " I like tea."
    )
    agent.wait(days=1)
    reply = agent.call(ingest_request("tea"))
    assert reply["memories"][0] == {"content": "[context-decay] Recalled (76%): I like tea."}
    assert agent.strengths() == [0.8, 0.8, 0.8, 0.8, 0.76, 0.8]
    assert [record["access_count"] for record in agent.memories()] == [1, 1, 1, 1, 0, 1]


@pytest.mark.parametrize(("days", "recalled"), [(13, 1), (14, 0)])
def test_recall_needs_a_score_over_the_threshold(agent, days, recalled):
    agent.turn("I like tea.")
    agent.wait(days=days)  # 0.8 * 0.95**days * 0.75 crosses 0.3 at 13.5.
    assert len(agent.ask("tea")) == recalled


def test_a_shared_verb_counts_only_when_nothing_else_does(agent):
    agent.turn("I use Redis for the queue. I use Vim.")
    assert agent.ask("What do I use for the queue?") == ["I use Redis for the queue."]
    assert len(agent.ask("What do I use?")) == 2


def test_a_mark_lapses_with_its_successor(agent):
    agent.turn("I use Redis. I use Kafka.")
    agent.mark("m_001", "m_002")
    assert agent.ask("Redis") == []
    agent.purge("m_002")
    assert agent.ask("Redis") == ["I use Redis."]


def test_going_back_to_a_marked_memory_makes_a_new_one(agent):
    agent.turn("I use Redis. I use Kafka.")
    agent.mark("m_001", "m_002")
    agent.turn("I use Redis.")
    assert (agent.ask("Redis"), len(agent.texts())) == (["I use Redis."], 3)


def test_a_protected_memory_outlives_pruning_and_the_cap(agent):
    agent.turn("I like oak. I like elm.")
    agent.protect("m_001")
    agent.wait(days=99)
    agent.turn(" ".join(f"I like tree{n}." for n in range(100)))
    assert (agent.texts()[0], len(agent.texts())) == ("I like oak.", 100)
    assert agent.archived() == [("I like elm.", "pruned"), ("I like tree99.", "cap")]


def test_the_cap_takes_a_marked_memory_before_its_weaker_successor(agent):
    agent.turn("I use Kafka.")
    agent.wait(days=1)
    agent.turn("I use Redis.")
    agent.mark("m_002", "m_001")
    agent.turn(" ".join(f"I like tree{n}." for n in range(99)))
    assert agent.archived() == [("I use Redis.", "cap")]


def test_a_store_far_over_the_cap_is_archived_in_one_turn(agent):
    agent.folder.mkdir()
    memories = [{"id": f"m_{n}", "content": f"I like tree{n}."} for n in range(5000)]
    agent.path.write_text(json.dumps({"memories": memories}))
    agent.send("ok")
    assert (len(agent.texts()), len(agent.archived())) == (100, 4900)


def test_a_memory_brought_back_is_recalled(agent):
    agent.turn("I like oak.", "ann")
    agent.wait(days=41)
    agent.turn("ok", "ann")
    with storefile.edit(agent.path) as store:
        archive.bring_back(store, archive.dropped(store)[0].key, agent.now)
    assert (agent.turn("oak?", "ann"), agent.strengths()) == (["I like oak."], [0.8])


def test_nothing_is_dropped_that_cannot_be_archived(agent):
    agent.turn("I like oak.")
    (agent.folder / ".mnemon-gc" / "bot.archive").mkdir()
    agent.wait(days=41)
    assert "Cannot write" in agent.send("ok")["error"]
    assert agent.texts() == ["I like oak."]


def test_recall_survives_a_store_that_cannot_be_written(agent, capsys):
    agent.turn("I like oak.")
    (agent.folder / ".bot.json.draft").mkdir()
    assert agent.ask("oak") == ["I like oak."]
    assert "Cannot write" in capsys.readouterr().err


@pytest.mark.parametrize(
    "request_",
    [
        b"",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        [],
        {},
        {"agent_id": 7, "message": "I like oak.", "messages": [{"role": "user", "content": "I like oak."}]},
        {"agent_id": "bot", "message": {"a": 1}, "messages": "I like oak."},
        {"agent_id": "bot", "messages": [None, 3, {"role": "user"}, {"role": "user", "content": [1, {}]}]},
    ],
    ids=range(8),
)
def test_a_bad_request_gets_the_empty_reply_and_makes_no_file(agent, request_):
    raw = request_ if isinstance(request_, bytes) else json.dumps(request_).encode()
    replies = [hooks.answer(hook, raw, str(agent.folder), agent.now) for hook in ("ingest", "after_turn")]
    assert replies == [{"type": "ingest_result", "memories": []}, {"type": "ok"}]
    assert not agent.folder.exists()


def test_an_agent_id_that_is_too_long_is_named(agent):
    assert (
        "cannot name a store file" in agent.call(after_turn_request("I like oak.", agent="x" * 300))["error"]
    )


def test_a_lone_surrogate_is_stored_and_recalled(agent):
    agent.turn("I like oak \ud83d.")
    assert agent.ask("oak") == ["I like oak \ud83d."]


@pytest.mark.parametrize(
    "message",
    [
        "I use Python, but never for production.",
        "I use Python. But never for production.",
        "Я люблю кофе. Только не вечером.",
        "我喜欢咖啡。不过晚上不喝。",
        "我喜欢咖啡。 不过晚上不喝。",
        f"I want every deploy {'checked and ' * 20}shipped, except on Fridays.",
    ],
)
def test_a_qualification_stays_with_its_statement(agent, message):
    agent.turn(message)
    assert agent.texts() == [message]


def test_a_statement_that_is_too_long_is_left_out_and_never_cut():
    assert statements.extract(f"I want every deploy {'checked and ' * 90}shipped, except on Fridays.") == []


def test_a_quoted_reply_is_not_the_senders_statement(agent):
    agent.turn('[Replying to Bob: "Hi. I am allergic to nuts. Really."]\nI like oak.', "ann")
    assert agent.texts() == ["I like oak."]
