"""The one product of a sparse matrix that the search by wording needs.

SciPy has it, but importing it takes longer than searching for ten new memories among ten thousand.
"""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer]
Weights = NDArray[np.float32]


def _ranges(starts: Indices, ends: Indices) -> Indices:
    """Every number of every range, one range after another."""
    lengths = ends - starts
    shifts = (ends - lengths.cumsum()).repeat(lengths)
    numbers: Indices = shifts + np.arange(len(shifts))
    return numbers


class SparseRows:
    def __init__(self, count: int, column_sizes: Indices, rows: Indices, weights: Weights) -> None:
        """`rows` and `weights` list the entries column by column, and by row within a column."""
        self._rows, self._weights = rows, weights
        self._columns = np.arange(len(column_sizes), dtype=np.int32).repeat(column_sizes)
        self._column_starts = np.concatenate([[0], column_sizes.cumsum()])
        self._by_row = np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows))).astype(np.int32)
        self._row_starts = np.concatenate([[0], np.bincount(rows, minlength=count).cumsum()])
        self._slots = np.empty(count, np.int64)

    def products_with(self, row: int, later: bool) -> tuple[Indices, Weights]:
        """The later, or else the earlier, rows that share a column with this one, and their products."""
        ours = self._by_row[self._row_starts[row] : self._row_starts[row + 1]]
        edges = self._column_starts[self._columns[ours] + later]
        starts, ends = (ours + 1, edges) if later else (edges, ours)
        theirs = _ranges(starts, ends)
        others, terms = self._rows[theirs], self._weights[theirs] * self._weights[ours].repeat(ends - starts)
        # All the terms of one row are added up in one slot, which saves sorting them.
        self._slots[others] = np.arange(len(others))
        sums = np.zeros(len(others), np.float32)
        np.add.at(sums, self._slots[others], terms)
        used = sums.nonzero()[0]
        return others[used], sums[used]
