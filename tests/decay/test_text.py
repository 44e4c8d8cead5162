import pytest

from webapp.decay import sentences
from webapp.decay.keywords import keywords, overlap, stems


@pytest.mark.parametrize(
    "joined",
    [
        "I use Python 3.12.| It is at https://a.example/x?y=1.| Good!| Is it?",
        "Ask Dr. Okafor, e.g. on Monday.| I use C.| We met J. Smith.",
        "I prefer plan B.| We use Go.",
        'He said "go home."| I left.',
        "Я живу в г. Казани, т.е. дома.| Это было в 2020 г.| Люблю чай.",
        "我用Python 3.12。|你呢？|他说：“好！”|真的!|是的",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(joined):
    assert sentences.split(joined.replace("|", "")) == [part.strip() for part in joined.split("|")]


def test_lines_are_sentences_unless_they_were_wrapped():
    wrapped = "I want the export job to write one compressed archive per customer\nand to keep it."
    assert sentences.split(f"- I like tea\r\n2. I use Go\n\n{wrapped}") == [
        "I like tea",
        "I use Go",
        wrapped.replace("\n", " "),
    ]


def test_questions():
    asked = "Do I need a visa?|do i need a visa|Really?!|what do I use"
    asked += "|Нужна ли мне виза|我需要签证吗|我喜欢什么"
    told = "When I travel, I like trains.|What I need is sleep.|Did the MBA.|Do not use tabs."
    told += "|Как всегда, я пью чай.|我什么都吃"
    assert list(filter(sentences.is_question, f"{asked}|{told}".split("|"))) == asked.split("|")


def test_keywords_keep_accents_versions_and_short_names():
    assert keywords("I like Cafe\u0301 in Zürich, Go, C++ and 3.12") == "like café zürich go c++ 3.12".split()
    assert keywords("Я люблю зелёный чай") == ["люблю", "зеленый", "чай"]
    assert keywords("我们的服务器使用Redis") == ["使用", "服务", "务器", "redis"]


@pytest.mark.parametrize(
    ("memory", "related", "unrelated"),
    [
        ("I prefer night-trains.", "Book a train", "Fix the printer"),
        ("We are shipping libraries.", "When do we ship?", "Is it up to me?"),
        ("Я предпочитаю зелёный чай.", "Купи чаю", "Почини мне принтер"),
        ("我喜欢喝绿茶。", "我该喝什么茶？", "请帮我修打印机"),
    ],
)
def test_overlap_sees_through_endings(memory, related, unrelated):
    assert overlap(stems(related), stems(memory)) > 0 == overlap(stems(unrelated), stems(memory))
