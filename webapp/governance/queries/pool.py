"""The memories of several stores as one table, for figures that cover them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webapp.governance.arrays import Mask, Numbers
from webapp.governance.store_state import StoredMemory, StoreState

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Pool:
    """Its rows run through the stores in order. Only those that a page shows become objects."""

    states: Sequence[StoreState]

    def column(self, of: Callable[[StoreState], Numbers]) -> Numbers:
        return np.concatenate([np.empty(0), *map(of, self.states)])

    def memories(self, rows: Iterable[int]) -> list[StoredMemory]:
        starts = np.cumsum([0, *(len(state.arrays.memories) for state in self.states)])
        places = ((int(np.searchsorted(starts, row, "right")) - 1, row) for row in rows)
        return [
            StoredMemory(self.states[store], self.states[store].arrays.memories[row - starts[store]])
            for store, row in places
        ]


def ranked(kept: Mask, by: Numbers) -> Rows:
    """The rows that are kept, lowest first."""
    rows = np.flatnonzero(kept)
    return rows[np.argsort(by[rows], kind="stable")]
