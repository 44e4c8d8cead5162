"""The nearest statements by shared words and character n-grams.

Only statements that share a rare feature are ever compared, so the work grows with the store and not with
its square.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.detect.job import DETECTOR_VERSION, Cache
from webapp.detect.sparse import SparseRows
from webapp.domain import digest
from webapp.text.statements import comparable, statements
from webapp.text.tokens import is_han

Rows = NDArray[np.int64]
"""Positions among a store's statements, or pairs of them."""

_COMMONEST = 150
"""A feature in more statements than this says little, and would bring up too many."""
_RECURRING = 5
"""So many statements with one frame are a list or a log."""
_VARIABLE = re.compile(r"\S*[\d/\\]\S*")


def _number(feature: str) -> int:
    return crc32(feature.encode("utf-8", "replace"))


@lru_cache(maxsize=50_000)
def _in_stem(stem: str) -> tuple[int, ...]:
    size = 1 if is_han(stem) else 4
    return _number(stem), *(_number(f"~{stem[at : at + size]}") for at in range(len(stem) - size + 1))


def _sketch(text: str) -> bytes:
    """The number of statements, each one's frame, each one's number of features, and the features.

    A frame is a statement with its numbers and paths blanked.
    """
    frames, sizes, features = list[int](), list[int](), list[int]()
    for statement in comparable(statements(text)):
        stems = [token.stem for token in statement.tokens() if any(map(str.isalnum, token.stem))]
        own = {_number(f"{one} {other}") for one, other in pairwise(stems)}.union(*map(_in_stem, stems))
        frames.append(_number(_VARIABLE.sub("0", " ".join(stems))))
        sizes.append(len(own))
        features += own
    return np.array([len(frames), *frames, *sizes, *features], "<u4").tobytes()


def _sketches(texts: Sequence[str], cache: Cache) -> Iterator[memoryview]:
    keys = [digest(str(DETECTOR_VERSION), text) for text in texts]
    cache.put({key: _sketch(text) for key, text in zip(keys, texts, strict=True) if cache.get(key) is None})
    return (memoryview(cache.get(key) or b"").cast("I") for key in keys)


class TfidfIndex:
    """The statements of texts that come oldest first, as TF-IDF rows of unit length."""

    def __init__(self, texts: Mapping[int, str], cache: Cache) -> None:
        counts, columns = [], (bytearray(), bytearray(), bytearray())
        for sketch in _sketches(list(texts.values()), cache):
            counts.append(count := sketch[0])
            for column, part in zip(columns, pairwise((1, 1 + count, 1 + 2 * count, None)), strict=True):
                column += sketch[slice(*part)]
        self.frames, sizes, features = (np.frombuffer(column, "<u4") for column in columns)
        self.places = np.repeat(np.array(list(texts), np.int64), counts)
        """For each row, the key of its text."""
        count = len(self.places)
        owners = np.repeat(np.arange(count, dtype=np.uint32), sizes)
        # One sort of (feature, owner) as a single number, which is several times as fast as an argsort.
        entries = np.sort(features.astype(np.uint64) << np.uint64(32) | owners)
        self._owners, self._features = entries.astype(np.int32), (entries >> np.uint64(32)).astype(np.uint32)
        spread = np.diff(np.flatnonzero(np.diff(self._features.astype(np.int64), prepend=-1, append=-1)))
        weights = np.repeat(np.log1p(count / spread), spread)
        weights /= np.sqrt(np.bincount(self._owners, weights**2, count))[self._owners]
        rare = spread <= _COMMONEST
        kept = np.repeat(rare, spread)
        self._matrix = SparseRows(count, spread[rare], self._owners[kept], weights[kept].astype(np.float32))

    def rows_of(self, places: Collection[int]) -> Rows:
        return np.flatnonzero(np.isin(self.places, list(places)))

    def rows_with(self, stem: str) -> NDArray[np.int32]:
        feature = np.uint32(_number(stem))
        return self._owners[
            self._features.searchsorted(feature) : self._features.searchsorted(feature, "right")
        ]

    def rarity(self, stem: str) -> float:
        """From 1 for a stem that two statements have, towards 0 for one that all have."""
        count = len(self.places) + 20  # In a tiny store every word would seem common.
        return log(count / max(len(self.rows_with(stem)), 2)) / log(count / 2)

    def recurring_frames(self) -> set[int]:
        frames, counts = np.unique(self.frames, return_counts=True)
        return set(frames[counts >= _RECURRING].tolist())

    def nearest(self, row: int, count: int, later: bool = False) -> list[int]:
        """The nearest rows of earlier texts, or else of later ones, best first."""
        others, likeness = self._matrix.products_with(row, later)
        kept, likeness = self.places[others] != self.places[row], likeness.round(4)
        if kept.sum() > count:
            kept &= likeness >= np.partition(likeness[kept], -count)[-count]
        others = others[kept]
        # The closest in time wins a tie: it is the next version.
        return list(others[np.lexsort((abs(others - row), -likeness[kept]))[:count]].tolist())
