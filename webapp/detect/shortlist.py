"""A store's statements, each with its nearest older ones by wording and, given an encoder, by meaning."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from webapp.detect.job import Cache
from webapp.detect.language.parsed import ParsedStatement
from webapp.detect.models import Models
from webapp.detect.nearest import nearest
from webapp.detect.tfidf import Rows, TfidfIndex
from webapp.detect.timeline import Position
from webapp.models.network import Floats
from webapp.text.statements import comparable, statements

_BY_WORDING, _BY_MEANING = 10, 10
_LATER_CHECKED = 30
"""How many later statements are checked for having a new statement among their nearest."""
_MEMORIES_KEPT_PARSED = 60_000


@dataclass(frozen=True, slots=True)
class Neighbours:
    """A statement and its nearest older ones, best first. All are rows of the shortlist."""

    row: int
    by_wording: Sequence[int]
    by_meaning: Sequence[int]


class Shortlist:
    """Each comparable statement of the store is a row. `texts` and rows come oldest first."""

    def __init__(self, texts: Mapping[Position, str], cache: Cache) -> None:
        self.index = TfidfIndex(texts, cache)
        # Memories are parsed on demand, since an inspection after a small change looks at few of them.
        self.statements = lru_cache(_MEMORIES_KEPT_PARSED)(lambda position: statements(texts[position]))
        self._parsed = lru_cache(_MEMORIES_KEPT_PARSED)(
            lambda position: [ParsedStatement(each) for each in comparable(self.statements(position))]
        )
        self._texts = texts
        self._positions: list[Position] = self.index.positions.tolist()
        self._first_rows: list[int] = self.index.positions.searchsorted(self.index.positions).tolist()
        self._vectors: Floats | None = None

    def embed(self, models: Models, cache: Cache, on_progress: Callable[[float], None]) -> None:
        if self._positions:
            texts = [each.text for position in self._texts for each in comparable(self.statements(position))]
            self._vectors = models.embed(texts, cache, on_progress)

    def memory_vectors(self) -> Floats | None:
        """For each text in turn, the mean of its statements' vectors. None without an encoder."""
        if self._vectors is None:
            return None
        sums = np.zeros((len(self._texts), self._vectors.shape[1]), np.float32)
        np.add.at(sums, np.searchsorted(list(self._texts), self._positions), self._vectors)
        unit: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)
        return unit

    def memory_of(self, row: int) -> Position:
        return self._positions[row]

    def parsed(self, row: int) -> ParsedStatement:
        return self._parsed(self._positions[row])[row - self._first_rows[row]]

    def cosine(self, one: int, other: int) -> float:
        return 0.0 if self._vectors is None else float(self._vectors[one] @ self._vectors[other])

    def affected_by(self, positions: Collection[Position]) -> Rows:
        """The statements of these memories, and the later ones that may have them as neighbours."""
        index, rows = self.index, self.index.rows_of(positions)
        if len(rows) * _LATER_CHECKED >= len(index.positions):
            return np.arange(len(index.positions))
        later = {other for row in rows.tolist() for other in index.nearest(row, _LATER_CHECKED, later=True)}
        if self._vectors is not None:
            for close in nearest(self._vectors, index.positions, rows, _LATER_CHECKED, later=True):
                later.update(close.tolist())
        return np.array(sorted({*rows.tolist(), *later}), np.int64)

    def neighbours(self, rows: Rows) -> Iterator[Neighbours]:
        vectors = self._vectors
        close = None if vectors is None else nearest(vectors, self.index.positions, rows, _BY_MEANING)
        for row in rows.tolist():
            yield Neighbours(row, self.index.nearest(row, _BY_WORDING), next(close).tolist() if close else [])
