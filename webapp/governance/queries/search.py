"""Search, filter and sort across stores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from webapp.domain import EXPERTS, FLAG_KINDS, Tier
from webapp.governance.all_stores import AllStores
from webapp.governance.arrays import Mask, Numbers
from webapp.governance.store_state import StoredMemory, StoreState
from webapp.text.matching import search_words

_SHORTEST_ID = 4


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
_NEED_DECAY = ("weakest", "strongest", "faded", "idle")


def offered(names: Iterable[str], states: Sequence[StoreState]) -> list[str]:
    """The filters or orders that mean something for at least one of these stores."""
    has_decay = any(state.kind.has_decay for state in states)
    return [name for name in names if has_decay or name not in _NEED_DECAY]


def usual_order(states: Sequence[StoreState]) -> str:
    """By strength only if every store has one, or those without would always come last."""
    return "weakest" if states and all(state.kind.has_decay for state in states) else "newest"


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
    only: str = "",
    order: str = "",
    expert: str = "",
) -> SearchResults:
    """Live memories that have every word of the query in their text or file name, or whose id starts with it.

    It also looks inside secrets, so that a person can find a leaked key. No agent tool may offer it.
    """
    states = all_stores.states
    found, keys = [np.empty((0, 2), np.intp)], [np.empty(0)]
    for index, state in enumerate(states):
        kept = _matching(state, search_words(query))
        if only in FILTERS:
            kept &= FILTERS[only](state)
        if expert in EXPERTS:
            kept &= state.arrays.experts == EXPERTS.index(expert)
        rows = _for_ties(state, order)
        rows = rows[kept[rows]]
        found.append(np.column_stack([np.full_like(rows, index), rows]))
        keys.append(ORDERS.get(order, ORDERS["weakest"])(state)[rows])
    # NumPy sorts NaN last, which is where memories with no strength or date belong.
    return SearchResults(states, np.concatenate(found)[np.argsort(np.concatenate(keys), kind="stable")])


def _for_ties(state: StoreState, order: str) -> NDArray[np.intp]:
    """The rows in the order that stands where the dates or strengths are equal or missing."""
    if order in ("newest", "oldest"):
        return state.arrays.by_age[:: -1 if order == "newest" else 1]
    return np.arange(len(state.arrays.memories))


def _matching(state: StoreState, words: Sequence[str]) -> Mask:
    arrays = state.arrays
    mask = np.ones(len(arrays.memories), bool)
    for word in words:
        if mask.any():  # A pasted paragraph has many words, and few memories outlast the first of them.
            mask &= np.array([word in text for text in arrays.searched_texts], bool)
    if len(words) == 1 and len(prefix := words[0]) >= _SHORTEST_ID:
        mask[[row for row, memory_id in enumerate(arrays.folded_ids) if memory_id.startswith(prefix)]] = True
    return mask
