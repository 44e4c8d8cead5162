"""Each sentence's nearest neighbours by shared words and character n-grams.

Only sentences that share a rare feature are ever compared, so the work grows with the store and not with
its square.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webapp.detect.job import Cache
from webapp.detect.ledger import code_version
from webapp.detect.sparse import SparseRows
from webapp.model import Memory, Span, digest
from webapp.text.tokens import is_han, sentences, tokens

Rows = NDArray[np.int64]
"""Positions in a list of sentences, or pairs of them."""

_COMMONEST = 150
"""A feature in more sentences than this says little, and would bring up too many."""
MOST_SENTENCES, _LONGEST_SENTENCE = 200, 1_000
PARTNERS = 30
"""So many older sentences are asked whether a new one is among their nearest."""
_DIGITS = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True, slots=True)
class Sentence:
    place: int
    """Its memory's position in the timeline."""
    span: Span
    text: str


def split(memories: Sequence[Memory]) -> list[Sentence]:
    """The limits lie far above the 8,000 bytes that Mnemon accepts, so only a pasted log meets them."""
    return [
        Sentence(place, span, memory.text[slice(*span)])
        for place, memory in enumerate(memories)
        for start, end in sentences(memory.text)[:MOST_SENTENCES]
        for span in [(start, min(end, start + _LONGEST_SENTENCE))]
    ]


def _number(feature: str) -> int:
    return crc32(feature.encode("utf-8", "replace"))


@lru_cache(maxsize=50_000)
def _in_stem(stem: str) -> tuple[int, ...]:
    size = 1 if is_han(stem) else 4
    return _number(stem), *(_number(f"~{stem[at : at + size]}") for at in range(len(stem) - size + 1))


def _sketch(text: str) -> bytes:
    """A number for the sentence with its figures blanked, then one for each of its features."""
    all_stems = [token.stem for token in tokens(text)]
    stems = [stem for stem in all_stems if stem[-1:].isalnum()]
    features = {_number(f"{first} {second}") for first, second in pairwise(stems)}.union(
        *map(_in_stem, stems)
    )
    return np.array([_number(_DIGITS.sub("0", " ".join(all_stems))), *sorted(features)], "<u4").tobytes()


def _sketches(texts: Sequence[str], cache: Cache) -> list[bytes]:
    version = code_version()
    keys = [digest(version, text) for text in texts]
    cache.put({key: _sketch(text) for key, text in zip(keys, texts, strict=True) if cache.get(key) is None})
    return [cache.get(key) or b"" for key in keys]


class Wording:
    """Sentences, oldest first, as TF-IDF rows of unit length."""

    def __init__(self, all_sentences: Sequence[Sentence], cache: Cache) -> None:
        self.places = np.array([sentence.place for sentence in all_sentences], np.int64)
        sketches, count = _sketches([sentence.text for sentence in all_sentences], cache), len(all_sentences)
        self._frames = np.frombuffer(b"".join(sketch[:4] for sketch in sketches), "<u4")
        features = np.frombuffer(b"".join(sketch[4:] for sketch in sketches), "<u4")
        owners = np.repeat(np.arange(count, dtype=np.uint32), [len(sketch) // 4 - 1 for sketch in sketches])
        # One sort of (feature, owner) as a single number, which is several times as fast as an argsort.
        entries = np.sort(features.astype(np.uint64) << np.uint64(32) | owners)
        owners, features = entries.astype(np.int32), (entries >> np.uint64(32)).astype(np.int64)
        spread = np.diff(np.flatnonzero(np.diff(features, prepend=-1, append=-1)))
        weights = np.repeat(np.log1p(count / spread), spread)
        weights /= np.sqrt(np.bincount(owners, weights**2, count))[owners]
        rare = spread <= _COMMONEST
        kept = np.repeat(rare, spread)
        self._matrix = SparseRows(count, spread[rare], owners[kept], weights[kept].astype(np.float32))

    def rows_of(self, places: Collection[int]) -> Rows:
        return np.flatnonzero(np.isin(self.places, list(places)))

    def likeness(self, old: Rows, new: Rows) -> NDArray[np.float32]:
        return self._matrix.products(old, new)

    def are_most(self, rows: Rows) -> bool:
        """Whether these and their partners are so many that it is as quick to search for every sentence."""
        return len(rows) * PARTNERS >= len(self.places)

    def partners(self, rows: Rows) -> Rows:
        """The older sentences that may have one of `rows` among their nearest."""
        return np.array([other for _, other in self._nearest(rows, PARTNERS, -1)], np.int64)

    def neighbours(self, rows: Rows, count: int) -> Rows:
        """Pairs, the older first: the nearest newer for each of `rows`, and all next versions."""
        nearest = np.fromiter(self._nearest(rows, count, 1), np.dtype((np.int64, 2)))
        return np.concatenate([nearest, self._same_but_for_numbers()])

    def _nearest(self, rows: Rows, count: int, direction: int) -> Iterator[tuple[int, int]]:
        for row in rows.tolist():
            others, likeness = self._matrix.products_with(row, later=direction > 0)
            kept, likeness = self.places[others] != self.places[row], likeness.round(4)
            if kept.sum() > count:
                kept &= likeness >= np.partition(likeness[kept], -count)[-count]
            others = others[kept]
            # The closest in time wins a tie: it is the next version.
            for other in others[np.lexsort((direction * others, -likeness[kept]))[:count]].tolist():
                yield row, other

    def _same_but_for_numbers(self) -> Rows:
        """A value rewritten hundreds of times has no rare feature left, but each version still has a next."""
        order = self._frames.argsort(kind="stable")
        old, new = order[:-1], order[1:]
        is_next = (self._frames[old] == self._frames[new]) & (self.places[old] != self.places[new])
        return np.column_stack([old[is_next], new[is_next]])


def distinct(pairs: Rows) -> Rows:
    """In order, and each once."""
    packed = np.sort(pairs[:, 0] << 32 | pairs[:, 1])
    packed = packed[np.diff(packed, prepend=-1) > 0]
    return np.column_stack([packed >> 32, packed & 0xFFFFFFFF])
