"""The charts of decay."""

from collections.abc import Sequence
from datetime import datetime
from itertools import cycle, pairwise

import numpy as np

from webapp import display
from webapp.decay.credentials import mask
from webapp.domain import EXPERTS, Memory
from webapp.governance.queries import forecast
from webapp.governance.queries.forecast import DAY, FORECAST_DAYS, Curve
from webapp.governance.store_state import StoreState
from webapp.settings import Settings
from webapp.web.charts import Chart, Rule, Series

_TONES = ("warn", "info", "bad")
"""For the threshold, and then a store's own levels."""
_QUOTED = 140


def _levels(state: StoreState) -> list[tuple[str, float, str]]:
    return [(name, at, tone) for (name, at), tone in zip(forecast.levels(state).items(), cycle(_TONES))]


def crossing(name: str, when: datetime | None, now: datetime) -> str:
    if when is None:
        return f"Never below {name}"
    return f"Below {name} {'since' if when <= now else 'from'} {display.day(when)}"


def curves(state: StoreState, memories: Sequence[Memory]) -> tuple[Chart, list[Curve]]:
    is_alone = len(memories) == 1
    moments = forecast.chart_moments(state, memories, most_days_back=730 if is_alone else FORECAST_DAYS)
    found = forecast.curves(state, memories, moments)

    def series(curve: Curve, tone: str) -> Series:
        quoted = display.clip(mask(curve.memory.text), _QUOTED)
        notes = [quoted, *(crossing(name, when, state.now) for name, when in curve.crossings.items())]
        return Series("Strength", curve.strengths, tone, "area" if is_alone else "line", notes)

    chart = Chart(
        "Strength since the last use, and from now on if unused",
        moments.round().tolist(),
        [series(curve, tone) for curve, tone in zip(found, cycle(EXPERTS))],
        levels=[Rule(f"{name} {at:g}", at, tone) for name, at, tone in _levels(state)],
        moments=[Rule("today", state.now.timestamp())],
        decimals=2,
        has_legend=False,
    )
    return chart, found


def spread(state: StoreState) -> Chart:
    edges, counts = forecast.histogram(state)
    bins = list(pairwise(edges))
    return Chart(
        "Memories by strength",
        [(low + high) / 2 for low, high in bins],
        [Series("Memories", counts, style="bars")],
        x_label="Strength",
        x_kind="number",
        x_names=[f"{low:.2f} to {high:.2f}" for low, high in bins[:-1]] + [f"{edges[-2]:.2f} and more"],
        moments=[Rule(*level) for level in _levels(state)],
    )


def _days(state: StoreState) -> list[float]:
    return [state.now.timestamp() + day * DAY for day in range(FORECAST_DAYS + 1)]


def forecast_chart(state: StoreState) -> Chart:
    series = [
        Series(f"Below {name}", forecast.count_below(state, at).tolist(), tone)
        for name, at, tone in _levels(state)
    ]
    return Chart("How many fade in the next 90 days, if unused", _days(state), series)


def small_forecast(states: Sequence[StoreState]) -> Chart | None:
    """Over all stores that have decay."""
    decaying = [state for state in states if state.kind.has_decay and state.snapshot.memories]
    if not decaying:
        return None
    faded = np.sum([forecast.count_below(state, state.settings.threshold) for state in decaying], axis=0)
    series = [Series("Faded", faded.tolist(), _TONES[0], "area")]
    return Chart("Faded memories over the next 90 days, if unused", _days(decaying[0]), series, is_small=True)


def preview(states: Sequence[StoreState], settings: Settings) -> Chart | None:
    """What two settings mean for a typical memory in the largest store of each kind."""
    days = np.unique(np.linspace(0, min(max(FORECAST_DAYS, settings.max_age_days * 1.2), 3650), 91).round())
    largest = {s.store.kind: s for s in sorted(states, key=lambda s: len(s.snapshot.memories))}
    series = []
    for state, tone in zip(largest.values(), cycle(EXPERTS)):
        if (strengths := forecast.typical(state, days)) is not None:
            series.append(Series(state.store.label, strengths.round(4).tolist(), tone))
    chart = Chart(
        "A typical memory's strength, by days since its last use",
        days.tolist(),
        series,
        x_label="Unused for",
        x_kind="number",
        x_names=[display.count(int(day), "day") for day in days],
        levels=[Rule(f"faded below {settings.threshold:g}", settings.threshold, _TONES[0])],
        moments=[Rule(f"idle after {display.count(settings.max_age_days, 'day')}", settings.max_age_days)],
        decimals=2,
        is_small=True,
    )
    return chart if series else None
