import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.text.markdown import Kind
from webapp.text.statements import comparable, statements


def prose(text):
    return [statement.text for statement in comparable(statements(text))]


@pytest.mark.parametrize(
    "pieces",
    [
        ["Dr. Lee uses Python 3.12, e.g. for CI.", "It works!"],
        ["Retries are set to 3.", "Olga holds the key."],
        ["The API port is 8080.", "pnpm must be used."],
        ["It takes approx. 5 minutes.", "Wait for it."],
        ["The p95 is 40 ms.", "That is fine."],
        ["Discovery is slow (it walks the tree. Twice, even) on Windows.", "Use the cache."],
        ["Run `make a. make b` first.", "Then push."],
        ["端口是 80。", "超时是 5 秒。"],
        ["Живёт в г. Казань.", "Работает дома."],
    ],
)
def test_sentences_are_whole(pieces):
    assert prose(" ".join(pieces)) == [piece.replace("`", "") for piece in pieces]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "- The exporter writes one file for each of the tenants that are listed in\n  Redis.",
            ["The exporter writes one file for each of the tenants that are listed in Redis."],
        ),
        ("Name: Ida\nCity: Leeds\nUses Vim", ["Name: Ida", "City: Leeds", "Uses Vim"]),
        ("1. Stop the worker\n2. Run the migration", ["Stop the worker", "Run the migration"]),
        ("Release: 1. Tag it\n2. Push it", ["Tag it", "Push it"]),
        ("> **Never** push to `main`.", ["Never push to main."]),
        ("The port is ~~8080~~ 9090.", ["The port is 9090."]),
        ("| Service | Port |\n|---|---|\n| api | 8080 |", ["Service: api; Port: 8080"]),
        ("| Service | Port |\n|---|---|", []),
        ("Run it:\n```sh\n# not a heading\nmake. Now\n```\nDone.", ["Run it:", "Done."]),
        ("Fix:\nfor x in xs:\n    save(x)", []),
        ("\ufeff---\nname: deploy\n---\nDeploy on Tuesdays.\n\n<!-- a. b -->", ["Deploy on Tuesdays."]),
        ("- Backups run at 02:00 [score=0.8 recalls=0 source=memory/a.md:1-1]", ["Backups run at 02:00"]),
        ("Timeouts are 30 s [env=prod region=eu]", ["Timeouts are 30 s [env=prod region=eu]"]),
        ("Tom agreed. | When: 2026-01-04 | Involving: Tom", ["Tom agreed."]),
        ("[2026-01-05] The build is green.", ["The build is green."]),
    ],
)
def test_markdown_gives_whole_statements(text, expected, newline):
    assert prose(text.replace("\n", newline)) == expected


def test_a_statement_keeps_what_it_stands_under():
    text = "# Billing\n## Staging\nLimits:\n- uploads\n  - 5 MB each\n## Production\n**Why:**\n\nIt is slow."
    assert {each.text: each.subject for each in comparable(statements(text))} == {
        "Limits:": ("Billing", "Staging"),
        "uploads": ("Billing", "Staging", "Limits"),
        "5 MB each": ("Billing", "Staging", "Limits", "uploads"),
        "It is slow.": ("Billing", "Production", "Why"),
    }


def test_an_opening_label_is_the_subject_of_the_rest():
    assert statements("billing: It is written in Go. It listens on 8080.")[1].subject == ("billing",)


def test_what_is_nested_too_deeply_for_the_parser_is_kept():
    assert [each.kind for each in statements("> " * 40 + "Never do it.") if "Never" in each.text] == [
        Kind.CODE
    ]


PARTS = [
    "word ",
    "слово",
    "端口。",
    ". ",
    "\n",
    "\n\n",
    "\r\n",
    "- ",
    "1. ",
    "    ",
    "\t",
    "> ",
    "# ",
    "|",
    "|-|\n",
]
PARTS += [
    "`",
    "```\n",
    "**",
    "(",
    ")",
    ": ",
    "---\n",
    "<!-- ",
    "<div>",
    "; ",
    "[a]: ",
    "\x00",
    "\u2028",
    "\x0b",
]


@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_every_letter_is_in_exactly_one_statement(text):
    covered = [at for statement in statements(text) for at in range(*statement.span) if text[at].isalpha()]
    assert covered == [at for at, char in enumerate(text) if char.isalpha()]
