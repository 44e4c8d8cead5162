"""How memories fade if nobody uses them, each by its own store's formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from webapp.domain import Memory
from webapp.governance.arrays import DecayArrays, Numbers
from webapp.governance.store_state import StoreState

DAY = 86_400.0
FORECAST_DAYS = 90
THRESHOLD = "threshold"
_BINS = 20
_LAST_DATE = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Curve:
    memory: Memory
    strengths: list[float | None]
    """None for the moments before the memory's last use."""
    crossings: dict[str, datetime | None]
    """When it falls below each level. None if it never does, and its last use if it started below."""


def levels(state: StoreState) -> dict[str, float]:
    return {THRESHOLD: state.settings.threshold, **dict(state.kind.decay_levels)}


def curves(state: StoreState, memories: Sequence[Memory], moments: Numbers) -> list[Curve]:
    decay = DecayArrays.of([memory.decay for memory in memories])
    strengths = decay.at(moments[:, None])
    step = moments[1] - moments[0]
    is_shown = moments[:, None] > np.minimum(decay.anchor, state.now.timestamp()) - step / 2
    crossings = {
        name: np.maximum(decay.crossing(level), decay.anchor) for name, level in levels(state).items()
    }
    return [
        Curve(
            memory,
            [
                round(s, 4) if shown else None
                for s, shown in zip(strengths[:, i].tolist(), is_shown[:, i], strict=True)
            ],
            {name: _date(when[i]) for name, when in crossings.items()},
        )
        for i, memory in enumerate(memories)
    ]


def chart_moments(state: StoreState, memories: Sequence[Memory], most_days_back: int) -> Numbers:
    """Moments from the earliest last use to the end of the forecast."""
    now = state.now.timestamp()
    first = min(memory.decay.anchor.timestamp() for memory in memories if memory.decay)
    return np.linspace(np.clip(first, now - most_days_back * DAY, now), now + FORECAST_DAYS * DAY, 121)


def sample(state: StoreState, size: int) -> list[Memory]:
    """Memories spread evenly from the store's strongest to its weakest."""
    rows = np.flatnonzero(~np.isnan(state.strengths))
    if len(rows) > size:
        ranks = np.linspace(0, len(rows) - 1, size).round().astype(int)
        rows = rows[np.argsort(state.strengths[rows])[ranks]]
    return [state.arrays.memories[row] for row in rows[np.argsort(-state.strengths[rows])]]


def histogram(state: StoreState) -> tuple[list[float], list[int]]:
    """The edges of bins from 0 to 1, and the count in each. The last also holds all that are stronger."""
    strengths = state.strengths[~np.isnan(state.strengths)]
    bins = np.minimum(strengths * _BINS, _BINS - 1).astype(int)
    return np.linspace(0, 1, _BINS + 1).tolist(), np.bincount(bins, minlength=_BINS).tolist()


def count_below(state: StoreState, level: float) -> Numbers:
    """How many will be below the level today, and on each day of the forecast."""
    days = state.now.timestamp() + DAY * np.arange(FORECAST_DAYS + 1)
    return np.searchsorted(np.sort(state.arrays.decay.crossing(level)), days).astype(float)


def typical(state: StoreState, days: Numbers) -> Numbers | None:
    """The strength of the store's median memory, so many days after a use."""
    decay = state.arrays.decay
    known = ~np.isnan(decay.peak)
    if not known.any():
        return None
    median = DecayArrays(
        np.median(decay.peak[known], keepdims=True), np.zeros(1), decay.half_life[known][:1], np.zeros(1)
    )
    return median.at(days * DAY)


def _date(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(max(seconds, 0), UTC) if seconds < _LAST_DATE else None
