"""Sorts memories from stores that have no experts. It loads no model, and the same text always sorts alike.

This is the router distilled into a table of cues, as `training.experts` makes it.
"""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path

from webapp.domain import EXPERTS
from webapp.experts.cues import cues

TABLE = Path(__file__).parent / "trained" / "statements.json"
_BITS = 24
_MASK = (1 << _BITS) - 1


def classify(texts: Iterable[str]) -> list[str]:
    """Each text's expert. One with no known cue is knowledge."""
    return list(map(_expert, texts))


@lru_cache(maxsize=200_000)  # A store is sorted again after every write to it.
def _expert(text: str) -> str:
    bias, weights = _packed_table()
    total = sum(map(weights.get, set(cues(text)), repeat(0)), bias)
    scores = [total & _MASK, total >> _BITS & _MASK, total >> 2 * _BITS & _MASK, total >> 3 * _BITS]
    return EXPERTS[scores.index(max(scores))]


@cache
def _packed_table() -> tuple[int, dict[str, int]]:
    """A cue's four weights, none negative, side by side in one number: one addition then does for four."""

    def packed(weights: list[int]) -> int:
        return sum(weight << place * _BITS for place, weight in enumerate(weights))

    table = json.loads(TABLE.read_bytes())
    return packed(table["bias"]), {cue: packed(weights) for cue, weights in table["cues"].items()}
