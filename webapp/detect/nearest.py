"""Nearest neighbours among unit vectors, in time that grows with their number and not with its square."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from webapp.detect.tfidf import Rows
from webapp.models.network import Floats

_LEAF, _TREES = 512, 8
_EXACT = _LEAF * _TREES
"""Up to so many questions, comparing each with everything costs no more than the trees."""
_CELLS = 4_000_000
_NONE = -2.0


@dataclass(frozen=True)
class Nearest:
    """For each row that was asked about, the nearest found so far. -1 fills up a short row."""

    others: Rows
    cosines: Floats

    @classmethod
    def empty(cls, rows: int, count: int) -> "Nearest":
        return cls(np.full((rows, count), -1), np.full((rows, count), _NONE, np.float32))

    def offer(self, at: Rows, others: Rows, cosines: Floats) -> None:
        count = self.others.shape[1]
        top = _top(cosines, count)
        found, cosines = others[top], np.take_along_axis(cosines, top, 1)
        is_known = (found[:, :, None] == self.others[at][:, None, :]).any(axis=2)
        found = np.hstack([self.others[at], found])
        cosines = np.hstack([self.cosines[at], np.where(is_known, _NONE, cosines)])
        top = _top(cosines, count)
        self.cosines[at] = np.take_along_axis(cosines, top, 1)
        self.others[at] = np.where(self.cosines[at] > _NONE, np.take_along_axis(found, top, 1), -1)

    def of(self, at: int) -> list[int]:
        """Best first."""
        return [other for other in self.others[at, (-self.cosines[at]).argsort()].tolist() if other >= 0]


def _top(values: Floats, count: int) -> Rows:
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, -count:]


def _leaves(vectors: Floats, rows: Rows, chance: np.random.Generator) -> Iterator[Rows]:
    """Halves the rows again and again along a direction in which a sample of them varies much."""
    if len(rows) <= _LEAF:
        yield rows
        return
    sample = vectors[chance.choice(rows, 96)]
    sample = sample - sample.mean(axis=0)
    direction = sample[0]
    for _ in range(2):
        direction = (sample @ direction) @ sample
    order = rows[np.argpartition(vectors[rows] @ direction, len(rows) // 2)]
    for half in np.array_split(order, 2):
        yield from _leaves(vectors, half, chance)


def nearest(vectors: Floats, places: Rows, asked: Rows, count: int, later: bool = False) -> Nearest:
    """For each row in `asked`, the nearest in earlier places, or else in later ones."""
    found = Nearest.empty(len(asked), count)

    def compare(at: Rows, others: Rows, theirs: Floats) -> None:
        cosines, own = vectors[asked[at]] @ theirs.T, places[asked[at], None]
        barred = cosines + 2 * _NONE  # Not one constant: partitioning is very slow among equal values.
        is_open = places[others] > own if later else places[others] < own
        found.offer(at, others, np.where(is_open, cosines, barred))

    everything = np.arange(len(vectors))
    if len(asked) <= _EXACT:
        step = max(_CELLS // len(vectors), 1)
        for start in range(0, len(asked), step):
            compare(np.arange(start, min(start + step, len(asked))), everything, vectors)
    else:
        position, chance = np.full(len(vectors), -1), np.random.default_rng(0)
        position[asked] = np.arange(len(asked))
        for _ in range(_TREES):
            for leaf in _leaves(vectors, everything, chance):
                compare(position[leaf][position[leaf] >= 0], leaf, vectors[leaf])
    return found
