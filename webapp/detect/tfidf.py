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
"""Row numbers. Each comparable statement of a store is a row, oldest first."""
Hashes = NDArray[np.uint32]

_MAX_FREQUENCY = 150
"""A feature in more statements than this says little, and would bring up too many."""
_RECURRING = 5
"""This many statements with one template are taken for a list or a log."""
_VARIABLE = re.compile(r"\S*[\d/\\]\S*")


def _hash(feature: str) -> int:
    return crc32(feature.encode("utf-8", "replace"))


@lru_cache(maxsize=50_000)
def _stem_features(stem: str) -> tuple[int, ...]:
    size = 1 if is_han(stem) else 4
    return _hash(stem), *(_hash(f"~{stem[at : at + size]}") for at in range(len(stem) - size + 1))


def _packed_features(text: str) -> bytes:
    """Packs the number of statements, their templates, their numbers of features, and all the features.

    A template is the hash of a statement with its numbers and paths blanked.
    """
    templates, sizes, features = list[int](), list[int](), list[int]()
    for statement in comparable(statements(text)):
        stems = [token.stem for token in statement.tokens() if any(map(str.isalnum, token.stem))]
        own = {_hash(f"{one} {other}") for one, other in pairwise(stems)}.union(*map(_stem_features, stems))
        templates.append(_hash(_VARIABLE.sub("0", " ".join(stems))))
        sizes.append(len(own))
        features += own
    return np.array([len(templates), *templates, *sizes, *features], "<u4").tobytes()


def _cached_features(texts: Sequence[str], cache: Cache) -> Iterator[memoryview]:
    keys = [digest(str(DETECTOR_VERSION), text) for text in texts]
    missing = {key: text for key, text in zip(keys, texts, strict=True) if cache.get(key) is None}
    cache.put({key: _packed_features(text) for key, text in missing.items()})
    return (memoryview(cache.get(key) or b"").cast("I") for key in keys)


def _by_feature(features: Hashes, owners: Hashes) -> tuple[NDArray[np.int32], Hashes]:
    # One sort of (feature, owner) as a single number, which is several times as fast as an argsort.
    entries = np.sort(features.astype(np.uint64) << np.uint64(32) | owners)
    return entries.astype(np.int32), (entries >> np.uint64(32)).astype(np.uint32)


def _unit_rows(count: int, owners: NDArray[np.int32], features: Hashes) -> SparseRows:
    doc_freq = np.diff(np.flatnonzero(np.diff(features.astype(np.int64), prepend=-1, append=-1)))
    weights = np.repeat(np.log1p(count / doc_freq), doc_freq)
    weights /= np.sqrt(np.bincount(owners, weights**2, count))[owners]
    rare = doc_freq <= _MAX_FREQUENCY
    kept = np.repeat(rare, doc_freq)
    return SparseRows(count, doc_freq[rare], owners[kept], weights[kept].astype(np.float32))


class TfidfIndex:
    """The statements of texts that come oldest first, as TF-IDF rows of unit length."""

    def __init__(self, texts: Mapping[int, str], cache: Cache) -> None:
        counts, columns = [], (bytearray(), bytearray(), bytearray())
        for packed in _cached_features(list(texts.values()), cache):
            counts.append(count := packed[0])
            for column, part in zip(columns, pairwise((1, 1 + count, 1 + 2 * count, None)), strict=True):
                column += packed[slice(*part)]
        self.templates, sizes, features = (np.frombuffer(column, "<u4") for column in columns)
        self.positions = np.repeat(np.array(list(texts), np.int64), counts)
        """For each row, the position of its memory."""
        count = len(self.positions)
        owners = np.repeat(np.arange(count, dtype=np.uint32), sizes)
        self._owners, self._features = _by_feature(features, owners)
        self._matrix = _unit_rows(count, self._owners, self._features)

    def by_memory(self, count: int) -> SparseRows:
        """Whole memories as rows. Their positions must be below `count`."""
        owners, features = _by_feature(self._features, self.positions[self._owners].astype(np.uint32))
        is_first = (np.diff(owners, prepend=-1) != 0) | (np.diff(features.astype(np.int64), prepend=-1) != 0)
        return _unit_rows(count, owners[is_first], features[is_first])

    def rows_of(self, positions: Collection[int]) -> Rows:
        return np.flatnonzero(np.isin(self.positions, list(positions)))

    def rows_with(self, stem: str) -> NDArray[np.int32]:
        feature = np.uint32(_hash(stem))
        start, end = self._features.searchsorted(feature), self._features.searchsorted(feature, "right")
        return self._owners[start:end]

    def rarity(self, stem: str) -> float:
        """From 1 for a stem that two statements have, towards 0 for one that all have."""
        count = len(self.positions) + 20  # In a tiny store every word would seem common.
        return log(count / max(len(self.rows_with(stem)), 2)) / log(count / 2)

    def recurring_templates(self) -> set[int]:
        templates, counts = np.unique(self.templates, return_counts=True)
        return set(templates[counts >= _RECURRING].tolist())

    def nearest(self, row: int, count: int, later: bool = False) -> list[int]:
        """The nearest rows of earlier texts, or else of later ones, best first."""
        others, similarity = self._matrix.products_with(row, later)
        kept, similarity = self.positions[others] != self.positions[row], similarity.round(4)
        if kept.sum() > count:
            kept &= similarity >= np.partition(similarity[kept], -count)[-count]
        others = others[kept]
        # A tie goes to the row closest in time, which is the likeliest next version.
        return list(others[np.lexsort((abs(others - row), -similarity[kept]))[:count]].tolist())
