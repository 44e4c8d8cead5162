"""Search, filter and sort across stores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from webapp.domain import EXPERTS, FLAG_KINDS, Tier
from webapp.governance.all_stores import AllStores
from webapp.governance.arrays import Mask, Numbers
from webapp.governance.store_state import StoredMemory, StoreState

_SHORTEST_ID = 4
_MOST_WORDS = 20


def _flagged_as(kind: str, state: StoreState) -> Mask:
    return state.arrays.among(flag.memory.id for flag in state.flags if flag.kind == kind)


FILTERS: dict[str, Callable[[StoreState], Mask]] = {
    "superseded": lambda state: state.in_tier[Tier.SUPERSEDED],
    "watch": lambda state: state.in_tier[Tier.WATCH],
    "immune": lambda state: state.in_tier[Tier.IMMUNE],
    "marked": lambda state: state.arrays.among(state.marks),
    "retired": lambda state: state.arrays.among(old for old, m in state.marks.items() if m.is_retirement),
    "protected": lambda state: state.arrays.among(state.protected),
    "flagged": lambda state: state.arrays.among(flag.memory.id for flag in state.flags),
    **{kind: partial(_flagged_as, kind) for kind in FLAG_KINDS},
    "faded": lambda state: state.faded,
    "idle": lambda state: state.idle,
}

ORDERS: dict[str, Callable[[StoreState], Numbers]] = {
    "weakest": lambda state: state.strengths,
    "strongest": lambda state: -state.strengths,
    "newest": lambda state: -state.arrays.created,
    "oldest": lambda state: state.arrays.created,
}


@dataclass(frozen=True)
class SearchResults:
    """Indexes only, since a page shows fifty of what may be 100,000 results."""

    states: Sequence[StoreState]
    found: NDArray[np.intp]
    """For each result, the index of its store and its row there."""

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, part: slice) -> list[StoredMemory]:
        rows = ((self.states[store], row) for store, row in self.found[part].tolist())
        return [StoredMemory(state, state.arrays.memories[row]) for state, row in rows]


def search(
    all_stores: AllStores,
    query: str = "",
    store_key: str = "",
    only: str = "",
    order: str = "",
    expert: str = "",
) -> SearchResults:
    """Live memories that hold every word of the query, or whose id starts with it."""
    states = [state for state in all_stores.states if store_key in ("", state.store.key)]
    found, keys = [np.empty((0, 2), np.intp)], [np.empty(0)]
    for index, state in enumerate(states):
        kept = _matching(state, query.split()[:_MOST_WORDS])
        if only in FILTERS:
            kept &= FILTERS[only](state)
        if expert in EXPERTS:
            kept &= state.arrays.experts == EXPERTS.index(expert)
        rows = np.flatnonzero(kept)
        found.append(np.column_stack([np.full_like(rows, index), rows]))
        keys.append(ORDERS.get(order, ORDERS["weakest"])(state)[rows])
    # NumPy sorts NaN last, which is where memories with no strength or date belong.
    return SearchResults(states, np.concatenate(found)[np.argsort(np.concatenate(keys), kind="stable")])


def _matching(state: StoreState, words: Sequence[str]) -> Mask:
    arrays = state.arrays
    mask = np.ones(len(arrays.memories), bool)
    for word in map(str.casefold, words):
        mask &= np.array([word in text for text in arrays.folded_texts], bool)
    if len(words) == 1 and len(words[0]) >= _SHORTEST_ID:
        mask |= arrays.among(memory_id for memory_id in arrays.row if memory_id.startswith(words[0]))
    return mask
