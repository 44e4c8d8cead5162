"""How memories have faded, and will if nobody uses them, each by its own store's formula."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from webapp.domain import Certainty, Decay, Memory
from webapp.governance.arrays import DecayArrays, Numbers, count
from webapp.governance.queries.pool import Pool, Rows, ranked
from webapp.governance.store_state import StoreState

DAY = 86_400.0
FORECAST_DAYS = 90
SOON_DAYS = 30
THRESHOLD = "threshold"
_TYPICAL_SAMPLE = 1000
_LAST_DATE = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Crossing:
    """When a memory falls below a level."""

    at: datetime
    is_past: bool
    certainty: Certainty = Certainty.EXACT
    is_from_start: bool = False
    """It was below the level when it was made."""


def levels(state: StoreState) -> dict[str, float]:
    return {THRESHOLD: state.settings.threshold, **dict(state.kind.decay_levels)}


def strengths(decay: Decay, moments: Numbers, now: datetime) -> Numbers:
    """NaN before `decay.start`, when the strength is not known."""
    start = min(decay.start, now)
    if decay.unchanged_since and decay.anchor <= now:
        decay = replace(decay, is_capped=False)
    return np.where(moments >= start.timestamp(), DecayArrays.of([decay]).at(moments), np.nan)


def crossing(memory: Memory, level: float, now: datetime) -> Crossing | None:
    """None if it never falls below the level."""
    decay = memory.decay
    if decay is None or level <= 0:
        return None
    halvings = math.log2(decay.peak) - math.log2(level) if decay.peak > 0 else -math.inf
    at = decay.anchor.timestamp() + halvings * decay.half_life_days * DAY
    is_past = decay.at(now) < level
    if not is_past or decay.start.timestamp() <= at <= now.timestamp():
        certainty = Certainty.ESTIMATE if is_past and decay.is_past_estimated else Certainty.EXACT
        return Crossing(_date(at), is_past, certainty) if at < _LAST_DATE else None
    # It was already below at the start of what is known. A use only ever raises the strength, so the formula,
    # run backwards, gives the latest that the crossing can have been. An estimate gives no such bound.
    latest = min(decay.start, now)
    if memory.created_at and not decay.is_past_estimated:
        latest = min(latest, _date(max(min(at, now.timestamp()), memory.created_at.timestamp())))
    return Crossing(latest, True, Certainty.AT_LATEST, is_from_start=decay.start == memory.created_at)


@dataclass(frozen=True)
class Outlook(Pool):
    """The memories of stores that have decay."""

    @property
    def now(self) -> datetime:
        return self.states[0].now

    @cached_property
    def strengths(self) -> Numbers:
        return self.column(lambda state: state.strengths)

    @property
    def total(self) -> int:
        return count(~np.isnan(self.strengths))

    @cached_property
    def median(self) -> float:
        return float(np.nanmedian(self.strengths))

    @property
    def levels(self) -> dict[str, float]:
        """Those that all the stores share."""
        each = [levels(state) for state in self.states]
        return {name: at for name, at in each[0].items() if all(own.get(name) == at for own in each)}

    @property
    def threshold(self) -> float:
        return self.states[0].settings.threshold

    @cached_property
    def faded_by_day(self) -> list[int]:
        return self.count_below(self.threshold)

    def count_below(self, level: float) -> list[int]:
        """How many are below the level today, and will be on each day of the forecast."""
        days = np.ceil(np.clip(self._days_until(level), 0, FORECAST_DAYS + 1))
        counts = np.bincount(days[~np.isnan(days)].astype(int), minlength=FORECAST_DAYS + 1)
        return [int(total) for total in np.cumsum(counts[: FORECAST_DAYS + 1])]

    def fading_soon(self) -> Rows:
        """The soonest first."""
        days = self._days_until(self.threshold)
        return ranked((days > 0) & (days <= SOON_DAYS), days)

    def between(self, low: float, high: float) -> Rows:
        """The strongest first."""
        return ranked((self.strengths >= low) & (self.strengths < high), -self.strengths)

    def examples(self, size: int) -> Rows:
        """The strongest first. Half are faded and half not, or an old store would show only flat lines."""
        strong, faded = self.between(self.threshold, math.inf), self.between(0, self.threshold)
        of_strong = min(len(strong), max(size // 2, size - len(faded)))
        return np.concatenate([_evenly(strong, of_strong), _evenly(faded, min(len(faded), size - of_strong))])

    @property
    def highest(self) -> float:
        """The greatest strength, apart from what a date in the future adds, which has no bound."""
        peaks = self.column(lambda state: state.arrays.decay.peak)
        return float(np.nanmax(np.minimum(self.strengths, peaks)))

    def histogram(self, edges: Sequence[float]) -> tuple[list[int], list[int]]:
        """How many are faded, and how many not, from each edge to the next. The last bin has no end."""

        def counts(values: Numbers) -> list[int]:
            bins = np.searchsorted(edges, values, "right") - 1
            return [int(size) for size in np.bincount(bins, minlength=len(edges))]

        values = self.strengths
        return counts(values[values < self.threshold]), counts(values[values >= self.threshold])

    def _days_until(self, level: float) -> Numbers:
        """Until each falls below the level. Positive for all that have not yet, even by a hair."""

        def days(state: StoreState) -> Numbers:
            ahead = (state.arrays.decay.crossing(level) - state.now.timestamp()) / DAY
            return np.where(state.strengths < level, 0, np.maximum(ahead, 1e-9))

        return self.column(days)


def outlook(states: Sequence[StoreState]) -> Outlook | None:
    """None if no memory of these stores has a strength."""
    decaying = [state for state in states if state.kind.has_decay and not np.isnan(state.strengths).all()]
    return Outlook(decaying) if decaying else None


def typical(state: StoreState, days: Numbers) -> Numbers | None:
    """The strength of the store's median memory, so many days after a use.

    It goes by the curves that are known to start at a use or at creation, since the others start lower.
    """
    memories = state.arrays.memories
    peaks = [
        (replace(decay, is_capped=False).at(decay.start), decay.half_life_days)
        for memory in memories[:: len(memories) // _TYPICAL_SAMPLE + 1]
        if (decay := memory.decay)
        and (decay.start == memory.created_at or memory.use_certainty is Certainty.EXACT)
    ]
    if not peaks:
        return None
    peak, half_life_days = statistics.median_high(peaks)
    return peak * np.exp2(-days / half_life_days)


def _evenly(rows: Rows, size: int) -> Rows:
    """The middle one of each of so many equal parts."""
    return rows[[int((part + 0.5) * len(rows) / size) for part in range(size)]]


def _date(seconds: float) -> datetime:
    return datetime.fromtimestamp(min(max(seconds, 0), _LAST_DATE), UTC)
