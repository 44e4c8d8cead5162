"""A store's statements, each with its nearest older ones by wording and, given an encoder, by meaning."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from webapp.detect.job import Cache
from webapp.detect.language.reading import Reading
from webapp.detect.models import Models
from webapp.detect.nearest import nearest
from webapp.detect.tfidf import Rows, TfidfIndex
from webapp.detect.timeline import Place
from webapp.models.network import Floats
from webapp.text.statements import comparable, statements

_BY_WORDING, _BY_MEANING = 10, 10
_PARTNERS = 30
"""So many later statements are asked whether an unsettled one is among their nearest."""
_MEMORIES_KEPT_PARSED = 60_000


@dataclass(frozen=True, slots=True)
class Neighbours:
    """The row of a statement, and those of its nearest older ones, best first."""

    row: int
    by_wording: Sequence[int]
    by_meaning: Sequence[int]


class Shortlist:
    def __init__(self, texts: Mapping[Place, str], cache: Cache) -> None:
        """`texts` come oldest first. Only those that are asked about are parsed."""
        self.index = TfidfIndex(texts, cache)
        self.statements = parsed = lru_cache(_MEMORIES_KEPT_PARSED)(lambda place: statements(texts[place]))
        self._readings = lru_cache(_MEMORIES_KEPT_PARSED)(
            lambda place: [Reading(statement) for statement in comparable(parsed(place))]
        )
        self._texts = texts
        self._places: list[Place] = self.index.places.tolist()
        self._firsts: list[int] = self.index.places.searchsorted(self.index.places).tolist()
        self._vectors: Floats | None = None

    def embed(self, models: Models, cache: Cache, on_progress: Callable[[float], None]) -> None:
        if self._places:
            texts = [each.text for place in self._texts for each in comparable(self.statements(place))]
            self._vectors = models.embed(texts, cache, on_progress)

    def place(self, row: int) -> Place:
        return self._places[row]

    def reading(self, row: int) -> Reading:
        return self._readings(self._places[row])[row - self._firsts[row]]

    def cosine(self, one: int, other: int) -> float:
        return 0.0 if self._vectors is None else float(self._vectors[one] @ self._vectors[other])

    def affected_by(self, places: Collection[Place]) -> Rows:
        """The statements of these memories, and the later ones that may have them as neighbours."""
        index, rows = self.index, self.index.rows_of(places)
        if len(rows) * _PARTNERS >= len(index.places):
            return np.arange(len(index.places))
        partners = {other for row in rows.tolist() for other in index.nearest(row, _PARTNERS, later=True)}
        if self._vectors is not None:
            close = nearest(self._vectors, index.places, rows, _PARTNERS, later=True)
            partners.update(close.others.ravel().tolist())
        return np.array(sorted({*rows.tolist(), *partners} - {-1}), np.int64)

    def neighbours(self, rows: Rows) -> Iterator[Neighbours]:
        vectors = self._vectors
        close = None if vectors is None else nearest(vectors, self.index.places, rows, _BY_MEANING)
        for at, row in enumerate(rows.tolist()):
            yield Neighbours(row, self.index.nearest(row, _BY_WORDING), close.of(at) if close else [])
