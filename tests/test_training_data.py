import random
import re

import numpy as np
import pytest

from bench import search
from tests.support.stores import HARD_CASES, HARD_CASES_2
from training import corpus, datasets, experts
from webapp.detect.models import Models
from webapp.models.catalog import FAMILIES

STORES = [corpus.read(path) for path in sorted(corpus.FOLDER.glob("*.jsonl"))]
# Everyday sentences that occur both in a validation store and in the training data, with other partners.
KNOWN_OVERLAP = {
    "I'm allergic to penicillin.",
    "I take my coffee with two sugars.",
    "I can't swim.",
    "I need to renew my passport.",
    "I wear glasses for distance.",
    "I've gone vegetarian.",
    "Не ест грибы.",
    "提交信息遵循 Conventional Commits。",
}


def test_every_label_points_at_an_older_memory():
    assert STORES
    assert [(store.name, pair) for store in STORES for pair in store.labels if pair[0] >= pair[1]] == []


@pytest.fixture(scope="module")
def trained():
    """The texts and the pairs that the training stages are given. Random vectors pick the hard negatives."""
    rng, texts, pairs = random.Random(0), set(), set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Models, "embed", lambda _, given, *__: np.random.default_rng(0).random((len(given), 8)))
        for family in FAMILIES:
            stores = [store for epoch in datasets.for_the_encoder(family, 1, rng) for store in epoch]
            texts |= {text for store in stores for text in store.texts}
            pairs |= {(store.texts[old], store.texts[new]) for store in stores for old, new in store.labels}
            pairs |= {(e.old, e.new) for epoch in datasets.for_the_judge(family, 1, rng) for e in epoch}
    return texts.union(*pairs), pairs


@pytest.mark.parametrize("name", corpus.TUNING + corpus.VALIDATION)
def test_a_store_that_is_kept_back_is_not_trained_on(trained, name):
    (texts, pairs), store = trained, corpus.read(corpus.FOLDER / f"{name}.jsonl")
    assert not pairs & {(store.texts[old], store.texts[new]) for old, new in store.labels}
    assert texts.intersection(store.texts) - KNOWN_OVERLAP == set()


def test_no_hard_case_is_trained_on(trained):
    assert not trained[1] & {(case["old"], case["new"]) for case in HARD_CASES + HARD_CASES_2}


def test_no_row_of_the_search_set_is_trained_on():
    def plain(text):
        return re.sub(r"\W", "", text.casefold()) or text

    sources = [*experts.FOLDER.glob("answers-*.tsv"), experts.FOLDER / "unanswerable.toml"]
    trained = {plain(text) for path in sources for text in re.split("[\t\n]", path.read_text("utf-8"))}
    everyone = [p for name in search.LANGUAGES for half in (True, False) for p in search.people(name, half)]
    measured = {text for person in everyone for _, *texts in person["facts"] for text in texts}
    measured |= {text for person in everyone for kind in search.UNANSWERABLE for text in person[kind]}
    assert min(len(trained), len(measured)) > 1000
    assert [text for text in measured if plain(text) in trained] == []
