import numpy as np

from webapp.detect.learned import nearest as module
from webapp.detect.learned.nearest import nearest


def twins(count):
    """Unit vectors, of which each in the first half has a close one in the second."""
    chance = np.random.default_rng(1)
    first = chance.normal(size=(count // 2, 64))
    vectors = np.concatenate([first, first + 0.4 * chance.normal(size=first.shape)]).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_small_search_is_exact_and_keeps_to_other_places():
    vectors, places = twins(40), np.arange(40) // 2
    found = {tuple(pair) for pair in nearest(vectors, places, np.array([10]), 3, 2).tolist()}
    cosines = vectors @ vectors[10]
    later, earlier = 12 + np.argsort(-cosines[12:])[:3], np.argsort(-cosines[:10])[:2]
    assert found == {*((10, other) for other in later), *((other, 10) for other in earlier)}


def test_a_large_search_finds_close_pairs_with_a_fixed_number_of_comparisons_each(monkeypatch):
    cells, offer = [], module._Best.offer
    monkeypatch.setattr(module._Best, "offer", lambda *given: cells.append(given[3].size) or offer(*given))
    rows = np.arange(12_000)
    pairs = nearest(twins(len(rows)), rows, rows, 4, 4)
    assert len({old for old, new in pairs.tolist() if new == old + 6_000}) > 0.98 * 6_000
    assert (pairs[:, 0] < pairs[:, 1]).all()
    assert sum(cells) / 2 <= len(rows) * module._EXACT
