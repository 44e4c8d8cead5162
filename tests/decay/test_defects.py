"""The original's defects, numbered as in docs/librefang.md. 1 and 16 need processes: see test_plugin.py."""

import pytest

from tests.decay.agent import Agent
from webapp.decay import records


def test_2_text_blocks_are_read_and_tool_results_are_not(agent):
    result = {"type": "tool_result", "tool_use_id": "t", "content": "I prefer what the web page says."}
    agent.ask("I prefer aisle seats. I like tea. I prefer what the web page says.")
    agent.send("I prefer aisle seats.", [result, {"type": "image"}, {"type": "text", "text": "I like tea."}])
    assert agent.texts() == ["I prefer aisle seats.", "I like tea."]


@pytest.mark.parametrize("message", ["Fix the printer", "I prefer a working printer."])
def test_3_nothing_unrelated_is_recalled(agent, message):
    agent.turn("I prefer green tea.")
    assert agent.ask(message) == []
    assert agent.ask("Green tea?") == ["I prefer green tea."]


def test_4_unrelated_questions_keep_nothing_alive(agent):
    agent.turn("I prefer green tea.")
    for _ in range(60):
        agent.wait(days=1)
        agent.turn("Fix the printer")
    assert (agent.texts(), agent.archived()) == ([], [("I prefer green tea.", "pruned")])


def test_4_a_recall_does_not_cancel_a_long_decay(agent):
    agent.turn("I prefer green tea.")
    agent.wait(days=10)
    assert agent.ask("Green tea?") == ["I prefer green tea."]
    assert agent.strengths() == [round(0.8 * 0.95**10 + 0.1, 3)]


def test_5_strong_unrelated_memories_do_not_crowd_out_the_relevant_memory(agent):
    for _ in range(3):
        agent.turn("I like oak. I like elm. I like ash. I like yew. I like fir.")
    agent.turn("I prefer green tea.")
    assert agent.strengths() == [1.0] * 5 + [0.8]
    assert agent.ask("Which tea should I buy for the office?") == ["I prefer green tea."]


def test_5_a_memory_in_use_is_still_there_on_day_12(agent):
    agent.turn("I prefer green tea.")
    for _ in range(4):
        agent.wait(days=3)
        assert agent.turn("Which tea should I buy for the office?") == ["I prefer green tea."]


def test_6_an_idle_turn_leaves_the_last_use_alone(agent):
    agent.turn("I prefer green tea.")
    said, before = agent.now, agent.path.read_bytes()
    agent.wait(days=9)
    agent.turn("hello there")
    assert records.last_use(agent.memories()[0]) == said
    assert agent.path.read_bytes() == before


def test_7_history_sent_again_is_not_counted_again(agent):
    agent.ask("I always pack a paper map.")
    for turns in range(4):
        agent.send("I always pack a paper map.", *["thanks"] * turns)
    assert agent.strengths() == [0.8]


@pytest.mark.parametrize(
    "pair",
    [
        ("I use Redis for the billing service.", "I use Kafka for the billing service."),
        ("I use Go.", "I use C++."),
        ("I use C++.", "I use C#."),
        ("I like spicy food.", "I don't like spicy food."),
        ("I use Python 3.11.", "I use Python 3.12."),
        ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
        ("I use Vim.", "I used Vim."),
        ("We moved to Lisbon.", "We moved from Lisbon."),
        ("I want latency < 5 ms.", "I want latency > 5 ms."),
        ("I want the freezer at 5.", "I want the freezer at -5."),
        ("I prefer plan A today.", "I prefer plan today."),
        ("I like 🐈 pictures.", "I like 🐕 pictures."),
        ("Я люблю острую еду.", "Я не люблю острую еду."),
        ("我喜欢辣的菜。", "我不喜欢辣的菜。"),
    ],
)
def test_8_a_change_is_kept_beside_the_old_memory(agent, pair):
    agent.turn(pair[0])
    agent.turn(pair[1])
    assert (agent.texts(), agent.strengths()) == (list(pair), [0.8, 0.8])


def test_9_once_marked_only_the_correction_is_recalled(agent):
    agent.turn("I prefer tabs.")
    agent.turn("No, actually I meant spaces.")
    assert len(agent.ask("Tabs or spaces?")) == 2
    agent.mark("m_001", "m_002")
    assert agent.ask("Tabs or spaces?") == ["No, actually I meant spaces."]


@pytest.mark.parametrize(("days", "strength"), [(10, 0.579), (200, 0.8)])
def test_10_a_restatement_does_not_skip_the_decay(agent, days, strength):
    agent.turn("I prefer green tea.")
    agent.wait(days=days)
    agent.turn("I prefer green tea.")
    assert agent.strengths() == [strength]


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Я предпочитаю зелёный чай.", "Купи зеленого чаю"),
        ("我喜欢喝绿茶。", "我该买什么茶？"),
        ("I like the café in Zürich.", "ZÜRICH?"),
    ],
)
def test_11_other_alphabets_work(agent, said, asked):
    agent.turn(said)
    assert (agent.ask(asked), agent.ask("Get rich")) == ([said], [])


def test_12_questions_greetings_and_passwords_stay_out_and_plain_facts_get_in(agent):
    agent.turn(
        "Do I need a visa? Good Morning! I use the password tulip. 我的密码是tulip。Мой пароль — tulip."
    )
    agent.turn("I am allergic to peanuts. Let’s use redis.")
    assert agent.texts() == ["I am allergic to peanuts.", "Let’s use redis."]
    assert not any(b"tulip" in p.read_bytes() for p in agent.folder.rglob("*") if p.is_file())


def test_13_the_id_of_a_pruned_memory_is_not_used_again(agent):
    agent.turn("I like oak.")
    agent.wait(days=41)
    agent.turn("ok")
    agent.turn("I like elm.")
    assert [record["id"] for record in agent.memories()] == ["m_002"]


@pytest.mark.parametrize("name", ["../outside", "team/bot"])
def test_14_any_agent_id_stays_in_the_folder(tmp_path, name):
    agent = Agent(tmp_path / "data", name)
    agent.turn("I like oak.")
    assert agent.ask("oak") == ["I like oak."]
    assert [path.parent for path in tmp_path.rglob("*.json")] == [agent.folder]


def test_15_a_damaged_store_is_reported_and_kept(agent, capsys):
    agent.turn("I like oak.")
    truncated = agent.path.read_bytes()[:90]
    agent.path.write_bytes(truncated)
    assert agent.ask("I like elm.") == []
    assert "bot.json is damaged" in capsys.readouterr().err
    assert "bot.json is damaged" in agent.send("I like elm.")["error"]
    assert agent.path.read_bytes() == truncated


def test_17_a_memory_reaches_only_its_own_peer(agent):
    for peer, text in {
        None: "I like white tea.",
        "ann": "I like green tea.",
        "bo": "I like red tea.",
    }.items():
        agent.turn(text, peer)
    assert [agent.ask("tea", peer) for peer in (None, "ann", "bo", "cy")] == [
        ["I like white tea."],
        ["I like green tea."],
        ["I like red tea."],
        [],
    ]
