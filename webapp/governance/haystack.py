"""Finds words anywhere in 100,000 texts within milliseconds, with an index that is quick to build."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_BLOCK = 8
"""Each text starts on a multiple of this, so that one 64-bit number tells whether a block has a match."""
_SLICE = 2**18
"""Fits the processor's cache."""
_FEW = 3000


def _folded(text: str) -> bytes:
    return text.casefold().encode("utf-8", "replace")


class Haystack:
    def __init__(self, texts: Iterable[str]) -> None:
        # No word holds a space, so none can match across two texts.
        padded = [text + b" " * (_BLOCK - len(text) % _BLOCK) for text in map(_folded, texts)]
        self._joined = b"".join(padded)
        self._ends = np.cumsum([len(text) for text in padded], dtype=np.int64)
        self._starts = np.concatenate([[0], self._ends])[:-1]
        self._commonness = np.bincount(np.frombuffer(self._joined[: 2**20], np.uint8), minlength=256)

    def holding(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Which texts hold all of the words, in any case."""
        first, *others = sorted(map(_folded, words), key=len, reverse=True)
        found = self._scan(first)
        for word in others:
            rows = np.flatnonzero(found)
            if len(rows) > _FEW:
                found &= self._scan(word)
            else:
                spans = zip(self._starts[rows].tolist(), self._ends[rows].tolist(), strict=True)
                found[rows] = [self._joined.find(word, start, end) >= 0 for start, end in spans]
        return found

    def _scan(self, word: bytes) -> NDArray[np.bool_]:
        letters = np.frombuffer(self._joined, np.uint8)
        in_block = np.zeros(len(letters) // _BLOCK, bool)
        rarest_first = np.argsort(self._commonness[list(word)]).tolist()
        for start in range(0, len(letters), _SLICE):
            matches = np.zeros(min(_SLICE, len(letters) - start), bool)
            size = max(min(len(matches), len(letters) - start - len(word) + 1), 0)
            matches[:size] = True
            for offset in rarest_first:
                matches[:size] &= letters[start + offset : start + offset + size] == word[offset]
                if not matches.any():
                    break
            in_block[start // _BLOCK : (start + _SLICE) // _BLOCK] = matches.view(np.uint64) != 0
        return np.logical_or.reduceat(in_block, self._starts // _BLOCK)
