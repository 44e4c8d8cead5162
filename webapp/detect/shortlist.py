"""Each sentence's nearest newer neighbours by shared words and character n-grams.

Only sentences that share a rare feature are ever compared, so the work grows with the store and not with
its square.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from webapp.model import Memory, Span
from webapp.text.tokens import Token, is_han, sentences, tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_COMMONEST = 150
"""A feature in more sentences than this says little, and would bring up too many."""
MOST_SENTENCES, _LONGEST_SENTENCE = 200, 1_000
_BLOCK = 1_000
_DIGITS = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True, slots=True)
class Sentence:
    place: int
    """Its memory's position in the timeline."""
    span: Span
    tokens: Sequence[Token]


def split(memories: Sequence[Memory]) -> list[Sentence]:
    """The limits lie far above the 8,000 bytes that Mnemon accepts, so only a pasted log meets them."""
    return [
        Sentence(place, (start, end), tokens(memory.text, (start, min(end, start + _LONGEST_SENTENCE))))
        for place, memory in enumerate(memories)
        for start, end in sentences(memory.text)[:MOST_SENTENCES]
    ]


def _features(sentence: Sentence) -> set[str]:
    stems = [token.stem for token in sentence.tokens if token.stem[-1:].isalnum()]
    found = {*stems, *(f"{first} {second}" for first, second in pairwise(stems))}
    for stem in stems:
        size = 1 if is_han(stem) else 4
        found.update(f"~{stem[start : start + size]}" for start in range(len(stem) - size + 1))
    return found


def vectors(all_sentences: Sequence[Sentence]) -> "csr_matrix":
    """TF-IDF rows of unit length."""
    from scipy.sparse import csr_matrix  # Slow to import, and most commands never search.

    columns: dict[str, int] = {}
    rows = [
        [columns.setdefault(feature, len(columns)) for feature in sorted(_features(s))] for s in all_sentences
    ]
    indices = np.fromiter((column for row in rows for column in row), np.int32)
    lengths = np.fromiter(map(len, rows), np.int64)
    spread = np.bincount(indices, minlength=len(columns))
    weights = np.log1p(len(rows) / spread)[indices]
    owners = np.repeat(np.arange(len(rows)), lengths)
    weights /= np.sqrt(np.bincount(owners, weights**2, len(rows)))[owners]
    kept = spread[indices] <= _COMMONEST
    return csr_matrix((weights[kept], (owners[kept], indices[kept])), (len(rows), len(columns)), np.float32)


def neighbours(
    all_sentences: Sequence[Sentence], matrix: "csr_matrix", count: int
) -> Iterator[tuple[int, int]]:
    """Pairs of indices into `all_sentences`, the second from a later memory."""
    places = np.array([sentence.place for sentence in all_sentences])
    transposed = matrix.T.tocsr()
    for start in range(0, len(all_sentences), _BLOCK):
        block = matrix[start : start + _BLOCK] @ transposed
        for row, (low, high) in enumerate(pairwise(block.indptr), start):
            others, likeness = block.indices[low:high], block.data[low:high]
            later = places[others] > places[row]
            for other in _best(others[later], likeness[later], count):
                yield row, other
    yield from _same_but_for_numbers(all_sentences)


def _best(indices: NDArray[np.int32], likeness: NDArray[np.float32], count: int) -> list[int]:
    """The earliest wins a tie: it is the next version."""
    return [int(index) for index in indices[np.lexsort((indices, -likeness.round(4)))[:count]]]


def _same_but_for_numbers(all_sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    """A value rewritten hundreds of times has no rare feature left, but each version still has a next."""
    latest: dict[str, int] = {}
    for index, sentence in enumerate(all_sentences):
        frame = _DIGITS.sub("0", " ".join(token.stem for token in sentence.tokens))
        if frame in latest and all_sentences[latest[frame]].place != sentence.place:
            yield latest[frame], index
        latest[frame] = index
