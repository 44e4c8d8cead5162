import numpy as np

from webapp.detect import nearest as module
from webapp.detect.nearest import nearest


def twins(count):
    """Unit vectors, of which each in the first half has a close one in the second."""
    chance = np.random.default_rng(1)
    first = chance.normal(size=(count // 2, 64))
    vectors = np.concatenate([first, first + 0.4 * chance.normal(size=first.shape)]).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_small_search_is_exact_and_keeps_to_other_places():
    vectors, places = twins(40), np.arange(40) // 2
    cosines, asked = vectors @ vectors[10], np.array([10])
    assert nearest(vectors, places, asked, 2).of(0) == np.argsort(-cosines[:10])[:2].tolist()
    assert (
        nearest(vectors, places, asked, 3, later=True).of(0) == (12 + np.argsort(-cosines[12:])[:3]).tolist()
    )


def test_a_large_search_finds_close_pairs_with_a_fixed_number_of_comparisons_each(monkeypatch):
    cells, offer = [], module.Nearest.offer
    monkeypatch.setattr(module.Nearest, "offer", lambda *given: cells.append(given[3].size) or offer(*given))
    rows = np.arange(12_000)
    found = nearest(twins(len(rows)), rows, rows, 4)
    assert sum(row - 6_000 in found.of(row) for row in range(6_000, 12_000)) > 0.98 * 6_000
    assert (found.others < rows[:, None]).all()
    assert sum(cells) <= len(rows) * module._EXACT
