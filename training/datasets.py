"""The data for each stage of training, as a list of epochs. `share` is the fraction of it to use."""

import random
from collections.abc import Sequence
from math import ceil

from training import corpus, examples, facts, variants
from training.config import LANGUAGES, MODEL_FOLDER, WORK
from training.corpus import LabelledStore
from training.examples import Example
from webapp.detect.job import UnsavedCache
from webapp.detect.models import Models
from webapp.models.catalog import ENGLISH, Family

_ENCODER_EPOCHS, _JUDGE_EPOCHS = 4, 2


def _stores(family: Family) -> list[LabelledStore]:
    return [store for store in corpus.load("training") if store.language in LANGUAGES[family]]


def _sample(items: Sequence, share: float, rng: random.Random) -> list:
    return rng.sample(items, ceil(len(items) * share))


def for_the_encoder(family: Family, share: float, rng: random.Random) -> list[list[LabelledStore]]:
    """English data helps the multilingual encoder too, so each of its epochs gets a part of that."""

    def epoch(family: Family) -> list[LabelledStore]:
        drills = [s for language in LANGUAGES[family] for s in corpus.drills_as_stores(language, rng)]
        return _sample(_stores(family) + drills, share, rng)

    english = [] if family is ENGLISH else epoch(ENGLISH)
    return [epoch(family) + english[number::_ENCODER_EPOCHS] for number in range(_ENCODER_EPOCHS)]


def _labelled(family: Family, share: float, rng: random.Random) -> list[Example]:
    pairs = examples.labelled(_stores(family))
    chosen = variants.with_words_of_change(pairs, rng) + variants.with_another_number(pairs, rng)
    chosen += examples.drills(*LANGUAGES[family]) + examples.swaps(*LANGUAGES[family])
    chosen += facts.invented(250, rng) if family is ENGLISH else rng.sample(examples.drills("en"), 2000)
    texts = [text for store in _stores(family) for text in store.texts]
    return variants.with_filler(_sample(chosen, share, rng), texts, rng)


def _hard_negatives(family: Family, share: float, rng: random.Random) -> list[Example]:
    models, found = Models(family, MODEL_FOLDER, WORK), []
    for store in _sample(_stores(family), share, rng):
        vectors = models.embed(store.texts, UnsavedCache(), lambda _: None)
        found += examples.hard_negatives(store, vectors)
    return found


def for_the_judge(family: Family, share: float, rng: random.Random) -> list[list[Example]]:
    """Each epoch has every labelled pair, and a new sample of hard negatives."""
    hard_negatives = _hard_negatives(family, share, rng)
    epochs = (_labelled(family, share, rng) for _ in range(_JUDGE_EPOCHS))
    return [chosen + examples.draw(hard_negatives, len(chosen) // 3, rng) for chosen in epochs]


def from_mistakes(family: Family, share: float, rng: random.Random) -> list[list[Example]]:
    """The hard negatives that the judge gets most wrong, with labelled pairs so that it forgets nothing."""
    replayed = _labelled(family, share / 4, rng)
    tried = examples.draw(_hard_negatives(family, share, rng), 2 * len(replayed), rng)
    odds = Models(family, MODEL_FOLDER, WORK).judge([(each.old, each.new) for each in tried], UnsavedCache())
    ranked = sorted(zip(odds, tried, strict=True), key=lambda item: -item[0].outdated)
    return [replayed + [example for _, example in ranked[: len(ranked) // 7]]]
