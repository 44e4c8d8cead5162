import numpy as np
import pytest

from webapp.detect.nearest import nearest


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("step", [1, 7])
def test_the_nearest_rows_are_exact_and_from_other_memories(later, step):
    vectors = np.random.default_rng(1).normal(size=(600, 16)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    positions, rows = np.arange(600) // 3, np.arange(0, 600, step)

    for row, found in zip(rows, nearest(vectors, positions, rows, 4, later), strict=True):
        others = np.flatnonzero(positions > positions[row] if later else positions < positions[row])
        assert found.tolist() == others[np.argsort(-vectors[others] @ vectors[row])[:4]].tolist()
