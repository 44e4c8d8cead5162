"""Search, filter and sort across stores."""

import math
from collections.abc import Callable
from datetime import datetime

from webapp.governance.standing import Standing, Survey, Target
from webapp.model import Memory, Tier

FILTERS: dict[str, Callable[[Standing, Memory], bool]] = {
    "superseded": lambda standing, memory: standing.tier(memory) is Tier.SUPERSEDED,
    "watch": lambda standing, memory: standing.tier(memory) is Tier.WATCH,
    "immune": lambda standing, memory: standing.tier(memory) is Tier.IMMUNE,
    "marked": lambda standing, memory: memory.id in standing.marks,
    "protected": lambda standing, memory: memory.id in standing.protected,
    "faded": Standing.is_faded,
    "idle": Standing.is_idle,
}


def _or_last(value: float | datetime | None, sign: int = 1) -> float:
    if value is None:
        return math.inf
    return sign * (value.timestamp() if isinstance(value, datetime) else value)


ORDERS: dict[str, Callable[[Target], float]] = {
    "weakest": lambda target: _or_last(target.memory.strength(target.standing.now)),
    "strongest": lambda target: _or_last(target.memory.strength(target.standing.now), -1),
    "newest": lambda target: _or_last(target.memory.created_at, -1),
    "oldest": lambda target: _or_last(target.memory.created_at),
}


def search(
    survey: Survey, query: str = "", store_key: str = "", only: str = "", order: str = ""
) -> list[Target]:
    """Live memories that hold every word of the query, or whose id starts with it."""
    words, keep = query.casefold().split(), FILTERS.get(only)

    def fits(memory: Memory) -> bool:
        text = memory.text.casefold()
        return all(word in text for word in words) or (
            len(words[0]) >= 4 and memory.id.startswith(query.strip())
        )

    found = [
        Target(standing, memory)
        for standing in survey.standings
        if store_key in ("", standing.store.key)
        for memory in standing.snapshot.memories.values()
        if (not words or fits(memory)) and (keep is None or keep(standing, memory))
    ]
    return sorted(found, key=ORDERS.get(order, ORDERS["weakest"]))
