"""Comparing two versions of a text, and putting secrets back into an edited one."""

import pytest

from webapp.text.diff import changed_spans
from webapp.text.masked import unmasked

TWO = "The NAS password is zq7Tulip42. The router password is zq7Daisy17."


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("Node 20.1 on port 80", "Node 22.4 on port 80, daily", ["20.1"], ["22.4", ", daily"]),
        ("one two three", "one three", ["two"], []),
        ("超时三十秒", "超时十秒", ["三"], []),
        ("a b", "a  b", [" "], ["  "]),
        ("x " + "a b " * 2000 + "y", "z " + "a b " * 2000 + "w", None, None),
    ],
    ids=range(5),
)
def test_the_changed_words(old, new, removed, added):
    found = [
        [text[a:b] for a, b in spans] for text, spans in zip((old, new), changed_spans(old, new), strict=True)
    ]
    assert found == ([[old], [new]] if removed is None else [removed, added])


@pytest.mark.parametrize(
    ("edited", "restored"),
    [
        ("NAS: ••••••••. Modem: ••••••••.", "NAS: zq7Tulip42. Modem: zq7Daisy17."),
        ("The router password is ••••••••.", "The router password is zq7Daisy17."),
        (
            "The router password is ••••••••. The NAS password is ••••••••.",
            "The router password is zq7Daisy17. The NAS password is zq7Tulip42.",
        ),
        ("No password here.", "No password here."),
        ("The password is ••••••••.", None),
    ],
)
def test_each_mask_gets_its_own_secret_back(edited, restored):
    assert unmasked(edited, TWO) == restored
