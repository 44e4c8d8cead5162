"""Variants of labelled pairs that keep their label.

The stores' successors seldom say "now", since they were written to be hard, and their look-alikes often do.
Left like that, the judge would take the word as a sign that nothing was replaced.
"""

import random
import re
from collections import defaultdict
from dataclasses import replace

from training.examples import Example
from webapp.text.statements import statements
from webapp.text.tokens import is_latin

_NOW_SHARE, _FILLER_SHARE = 0.45, 0.2
_ENGLISH = [
    (r"\b(is|are|am|I'm|we're)\b (?!now\b)", r"\1 now "),
    (r"^(User|I|We|She|He) (?=(\w+s|live|work|use|have|drive|take|go|pay)\b)(?!is\b|was\b)", r"\1 now "),
    (r"\b((is|are|lives?|works?|uses?|runs?|goes)\b[^,;:]*)\.$", r"\1 now."),
]


def _with_now(text: str, rng: random.Random) -> str:
    if is_latin(text):
        fitting = [(pattern, new) for pattern, new in _ENGLISH if re.search(pattern, text)]
        return re.sub(*rng.choice(fitting), text, count=1) if fitting else text
    if re.search("[а-я]", text):
        # Not before a verb in the past.
        is_past = re.search(r"[аеиоуяы]л[аи]?(с[ья])?\b", text)
        return text if is_past else f"Теперь {text[0].lower()}{text[1:]}"
    return re.sub("^(用户|我们|我|她|他)?(?!的)", r"\1现在", text, count=1)


def with_words_of_change(examples: list[Example], rng: random.Random) -> list[Example]:
    def varied(example: Example) -> Example:
        suits = example.label in ("superseded", "partial") and len(statements(example.new)) == 1
        if (
            suits
            and not re.search(r"\bnow\b|теперь|现在", example.new, re.IGNORECASE)
            and rng.random() < _NOW_SHARE
        ):
            return replace(example, new=_with_now(example.new, rng))
        return example

    return [varied(example) for example in examples]


def with_filler(examples: list[Example], others: list[str], rng: random.Random) -> list[Example]:
    """Some of the newer texts get an unrelated sentence or two around them, as in a session's notes."""
    fillers: dict[str, list[str]] = defaultdict(list)
    for text in others:
        if text.endswith((".", "。")) and len(text.encode()) < 110:
            fillers[_language(text)].append(text)

    def varied(example: Example) -> Example:
        pool = fillers[_language(example.new)]
        if not pool or len(statements(example.new)) > 1 or not example.new.endswith((".", "。")):
            return example
        parts = [example.new, *rng.sample(pool, rng.choice((1, 1, 2)))]
        return replace(example, new=" ".join(rng.sample(parts, len(parts))).replace("。 ", "。"))

    return [varied(example) if rng.random() < _FILLER_SHARE else example for example in examples]


def _language(text: str) -> str:
    return "en" if is_latin(text) else "ru" if re.search("[а-я]", text) else "zh"


def with_another_number(examples: list[Example], rng: random.Random) -> list[Example]:
    """More pairs: an old text with one number, and the same text with a number from its successor."""
    found = []
    for example in examples:
        was, now = (re.findall(r"\d+", text) for text in (example.old, example.new))
        if example.label == "superseded" and len(was) == 1 and now and was[0] not in now:
            found.append(replace(example, new=example.old.replace(was[0], rng.choice(now))))
    return found
