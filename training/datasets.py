"""What each stage of the recipe shows to a network. `share` is the part of the data to use."""

import random
from collections.abc import Sequence
from math import ceil

import torch

from training import corpus, examples, facts, variants
from training.corpus import LabelledStore
from training.examples import Example
from training.workshop import LANGUAGES, MODEL_FOLDER, WORK, stores
from webapp.detect.job import UnsavedCache
from webapp.detect.models import Models
from webapp.models.catalog import ENGLISH, Family

_ENCODER_PASSES, _JUDGE_PASSES = 4, 2


def _part(items: Sequence, share: float, chance: random.Random) -> list:
    return chance.sample(items, ceil(len(items) * share))


def for_the_encoder(family: Family, share: float, chance: random.Random) -> list[list[LabelledStore]]:
    """What is learned in English carries over, so the multilingual passes share out one over the English."""

    def one_pass(family: Family) -> list[LabelledStore]:
        drills = [s for language in LANGUAGES[family] for s in corpus.drills_as_stores(language, chance)]
        return _part(stores(family) + drills, share, chance)

    english = [] if family is ENGLISH else one_pass(ENGLISH)
    return [one_pass(family) + english[number::_ENCODER_PASSES] for number in range(_ENCODER_PASSES)]


def _labelled(family: Family, share: float, chance: random.Random) -> list[Example]:
    pairs = examples.labelled(stores(family))
    shown = variants.with_words_of_change(pairs, chance) + variants.with_another_number(pairs, chance)
    shown += examples.drills(*LANGUAGES[family]) + examples.swaps(*LANGUAGES[family])
    shown += facts.invented(250, chance) if family is ENGLISH else chance.sample(examples.drills("en"), 2000)
    texts = [text for store in stores(family) for text in store.texts]
    return variants.buried(_part(shown, share, chance), texts, chance)


def _look_alikes(family: Family, share: float, chance: random.Random) -> list[Example]:
    models, found = Models(family, MODEL_FOLDER, WORK), []
    for store in _part(stores(family), share, chance):
        vectors = models.embed(store.texts, UnsavedCache(), lambda _: None)
        found += examples.look_alikes(store, torch.from_numpy(vectors))
    return found


def for_the_judge(family: Family, share: float, chance: random.Random) -> list[list[Example]]:
    """Every labelled pair in each pass, among other look-alikes each time."""
    look_alikes = _look_alikes(family, share, chance)
    passes = (_labelled(family, share, chance) for _ in range(_JUDGE_PASSES))
    return [shown + examples.draw(look_alikes, len(shown) // 3, chance) for shown in passes]


def from_mistakes(family: Family, share: float, chance: random.Random) -> list[list[Example]]:
    """The look-alikes that the judge most takes for changes, with labelled pairs as a reminder."""
    reminder = _labelled(family, share / 4, chance)
    tried = examples.draw(_look_alikes(family, share, chance), 2 * len(reminder), chance)
    odds = Models(family, MODEL_FOLDER, WORK).judge([(each.old, each.new) for each in tried], UnsavedCache())
    ranked = sorted(zip(odds, tried, strict=True), key=lambda item: -item[0].outdated)
    return [reminder + [example for _, example in ranked[: len(ranked) // 7]]]
