"""Search, filter and sort across stores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webapp.domain import EXPERTS, Tier
from webapp.governance.arrays import Mask, Numbers
from webapp.governance.store_state import AllStores, StoredMemory, StoreState

_SHORTEST_ID = 4
_MOST_WORDS = 20

FILTERS: dict[str, Callable[[StoreState], Mask]] = {
    "superseded": lambda state: state.in_tier[Tier.SUPERSEDED],
    "watch": lambda state: state.in_tier[Tier.WATCH],
    "immune": lambda state: state.in_tier[Tier.IMMUNE],
    "marked": lambda state: state.columns.among(state.marks),
    "protected": lambda state: state.columns.among(state.protected),
    "faded": lambda state: state.faded,
    "idle": lambda state: state.idle,
}

ORDERS: dict[str, Callable[[StoreState], Numbers]] = {
    "weakest": lambda state: state.strengths,
    "strongest": lambda state: -state.strengths,
    "newest": lambda state: -state.columns.created,
    "oldest": lambda state: state.columns.created,
}


@dataclass(frozen=True)
class Found:
    """Sorts only as far as it is read."""

    states: Sequence[StoreState]
    rows: Sequence[NDArray[np.intp]]
    keys: Numbers

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[StoredMemory]:
        return iter(self.slice(0, len(self)))

    def slice(self, start: int, stop: int) -> list[StoredMemory]:
        stop = min(stop, len(self))
        if start >= stop:
            return []
        needed = np.flatnonzero(self.keys <= np.partition(self.keys, stop - 1)[stop - 1])
        chosen = needed[np.argsort(self.keys[needed], kind="stable")[start:stop]]
        firsts = np.cumsum([0, *map(len, self.rows)])
        owners = np.searchsorted(firsts, chosen, side="right") - 1
        return [
            StoredMemory(self.states[owner], self.states[owner].columns.memories[self.rows[owner][place]])
            for owner, place in zip(owners.tolist(), (chosen - firsts[owners]).tolist(), strict=True)
        ]


def search(
    all_stores: AllStores,
    query: str = "",
    store_key: str = "",
    only: str = "",
    order: str = "",
    expert: str = "",
) -> Found:
    """Live memories that hold every word of the query, or whose id starts with it."""
    states = [state for state in all_stores.states if store_key in ("", state.store.key)]
    rows, keys = [], [np.empty(0)]
    for state in states:
        kept = _matching(state, query.split()[:_MOST_WORDS])
        if only in FILTERS:
            kept &= FILTERS[only](state)
        if expert in EXPERTS:
            kept &= state.columns.of_expert(expert)
        rows.append(np.flatnonzero(kept))
        keys.append(ORDERS.get(order, ORDERS["weakest"])(state)[rows[-1]])
    return Found(states, rows, np.fmin(np.concatenate(keys), np.inf))  # Those with no value come last.


def _matching(state: StoreState, words: Sequence[str]) -> Mask:
    columns = state.columns
    mask = columns.holding(words)
    if len(words) == 1 and len(words[0]) >= _SHORTEST_ID:
        mask |= columns.with_id_from(words[0])
    return mask
