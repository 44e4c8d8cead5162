"""The last lessons of both networks: the drills that come in blocks about one person."""

import random
from collections.abc import Iterator, Sequence

import torch

from training import corpus, examples, facts, variants
from training.corpus import LabelledStore
from training.examples import Example
from training.workshop import CACHE, LANGUAGES, SHELF, WORK, stores
from webapp.detect.learned.models import Models
from webapp.text.catalog import ENGLISH, Family


def _vectors(models: Models, texts: Sequence[str]) -> torch.Tensor:
    return torch.from_numpy(models.embed(texts, CACHE, lambda _: None))


def _own(blocks: Sequence[Sequence[dict]]) -> list[Example]:
    return [
        Example(drill["old"], new, label)
        for block in blocks
        for drill in block
        for label in (*corpus.LABELS, "compatible")
        for new in drill.get(label, ())
    ]


def _crossed(models: Models, block: Sequence[dict]) -> Iterator[Example]:
    """Each successor beside the nearest old memory that it does not replace."""
    olds, news = [drill["old"] for drill in block], list(map(corpus.successor, block))
    likeness = (_vectors(models, news) @ _vectors(models, olds).T).fill_diagonal_(-1)
    for new, best, at in zip(news, *likeness.max(dim=1), strict=True):
        yield Example(olds[at], new, "compatible", float(best))


def _reminder(family: Family, models: Models, chance: random.Random) -> list[Example]:
    """A sample of what the earlier rounds taught."""
    trained_on = stores("training", family)
    look_alikes = [
        e for store in trained_on for e in examples.look_alikes(store, _vectors(models, store.texts))
    ]
    labelled = chance.sample(examples.labelled(trained_on), 600)
    return [
        *labelled,
        *variants.with_another_number(labelled, chance),
        *examples.draw(look_alikes, 900, chance),
        *chance.sample(examples.drills(*LANGUAGES[family], by_round=3), 1100),
    ]


def for_the_judge(family: Family, chance: random.Random) -> list[list[Example]]:
    models = Models(family, SHELF, WORK)
    blocks = [block for language in LANGUAGES[family] for block in corpus.people(language)]
    crossed = [example for block in blocks for example in _crossed(models, block)]
    extras = facts.invented(100, chance) if family is ENGLISH else []
    shown = _own(blocks) + examples.draw(crossed, len(crossed) // 2, chance)
    return [shown + _reminder(family, models, chance) + extras]


def for_the_encoder(family: Family, chance: random.Random) -> list[list[LabelledStore]]:
    """Two passes, which share out one over the training stores."""
    return [
        [store for language in LANGUAGES[family] for store in corpus.people_as_stores(language, chance)]
        + stores("training", family)[half::2]
        for half in range(2)
    ]
