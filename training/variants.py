"""Variants of labelled pairs that keep their label.

The stores' successors seldom say "now", since they were written to be hard, and their look-alikes often do.
Left like that, the judge would take the word as a sign that nothing was replaced.
"""

import random
import re
from dataclasses import replace

from training.train_judge import Example
from webapp.text.tokens import is_latin, sentences

_SHARE = 0.45
_ENGLISH = [
    (r"\b(is|are|am|I'm|we're)\b (?!now\b)", r"\1 now "),
    (r"^(User|I|We|She|He) (?=(\w+s|live|work|use|have|drive|take|go|pay)\b)(?!is\b|was\b)", r"\1 now "),
    (r"\b((is|are|lives?|works?|uses?|runs?|goes)\b[^,;:]*)\.$", r"\1 now."),
]


def _announced(text: str, chance: random.Random) -> str:
    if is_latin(text):
        fitting = [(pattern, new) for pattern, new in _ENGLISH if re.search(pattern, text)]
        return re.sub(*chance.choice(fitting), text, count=1) if fitting else text
    if re.search("[а-я]", text):
        # Not before a verb in the past.
        is_past = re.search(r"[аеиоуяы]л[аи]?(с[ья])?\b", text)
        return text if is_past else f"Теперь {text[0].lower()}{text[1:]}"
    return re.sub("^(用户|我们|我|她|他)?(?!的)", r"\1现在", text, count=1)


def with_words_of_change(examples: list[Example], chance: random.Random) -> list[Example]:
    def varied(example: Example) -> Example:
        suits = example.label in ("superseded", "partial") and len(sentences(example.new)) == 1
        if (
            suits
            and not re.search(r"\bnow\b|теперь|现在", example.new, re.IGNORECASE)
            and chance.random() < _SHARE
        ):
            return replace(example, new=_announced(example.new, chance))
        return example

    return [varied(example) for example in examples]
