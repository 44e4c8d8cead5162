import re
from itertools import combinations

import pytest

from bench import search
from tests.support.stores import HARD_CASES, HARD_CASES_2
from training import corpus, experts

STORES = [corpus.read(path) for path in sorted(corpus.FOLDER.glob("*.jsonl"))]


def test_every_label_points_at_an_older_memory():
    assert STORES
    assert [(store.name, pair) for store in STORES for pair in store.labels if pair[0] >= pair[1]] == []


@pytest.mark.parametrize(("split", "names"), [("tuning", corpus.TUNING), ("validation", corpus.VALIDATION)])
def test_the_stores_kept_back_exist_and_are_not_trained_on(split, names):
    assert {store.name for store in corpus.load(split)} == set(names)
    assert not set(names) & {store.name for store in corpus.load("training")}


def test_no_hard_case_is_trained_on():
    trained = {(store.texts[old], store.texts[new]) for store in STORES for old, new in store.labels}
    trained |= {drill[:2] for language in ("en", "zh", "ru") for drill in corpus.drills(language)}
    trained |= {
        (swap["frame"].format(old), swap["frame"].format(new))
        for language in ("en", "zh", "ru")
        for swap in corpus.swaps(language)
        for old, new in combinations(swap["values"], 2)
    }
    assert not trained & {(case["old"], case["new"]) for case in HARD_CASES + HARD_CASES_2}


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
