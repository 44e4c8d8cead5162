"""What the judge is shown in each round."""

import random
from dataclasses import replace

import numpy as np
import torch

from training import corpus, examples, facts, train_encoder, tune, variants
from training.examples import Example
from training.workshop import CACHE, LANGUAGES, SHELF, WORK, stores, untrained
from webapp.detect.learned.models import EXITS, Models
from webapp.detect.learned.verdict import outdated_logit
from webapp.text.catalog import ENGLISH, Family

_HOPELESS = -3.0


@torch.no_grad()
def _plain_pool(family: Family) -> tuple[list[Example], list[Example]]:
    """The labelled pairs of the plain stores, and their look-alikes by the published encoder."""
    encoder, tokenizer = untrained(family.encoder)
    plain = stores("training", family, by_round=1)
    return examples.labelled(plain), [
        example
        for store in plain
        for example in examples.look_alikes(store, train_encoder.embed(encoder, tokenizer, store.texts))
    ]


def plain(family: Family, chance: random.Random) -> list[list[Example]]:
    """Two passes over the plain stores and drills, with other look-alikes in each."""
    labelled, look_alikes = _plain_pool(family)
    drills = examples.drills(*LANGUAGES[family], by_round=1)
    passes = [
        variants.with_words_of_change(labelled, chance)
        + examples.draw(look_alikes, 2 * len(labelled), chance)
        + drills
        for _ in range(2)
    ]
    if family is not ENGLISH:
        # What is learned in English carries over, and there is more of it.
        labelled, look_alikes = _plain_pool(ENGLISH)
        english = labelled + examples.draw(look_alikes, len(labelled), chance)
        english += examples.drills("en", by_round=1)
        chance.shuffle(english)
        passes = [passes[0] + english[:3500], passes[1] + english[3500:5500]]
    return passes


def for_the_encoder(family: Family, chance: random.Random) -> list[list[corpus.LabelledStore]]:
    """Four passes over the stores and drills. The multilingual ones share out a pass over the English."""

    def one_pass(family: Family) -> list[corpus.LabelledStore]:
        drills = [s for language in LANGUAGES[family] for s in corpus.drills_as_stores(language, chance)]
        return stores("training", family) + drills

    passes = [one_pass(family) for _ in range(4)]
    if family is ENGLISH:
        return passes
    english = one_pass(ENGLISH)
    return [own + english[number::4] for number, own in enumerate(passes)]


def _met(
    family: Family, spread: float, chance: random.Random
) -> tuple[list[Example], list[Example], list[Example]]:
    """What the cascade meets in the training stores: labelled pairs, mistakes, and other look-alikes.

    The greater `spread`, the more of the look-alikes are far-fetched ones.
    """
    models, trained_on = Models(family, SHELF, WORK), stores("training", family)
    # The encoder knows these stores by heart, so the usual floor would hide far-fetched pairs.
    screen = tune.fit_screen(models, stores("tuning", family), CACHE)
    models.tuning = replace(screen, screen_floor=-np.inf, exits=[[-np.inf, 0.0], [_HOPELESS, 0.0]])
    rows = sorted(tune.screened(models, trained_on, CACHE), key=lambda row: -row.candidate.screen)
    likeliest = {row.pair: row for row in reversed(rows) if row.label != "compatible"}
    successors = {(store.name, new) for store in trained_on for _, new in store.labels}
    # Often real successors beside the wrong old memory, or news of a change would give the label away.
    rows = sorted(
        (row for row in rows if row.label == "compatible"),
        key=lambda row: spread * (chance.gauss(0, 1) - (row.pair[::2] in successors)) - row.candidate.screen,
    )[: sum(len(store.texts) for store in trained_on)]
    logits = [
        outdated_logit(o[EXITS:]) if len(o) > EXITS else -np.inf for o in tune.judged(models, rows, CACHE)
    ]
    ranked = [_example(rows[at]) for at in np.argsort(-np.array(logits), kind="stable")]
    return (
        [_example(row) for row in likeliest.values()],
        ranked[: len(ranked) // 7],
        ranked[len(ranked) // 7 :],
    )


def _example(row: tune.Row) -> Example:
    old, new = row.candidate.old, row.candidate.new
    is_cut = old.text.strip() != old.memory.strip()
    return Example(old.text, new.text, "superseded" if is_cut and row.label == "partial" else row.label)


def _split(everything: list[Example], seen: list[Example]) -> tuple[list[Example], list[Example]]:
    """Those that the first round did not show, and those that it did."""
    known = {(example.old, example.new) for example in seen}
    return [e for e in everything if (e.old, e.new) not in known], [
        e for e in everything if (e.old, e.new) in known
    ]


def _new_and_old(family: Family, labelled: list[Example]) -> tuple[list[Example], list[Example]]:
    plain_pairs = examples.labelled(stores("training", family, by_round=1))
    languages = LANGUAGES[family]
    return _split(
        labelled + examples.drills(*languages, by_round=2),
        plain_pairs + examples.drills(*languages, by_round=1),
    )


def hard(family: Family, chance: random.Random) -> list[list[Example]]:
    """The hard data and the judge's own mistakes, with some of the rest as a reminder. Twice in English."""
    labelled, mistakes, look_alikes = _met(family, 1, chance)
    new, old = _new_and_old(family, labelled)
    extras = facts.invented(250, chance)
    if family is not ENGLISH:
        extras = _new_and_old(ENGLISH, examples.labelled(stores("training", ENGLISH)))[0]
    for pool in (old, look_alikes, extras):
        chance.shuffle(pool)
    passes = [
        new + mistakes + old[at::2][:1500] + look_alikes[at::2][:1100] + extras[at::2] for at in range(2)
    ]
    texts = [text for store in stores("training", family) for text in store.texts]
    return [variants.buried(passes[0], texts, chance), *(passes[1:] if family is ENGLISH else ())]


def last(family: Family, chance: random.Random) -> list[list[Example]]:
    """The last drills twice, and far-fetched mistakes, as the judge tends to trust any news of a change."""
    labelled, mistakes, look_alikes = _met(family, 3, chance)
    new, old = _new_and_old(family, labelled)
    languages = LANGUAGES[family] if family is ENGLISH else (*LANGUAGES[family], "en")
    drills, _ = _split(examples.drills(*languages, by_round=3), examples.drills(*languages, by_round=2))
    if family is ENGLISH:
        new = chance.sample(new, 1000) + facts.invented(150, chance)
    else:
        new += chance.sample(_new_and_old(ENGLISH, [])[0], 500)
    shown = drills + new + mistakes + chance.sample(old, 1200) + chance.sample(look_alikes, 1000)
    texts = [text for store in stores("training", family) for text in store.texts]
    return [shown + variants.buried(drills, texts, chance)]


def everything(family: Family, chance: random.Random) -> list[list[Example]]:
    """One more pass over all of a family's data, for the multilingual judge, which learns more slowly."""
    labelled, mistakes, look_alikes = _met(family, 2, chance)
    own = labelled + examples.drills(*LANGUAGES[family], by_round=3)
    english = chance.sample(examples.drills("en", by_round=3), 1200)
    bare = variants.with_another_number(own, chance)
    return [own + bare + mistakes + chance.sample(look_alikes, 1800) + english]
