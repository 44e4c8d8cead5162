"""Search, filter and sort across stores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webapp.governance.columns import Mask, Numbers
from webapp.governance.standing import Standing, Survey, Target
from webapp.model import EXPERTS, Tier

_SHORTEST_ID = 4
_MOST_WORDS = 20

FILTERS: dict[str, Callable[[Standing], Mask]] = {
    "superseded": lambda standing: standing.in_tier[Tier.SUPERSEDED],
    "watch": lambda standing: standing.in_tier[Tier.WATCH],
    "immune": lambda standing: standing.in_tier[Tier.IMMUNE],
    "marked": lambda standing: standing.columns.among(standing.marks),
    "protected": lambda standing: standing.columns.among(standing.protected),
    "faded": lambda standing: standing.faded,
    "idle": lambda standing: standing.idle,
}

ORDERS: dict[str, Callable[[Standing], Numbers]] = {
    "weakest": lambda standing: standing.strengths,
    "strongest": lambda standing: -standing.strengths,
    "newest": lambda standing: -standing.columns.created,
    "oldest": lambda standing: standing.columns.created,
}


@dataclass(frozen=True)
class Found:
    """Sorts only as far as it is read."""

    standings: Sequence[Standing]
    rows: Sequence[NDArray[np.intp]]
    keys: Numbers

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Target]:
        return iter(self.slice(0, len(self)))

    def slice(self, start: int, stop: int) -> list[Target]:
        stop = min(stop, len(self))
        if start >= stop:
            return []
        needed = np.flatnonzero(self.keys <= np.partition(self.keys, stop - 1)[stop - 1])
        chosen = needed[np.argsort(self.keys[needed], kind="stable")[start:stop]]
        firsts = np.cumsum([0, *map(len, self.rows)])
        owners = np.searchsorted(firsts, chosen, side="right") - 1
        return [
            Target(self.standings[owner], self.standings[owner].columns.memories[self.rows[owner][place]])
            for owner, place in zip(owners.tolist(), (chosen - firsts[owners]).tolist(), strict=True)
        ]


def search(
    survey: Survey, query: str = "", store_key: str = "", only: str = "", order: str = "", expert: str = ""
) -> Found:
    """Live memories that hold every word of the query, or whose id starts with it."""
    standings = [standing for standing in survey.standings if store_key in ("", standing.store.key)]
    rows, keys = [], [np.empty(0)]
    for standing in standings:
        kept = _matching(standing, query.split()[:_MOST_WORDS])
        if only in FILTERS:
            kept &= FILTERS[only](standing)
        if expert in EXPERTS:
            kept &= standing.columns.of_expert(expert)
        rows.append(np.flatnonzero(kept))
        keys.append(ORDERS.get(order, ORDERS["weakest"])(standing)[rows[-1]])
    return Found(standings, rows, np.fmin(np.concatenate(keys), np.inf))  # Those with no value come last.


def _matching(standing: Standing, words: Sequence[str]) -> Mask:
    columns = standing.columns
    mask = columns.holding(words)
    if len(words) == 1 and len(words[0]) >= _SHORTEST_ID:
        mask |= columns.with_id_from(words[0])
    return mask
