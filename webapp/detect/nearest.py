"""The nearest statements by meaning: an exact search among unit vectors."""

from collections.abc import Iterator

import numpy as np

from webapp.detect.tfidf import Rows
from webapp.models.network import Floats

_BLOCK = 128  # Rows that are compared at once. All at once would not fit in memory in a large store.


def nearest(vectors: Floats, positions: Rows, rows: Rows, count: int, later: bool = False) -> Iterator[Rows]:
    """For each of `rows`, the nearest rows of earlier memories, or else of later ones, best first.

    `positions` gives the memory of every row, in ascending order.
    """
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        edges = positions.searchsorted(positions[block], "right" if later else "left")
        compared = vectors if later else vectors[: edges.max()]
        for cosines, edge in zip(vectors[block] @ compared.T, edges, strict=True):
            yield edge + largest(cosines[edge:], count) if later else largest(cosines[:edge], count)


def largest(values: Floats, count: int) -> Rows:
    """The indices of the largest values, largest first."""
    top = values.argpartition(-count)[-count:] if len(values) > count else np.arange(len(values))
    return top[(-values[top]).argsort()]
