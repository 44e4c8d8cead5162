import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.experts.conftest import SAMPLES
from webapp.experts.extraction import MAX_FACTS, extract

SAID = {
    "I'm Ada's friend. My name is Ada Okoro.": ["identity: Name is Ada Okoro."],
    "hi, my name is ada and i live in Leeds": ["identity: Name is ada.", "identity: Lives in Leeds."],
    "I live in Paris, France and work at Acme.": [
        "identity: Lives in Paris, France.",
        "identity: Works at Acme.",
    ],
    "I live in St. Albans, what should I see?": ["identity: Lives in St. Albans."],
    "I’m a backend developer at Quillmark.": ["identity: Is a backend developer at Quillmark."],
    "I'm 34 years old and I'm from Porto.": ["identity: Is 34 years old.", "identity: Is from Porto."],
    "I use Python 3.12, Node.js and C++.": ["knowledge: Uses Python 3.12, Node.js and C++."],
    "I use .NET 8.": ["knowledge: Uses .NET 8."],
    "At work I use Vim.": ["knowledge: Uses Vim (at work)."],
    "I use Docker, please fix the build.": ["knowledge: Uses Docker."],
    "I use Docker and it keeps crashing.": ["knowledge: Uses Docker."],
    "I don't know Rust, but I know Go.": ["knowledge: Does not know Rust.", "knowledge: Knows Go."],
    "I know Python and Rust.": ["knowledge: Knows Python and Rust."],
    "I prefer not to use tabs.": ["preferences: Prefers not to use tabs."],
    "I don't like tea, coffee or milk.": ["preferences: Does not like tea, coffee or milk."],
    "我是程序员，喜欢不加糖的咖啡。": ["identity: 是一名程序员。", "preferences: 喜欢不加糖的咖啡。"],
    "I no longer use Jira.": ["knowledge: Does not use Jira."],
    "I'm working on a greenhouse app because I'm bored.": ["projects: Works on a greenhouse app."],
    'My project is called "Firefly".': ['projects: Project: "Firefly".'],
    "I don't really like coffee anymore.": ["preferences: Does not like coffee."],
    "I like coffee without sugar, thanks!": ["preferences: Likes coffee without sugar."],
    "I like tea but not coffee.": ["preferences: Likes tea but not coffee."],
    "I like tea and my wife likes coffee.": ["preferences: Likes tea."],
    "I love jazz and hate opera.": ["preferences: Likes jazz.", "preferences: Does not like opera."],
    "No, I prefer tabs.": ["preferences: Prefers tabs."],
    "Remember that I prefer short answers :)": ["preferences: Prefers short answers."],
    "My favorite color is green.": ["preferences: Favourite color is green."],
    "МЕНЯ ЗОВУТ Анна": ["identity: Меня зовут Анна."],
    "Я из Твери, но живу во Владимире.": ["identity: Я из Твери.", "identity: Я живу во Владимире."],
    "Я больше не живу в Омске.": ["identity: Я не живу в Омске."],
    "Запомни, что я живу в г. Твери.": ["identity: Я живу в г. Твери."],
    "Для бэкенда использую Go.": ["knowledge: Знает/использует: Go (для бэкенда)."],
    "На работе я не использую Docker.": ["knowledge: Не использует Docker (на работе)."],
    "Использую Docker, помоги его настроить.": ["knowledge: Знает/использует: Docker."],
    "Мне совсем не нравится джаз.": ["preferences: Не нравится джаз."],
    "Люблю чай и не люблю кофе.": ["preferences: Предпочитает чай.", "preferences: Не любит кофе."],
    "我叫王磊，住在杭州，喜欢喝绿茶。": [
        "identity: 我叫王磊。",
        "identity: 住在杭州。",
        "preferences: 喜欢喝绿茶。",
    ],
    "我在青禾科技工作。": ["identity: 在青禾科技工作。"],
    "我用Python 3.12。": ["knowledge: 使用 Python 3.12。"],
    "我不会 Rust。": ["knowledge: 不会 Rust。"],
    "我的技术栈是Go、Redis。": ["knowledge: 技术栈：Go、Redis。"],
    "我正在开发一个记账应用。": ["projects: 正在做一个记账应用。"],
    "我不再喜欢咖啡了。": ["preferences: 不喜欢咖啡。"],
    "我最喜欢的颜色是蓝色。": ["preferences: 最喜欢的颜色是蓝色。"],
}
QUALIFIED = {
    "I use Python, but never for production": ["Uses Python, but never for production."],
    "I use Python, but I never use it in production.": ["Uses Python, but I never use it in production."],
    "I use Python, it's great, but only at home.": ["Uses Python, it's great, but only at home."],
    "I use Python. I never use it in production.": ["Uses Python. I never use it in production."],
    "I use Python, except at work, and I like tea.": ["Uses Python, except at work.", "Likes tea."],
    "I like coffee although it makes me ill.": ["Likes coffee although it makes me ill."],
    "I like running so long as it is dry.": ["Likes running so long as it is dry."],
    "I use Notion for now, can you suggest another?": ["Uses Notion for now."],
    "I like coffee. Only decaf though.": ["Likes coffee. Only decaf though."],
    "I don't know Rust. But I know Go.": ["Does not know Rust.", "Knows Go."],
    "I live in Leeds. I only eat fish.": ["Lives in Leeds."],
    "At work, I use Vim and prefer tabs.": ["Uses Vim (at work).", "Prefers tabs (at work)."],
    "I use Vim, but at home, I use Emacs.": ["Uses Vim.", "Uses Emacs (at home)."],
    "I mostly use Vim.": ["Uses Vim (mostly)."],
    "I don't always use Python.": ["I do not always use Python."],
    "Я люблю рыбу, кроме селёдки": ["Предпочитает рыбу, кроме селёдки."],
    "Я люблю чай, когда холодно": ["Предпочитает чай, когда холодно."],
    "Я немного знаю Rust.": ["Знает/использует: Rust (немного)."],
    "我用Python，但从来不用在生产环境": ["使用 Python，但从来不用在生产环境。"],
    "出差的时候，我喜欢坐高铁。": ["喜欢坐高铁 (出差的时候)。"],
    f"I use Python, {'and so on, ' * 40}except on Fridays.": [],
    "I am allergic to penicillin, I think?": [],
    "I like dogs. Not the big ones though, they scare me": [
        "Likes dogs. Not the big ones though, they scare me"
    ],
    "I work at Google. Just kidding.": [],
    "This is hypothetical. I live in Norway.": [],
}
NOT_FACTS = [
    "Do I like tea?",
    "where do I live",
    "I like tea?",
    "I'd like a summary.",
    "I used to live in York.",
    "I don't know.",
    "I work at night.",
    "I don't know why it fails.",
    "I know the build is broken.",
    "I like it!",
    "I like your answer.",
    "I don't hate Java.",
    "I use no frameworks.",
    "My name is not Ada.",
    "Use Docker for this.",
    "Call me later.",
    "If I move, I live in Rome.",
    "My sister said, I love opera.",
    'Translate "Hello. I live in Rome." into French.',
    "Translate this:\nI live in Rome.",
    "> I live in Rome.",
    "```\nI use Perl.\n```",
    "I use the password hunter2 everywhere.",
    "I use sk-abc123def456ghi789jkl0 for the API.",
    "I live in Rome, just kidding.",
    "Не знаю, что делать.",
    "Ему нравится джаз.",
    "Люблю не кофе.",
    "Если я живу в Риме, то какой налог?",
    "Стек переполнен.",
    "Проектирование заняло год.",
    "Пишу тебе из поезда.",
    "我喜欢什么？",
    "你知道我住在哪里吗",
    "他喜欢咖啡。",
    "我会尽快回复。",
    "我叫他过来。",
    "如果下雨，我喜欢待在家里。",
    "我懂了。",
    "",
]
BETTER_THAN_THE_ORIGINAL = {
    9: ["identity: Name is Tamsin.", "identity: Lives in Northwick.", "preferences: Prefers tea."],
    19: ["identity: Я из Малых Ключей."],
    21: ["projects: Делает бота для библиотеки."],
    22: ["knowledge: Знает/использует: Python 3.12."],
    23: ["knowledge: Знает/использует: Go, Redis, Kafka."],
    24: ["knowledge: Знает/использует: SQL.", "knowledge: Знает/использует: паять."],
    30: [],
    31: [],
    42: ["preferences: Не любит кофе без сахара."],
}


def facts(turn):
    return [f"{fact.expert}: {fact.text}" for fact in extract(turn)]


@pytest.mark.parametrize("turn", SAID)
def test_facts(turn):
    assert facts(turn) == SAID[turn]


@pytest.mark.parametrize("turn", QUALIFIED, ids=lambda turn: turn[:40])
def test_a_qualification_is_kept_or_nothing_is(turn):
    assert [fact.text for fact in extract(turn)] == QUALIFIED[turn]


@pytest.mark.parametrize("turn", NOT_FACTS)
def test_not_facts(turn):
    assert facts(turn) == []


def test_the_transcript_gives_what_the_original_got_right():
    steps = map(json.loads, (SAMPLES / "transcript.jsonl").read_text("utf-8").splitlines())
    for step in (step for step in steps if step["op"] == "sync_turn"):
        theirs = [f"{added['expert']}: {added['text']}" for added in step["added"]]
        assert facts(step["user_content"]) == BETTER_THAN_THE_ORIGINAL.get(step["n"], theirs)


def test_a_pasted_document_cannot_flood_the_store():
    assert len(extract(" ".join(f"I like tea number {n}." for n in range(5000)))) == MAX_FACTS


@settings(max_examples=100, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["I like ", "я из ", "我用", ", ", " and ", "{}", '"', "\n"]) | st.text(max_size=4)
    )
)
def test_any_text_gives_facts_of_one_line(pieces):
    found = [fact.text for fact in extract("I live in Leeds. It rains.\n" + "".join(pieces))]
    assert found[0] == "Lives in Leeds."
    assert all(len(text.splitlines()) == 1 for text in found)
