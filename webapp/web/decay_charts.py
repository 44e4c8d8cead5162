"""The charts of decay."""

from collections.abc import Sequence
from datetime import datetime
from itertools import cycle, pairwise

import numpy as np

from webapp import phrases
from webapp.decay.credentials import mask
from webapp.governance import fading
from webapp.governance.fading import DAY, FORECAST_DAYS, THRESHOLD, Curve
from webapp.governance.standing import Standing
from webapp.model import EXPERTS, Memory
from webapp.settings import Settings
from webapp.web.charts import Chart, Rule, Series

_TONES = {THRESHOLD: "warn", "recall": "info", "prune": "bad"}
_QUOTED = 140


def _rules(standing: Standing) -> list[Rule]:
    return [Rule(f"{name} {at:g}", at, _TONES[name]) for name, at in fading.levels(standing).items()]


def crossing(name: str, when: datetime | None, now: datetime) -> str:
    if when is None:
        return f"Never below {name}"
    return f"Below {name} {'since' if when <= now else 'from'} {phrases.day(when)}"


def curves(standing: Standing, memories: Sequence[Memory]) -> tuple[Chart, list[Curve]]:
    is_alone = len(memories) == 1
    moments = fading.span(standing, memories, most_days_back=730 if is_alone else FORECAST_DAYS)
    found = fading.curves(standing, memories, moments)

    def series(curve: Curve, tone: str) -> Series:
        text = mask(curve.memory.text)
        quoted = text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
        notes = [quoted, *(crossing(name, when, standing.now) for name, when in curve.crossings.items())]
        return Series("Strength", curve.strengths, tone, "area" if is_alone else "line", notes)

    chart = Chart(
        "Strength since the last use, and from now on if unused",
        moments.round().tolist(),
        [series(curve, tone) for curve, tone in zip(found, cycle(EXPERTS))],
        levels=_rules(standing),
        moments=[Rule("today", standing.now.timestamp())],
        decimals=2,
        has_legend=False,
    )
    return chart, found


def spread(standing: Standing) -> Chart:
    edges, counts = fading.spread(standing)
    bins = list(pairwise(edges))
    return Chart(
        "Memories by strength",
        [(low + high) / 2 for low, high in bins],
        [Series("Memories", counts, style="bars")],
        x_label="Strength",
        x_kind="number",
        x_names=[f"{low:.2f} to {high:.2f}" for low, high in bins[:-1]] + [f"{edges[-2]:.2f} and more"],
        moments=[Rule(name, at, _TONES[name]) for name, at in fading.levels(standing).items()],
    )


def _days(standing: Standing) -> list[float]:
    return [standing.now.timestamp() + day * DAY for day in range(FORECAST_DAYS + 1)]


def forecast(standing: Standing) -> Chart:
    series = [
        Series(f"Below {name}", fading.forecast(standing, at).tolist(), _TONES[name])
        for name, at in fading.levels(standing).items()
    ]
    return Chart("How many fade in the next 90 days, if unused", _days(standing), series)


def small_forecast(standings: Sequence[Standing]) -> Chart | None:
    """Over all stores that have decay."""
    decaying = [
        standing for standing in standings if standing.snapshot.has_decay and standing.snapshot.memories
    ]
    if not decaying:
        return None
    faded = np.sum([fading.forecast(standing, standing.settings.threshold) for standing in decaying], axis=0)
    series = [Series("Faded", faded.tolist(), _TONES[THRESHOLD], "area")]
    return Chart("Faded memories over the next 90 days, if unused", _days(decaying[0]), series, is_small=True)


def preview(standings: Sequence[Standing], settings: Settings) -> Chart | None:
    """What two settings mean for a typical memory in the largest store of each kind."""
    days = np.unique(np.linspace(0, min(max(FORECAST_DAYS, settings.max_age_days * 1.2), 3650), 91).round())
    largest = {s.store.kind: s for s in sorted(standings, key=lambda s: len(s.snapshot.memories))}
    series = []
    for standing, tone in zip(largest.values(), cycle(EXPERTS)):
        if (strengths := fading.typical(standing, days)) is not None:
            series.append(Series(standing.store.label, strengths.round(4).tolist(), tone))
    chart = Chart(
        "A typical memory's strength, by days since its last use",
        days.tolist(),
        series,
        x_label="Unused for",
        x_kind="number",
        x_names=[phrases.count(int(day), "day") for day in days],
        levels=[Rule(f"faded below {settings.threshold:g}", settings.threshold, _TONES[THRESHOLD])],
        moments=[Rule(f"idle after {phrases.count(settings.max_age_days, 'day')}", settings.max_age_days)],
        decimals=2,
        is_small=True,
    )
    return chart if series else None
