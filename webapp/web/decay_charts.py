"""The charts of decay."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import cycle, pairwise

import numpy as np

from webapp import display
from webapp.domain import EXPERTS, Decay
from webapp.governance.queries import forecast
from webapp.governance.queries.forecast import DAY, FORECAST_DAYS, THRESHOLD, Crossing, Outlook
from webapp.governance.store_state import StoredMemory, StoreState
from webapp.settings import Settings
from webapp.web.charts import Chart, Rule, Series, Stretch, Style
from webapp.web.plot import round_step

_STRONG, _FADED = "accent", "superseded"
_LISTED_DAYS = 45, 60
"""Before and after today."""
_LEAST_DAYS_BACK, _MOST_DAYS_BACK = 7, 730
_POINTS = 61
_MOST_BINS, _NARROWEST_BIN = 30, 0.1


@dataclass(frozen=True)
class Curve:
    stored: StoredMemory
    chart: Chart
    crossings: dict[str, Crossing | None]
    """By the name of the level."""


def curves(memories: Sequence[StoredMemory]) -> list[Curve]:
    """For lists, whose rows share their dates and have room for the threshold alone."""
    found = []
    for stored in memories:
        if decay := stored.memory.decay:
            whole = _curve(stored, decay, memories[0].state.now, *_LISTED_DAYS)
            found.append(
                replace(whole, chart=replace(whole.chart, levels=whole.chart.levels[:1], unknown=None))
            )
    return found


def curve(stored: StoredMemory) -> Curve | None:
    """For a memory's own page. It goes back to the memory's creation."""
    if not (decay := stored.memory.decay):
        return None
    now = stored.state.now
    age = (now - min(stored.memory.created_at or decay.start, decay.start)).days + 1
    return _curve(stored, decay, now, min(max(age, _LEAST_DAYS_BACK), _MOST_DAYS_BACK), FORECAST_DAYS)


def _curve(stored: StoredMemory, decay: Decay, now: datetime, days_back: int, days_ahead: int) -> Curve:
    levels, today = forecast.levels(stored.state), now.timestamp()
    first, last = today - days_back * DAY, today + days_ahead * DAY
    crossings = {name: forecast.crossing(stored.memory, level, now) for name, level in levels.items()}
    start = max(min(decay.start.timestamp(), today), first)
    fades = fading.at.timestamp() if (fading := crossings[THRESHOLD]) else math.inf
    turns = sorted({start, today, min(max(fades, start), last), last})
    moments = np.union1d(np.linspace(first, last, _POINTS), turns)
    values = [None if math.isnan(s) else s for s in forecast.strengths(decay, moments, now).tolist()]
    past: Style = "estimate" if decay.is_past_estimated else "area"
    stretches = [
        Stretch(begin, end, _FADED if begin >= fades else _STRONG, "forecast" if begin >= today else past)
        for begin, end in pairwise(turns)
    ]
    born = max((stored.memory.created_at or decay.start).timestamp(), first)
    chart = Chart(
        "Strength until today, and from now on if unused",
        moments.tolist(),
        [Series("Strength", values, stretches=stretches)],
        levels=[Rule(f"{name} {at:g}", at) for name, at in levels.items()],
        moments=[Rule("today", today)],
        unknown=(born, start) if start - born > DAY else None,
        least_top=1,
        decimals=2,
    )
    return Curve(stored, chart, crossings)


def spread(outlook: Outlook, link: Callable[[float, float], str]) -> Chart:
    """`link` gives the address of the memories from one strength to another."""
    top = max(outlook.highest, outlook.threshold, 1)
    step = max(round_step(top, _MOST_BINS), _NARROWEST_BIN)
    edges = [round(step * n, 6) for n in range(math.floor(top / step + 1e-9) + 1)]
    bins = list(pairwise([*edges, math.inf]))
    faded, strong = outlook.histogram(edges)
    return Chart(
        "Memories by their strength today",
        [low + step / 2 for low in edges],
        [Series("Faded", faded, _FADED, "bars"), Series("Not faded", strong, _STRONG, "bars")],
        x_label="Strength",
        x_kind="number",
        x_names=[strength_range(*ends) for ends in bins],
        links=[link(*ends) if a + b else "" for ends, a, b in zip(bins, faded, strong, strict=True)],
        moments=[Rule(f"threshold {outlook.threshold:g}", outlook.threshold)],
    )


def strength_range(low: float, high: float) -> str:
    return f"{low:g} or more" if high == math.inf else f"{low:g} to {high:g}"


def forecast_chart(outlook: Outlook) -> Chart:
    days = [outlook.now.timestamp() + day * DAY for day in range(FORECAST_DAYS + 1)]
    series = [Series("Not faded", [outlook.total - n for n in outlook.faded_by_day], _STRONG, "forecast")]
    title = f"How many have not faded on each of the next {FORECAST_DAYS} days, if unused"
    return Chart(title, days, series, moments=[Rule("today", days[0])])


def preview(states: Sequence[StoreState], settings: Settings) -> Chart | None:
    """What two settings mean for a typical memory in the largest store of each kind."""
    days = np.unique(np.linspace(0, min(max(FORECAST_DAYS, settings.max_age_days * 1.2), 3650), 91).round())
    largest = {s.store.kind: s for s in sorted(states, key=lambda s: len(s.snapshot.memories))}
    series = []
    for state, tone in zip(largest.values(), cycle(EXPERTS)):
        if (strengths := forecast.typical(state, days)) is not None:
            series.append(Series(state.kind.program, strengths.round(4).tolist(), tone))
    chart = Chart(
        "A typical memory's strength, by days since its last use",
        days.tolist(),
        series,
        x_label="Unused for",
        x_kind="number",
        x_names=[display.count(int(day), "day") for day in days],
        levels=[Rule(f"threshold {settings.threshold:g}", settings.threshold)],
        moments=[Rule(f"idle after {display.count(settings.max_age_days, 'day')}", settings.max_age_days)],
        decimals=2,
    )
    return chart if series else None
