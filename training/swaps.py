"""One sentence with another value in it, where only the meaning says whether both can hold.

In the stores and drills such a pair is nearly always a change, so the judge would learn that it always is.
"""

import random
from itertools import combinations

from training import corpus, people
from training.examples import Example
from training.workshop import LANGUAGES
from webapp.text.catalog import ENGLISH, Family

_REMINDERS = 1200


def _pairs(*languages: str) -> list[Example]:
    return [
        Example(swap["frame"].format(was), swap["frame"].format(now), swap["label"])
        for language in languages
        for swap in corpus.swaps(language)
        for was, now in combinations(swap["values"], 2)
    ]


def for_the_judge(family: Family, chance: random.Random) -> list[list[Example]]:
    (earlier,) = people.for_the_judge(family, chance)
    borrowed = [] if family is ENGLISH else chance.sample(_pairs("en"), 150)
    return [_pairs(*LANGUAGES[family]) + borrowed + chance.sample(earlier, _REMINDERS)]
