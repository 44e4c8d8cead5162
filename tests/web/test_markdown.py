"""A memory's Markdown on a card."""

from collections import Counter
from html.parser import HTMLParser

import pytest
from flask import Flask
from hypothesis import given, settings
from hypothesis import strategies as st

from webapp.web.inline_markdown import excerpt
from webapp.web.markdown import prose

FILLER = "".join(f"- Shelf {number} holds the jars of that year.\n" for number in range(20))
OUR_TAGS = set(
    "div p span mark strong em code small pre ul ol li blockquote table tr th td hr button".split()
)


class Card(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.open, self.pieces = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        assert tag in OUR_TAGS
        if tag != "hr":
            self.open.append({tag, dict(attributes).get("class")})

    def handle_endtag(self, tag):
        assert tag in self.open.pop()

    def handle_data(self, data):
        self.pieces.append((set().union(*self.open), data))

    def inside(self, name):
        return [data.strip() for around, data in self.pieces if name in around and data.strip()]

    def without(self, *names):
        return "".join(data for around, data in self.pieces if around.isdisjoint({"button", "gap", *names}))


def card(text, *stale, render=prose, **options):
    spans = [(text.index(words), text.index(words) + len(words)) for words in stale]
    with Flask(__name__).test_request_context():
        return Card(render(text, spans=spans, **options))


@pytest.mark.parametrize(
    ("text", "tag", "inside"),
    [
        ("**Why:** it is `fast`", "strong", ["Why:"]),
        ("**原因：**速度快", "strong", ["原因："]),
        ("> **Never\n> again** now", "strong", ["Never\nagain"]),
        ("Run `a **b** c` now", "code", ["a **b** c"]),
        ("It is _really old_ now", "em", ["really old"]),
        ("Hosts:\n| Name | Port |\n|--|--|\n| a | 80 |", "td", ["a", "80"]),
        ("Run:\r\n```sh\r\nmake  <all>\r\n```", "pre", ["sh", "make  <all>"]),
        ("Steps:\n1. one\n   - two", "li", ["one", "two"]),
    ],
)
def test_markdown_is_formatted(text, tag, inside):
    assert card(text).inside(tag) == inside


@pytest.mark.parametrize(
    "text",
    [
        r"See __init__.py, src/**/*.ts, **/build/**, 2*3*4, *.md and C:\_old\*.",
        "<img src=x onerror=alert(1)> &amp; ![a](https://example.test/a.png) [b](javascript:c)",
        "| a |\n|---|\n| b | a cell too many |",
    ],
)
def test_what_only_looks_like_markdown_keeps_every_character(text):
    assert card(text).without() == text


def test_a_difference_in_signs_alone_is_still_shown():
    assert card("Use **tabs** here", "**").inside("mark") == ["**"]


def test_the_outdated_words_are_in_view_with_what_places_them():
    text = (
        f"Pantry: {FILLER}\n| Room | Lock |\n|--|--|\n" + "| hall | none |\n" * 30 + "| attic | brass key |"
    )
    shown = card(text, "brass", heading="Pantry")
    in_view = shown.without("folded")
    assert all(words in in_view for words in ("Pantry", "Shelf 0", "RoomLock", "atticbrass key"))
    assert "Shelf 9" not in in_view
    assert "Shelf 9" in shown.without()
    assert "Shelf 9" in card(text, "brass", room=None).without("folded")


def test_lines_that_were_only_wrapped_flow_again():
    wrapped = "The night train to the coast leaves from the old platform and\nis never late.\nPack tea."
    assert card(wrapped).without().strip() == wrapped.replace("\n", " ", 1)


@pytest.mark.parametrize("render", [prose, excerpt])
@pytest.mark.parametrize(
    "text", ["The password is `zq7**Tulip|42`.", "| password: zq7Tulip42 | b | c |\n|-|-|-|\n| x | y | z |"]
)
def test_rule_10_no_part_of_a_secret_is_shown(render, text):
    with Flask(__name__).test_request_context():
        html = render(FILLER + "\n" + text, spans=[(len(FILLER) + 20, len(FILLER) + 22)])
    assert "••••" in html
    assert not any(part in html for part in ("zq7", "Tulip", "42"))


def test_an_excerpt_starts_near_the_match():
    shown = card(
        f"{FILLER}## Locks\nThe **attic** has a brass key.\n{FILLER}", "brass", render=excerpt
    ).without()
    assert shown.startswith("…")
    assert "Locks The attic has a brass key." in " ".join(shown[:60].split())


_PIECES = [
    *"\n\n\n\r\t *_`|#>-[]()\\<\0界",
    "```",
    "**",
    "| a | b |\n|-|-|\n",
    "\n- ",
    "\n1. ",
    "   ",
    "word ",
    FILLER,
]


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join), st.sampled_from(["", "\n", " "]))
def test_no_word_is_lost_and_the_highlight_is_never_folded(around, gap):
    text = f"{around}{gap}stale{gap}{around}"
    shown = card(text, "stale")
    assert Counter(filter(str.isalpha, shown.without())) == Counter(filter(str.isalpha, text))
    assert shown.inside("mark") == ["stale"]
    assert "stale" in shown.without("folded")
