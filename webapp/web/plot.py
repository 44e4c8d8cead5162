"""Where each part of a chart goes, in percent of the plot's width and height, so that it fits any screen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise

from webapp.web.charts import Chart, Stretch

_DAY = 86_400
_LABEL_HEIGHT = 9
"""In percent of the plot's height in charts.css."""
_MOST_DOTS = 12
_MOST_COLUMNS = 100


def round_step(span: float, most: int) -> float:
    """The smallest of 1, 2, 5, 10 and so on that covers the span in `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= most + 1e-9)


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    tone: str
    style: str

    @property
    def path(self) -> str:
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in self.points)

    @property
    def area(self) -> str:
        return f"{self.path}V100H{self.points[0][0]:g}Z"


@dataclass(frozen=True)
class Label:
    """The name of a line, right of the plot."""

    text: str
    tone: str
    line_y: float
    y: float


@dataclass(frozen=True)
class Column:
    """The strip that answers to the pointer for one x, with its bars: tone, top and height."""

    index: int
    x: float
    left: float
    width: float
    bars: list[tuple[str, float, float]]


@dataclass(frozen=True)
class Plot:
    chart: Chart

    @cached_property
    def has_bars(self) -> bool:
        return any(series.style == "bars" for series in self.chart.series)

    @property
    def has_dots(self) -> bool:
        """A few measurements are shown as such, and not only by the line between them."""
        return len(self.chart.x) <= _MOST_DOTS

    def x(self, value: float) -> float:
        low, high = self._x_range
        return round((value - low) / (high - low) * 100, 2)

    def y(self, value: float) -> float:
        return round(100 - value / self._top * 100, 2)

    def lines(self) -> Iterator[Line]:
        for series in () if self.has_bars else self.chart.series:
            known = [(x, y) for x, y in zip(self.chart.x, series.values, strict=True) if y is not None]
            for part in series.stretches or [Stretch(-math.inf, math.inf, series.tone, series.style)]:
                if points := [(self.x(x), self.y(y)) for x, y in known if part.start <= x <= part.end]:
                    yield Line(points, part.tone, part.style)

    def columns(self) -> Iterator[Column]:
        step = math.ceil(len(self.chart.x) / _MOST_COLUMNS)
        indexes = range(len(self.chart.x) - 1, -1, -step)[::-1]
        places = [self.x(self.chart.x[index]) for index in indexes]
        edges = [0, *(round((one + other) / 2, 2) for one, other in pairwise(places)), 100]
        for index, x, (left, right) in zip(indexes, places, pairwise(edges), strict=True):
            yield Column(index, x, left, round(right - left, 2), list(self._bars(index)))

    def labels(self) -> list[Label]:
        """Each is beside its line, or as near as the others allow."""
        named = [(self.y(rule.at), rule.label, "muted") for rule in self.chart.levels]
        if len(self.chart.series) > 1 and not self.has_bars:
            named += [
                (self.y(series.values[-1] or 0), series.label, series.tone) for series in self.chart.series
            ]
        named.sort(key=lambda label: label[0])
        places: list[float] = []
        for y, _, _ in named:
            places.append(max(y, places[-1] + _LABEL_HEIGHT) if places else y)
        return [
            Label(text, tone, y, min(place, 100 - _LABEL_HEIGHT * (len(named) - 1 - rank)))
            for rank, ((y, text, tone), place) in enumerate(zip(named, places, strict=True))
        ]

    def y_ticks(self) -> list[tuple[float, str]]:
        step = max(round_step(self._top, 5), 10**-self.chart.decimals)
        return [(self.y(value), f"{value:,g}") for value in _multiples(step, 0, self._top)]

    def x_ticks(self) -> list[tuple[float, str]]:
        low, high = self._x_range
        if self.chart.x_kind == "number":
            return [(self.x(x), f"{x:,g}") for x in _multiples(round_step(high - low, 6), low, high)]
        days = (high - low) / _DAY
        form = "{0.day} {0:%b, %H:%M}" if days < 3 else "{0.day} {0:%b}" if days < 300 else "{0:%b %Y}"
        parts = 1 if days < 3 else 3 if days < 300 else 2  # As many as fit on a phone.
        moments = [low + (high - low) * part / parts for part in range(parts + 1)]
        return [(self.x(x), form.format(datetime.fromtimestamp(x, UTC).astimezone())) for x in moments]

    def _bars(self, index: int) -> Iterator[tuple[str, float, float]]:
        top = 100.0
        for series in self.chart.series if self.has_bars else ():
            if value := series.values[index]:
                height = max(100 - self.y(value), 1)  # One memory among thousands must still show.
                top -= height
                yield series.tone, round(top, 2), round(height, 2)

    @cached_property
    def _x_range(self) -> tuple[float, float]:
        x = self.chart.x
        margin = 1 if x[0] == x[-1] else (x[1] - x[0]) / 2 if self.has_bars else 0
        return x[0] - margin, x[-1] + margin

    @cached_property
    def _top(self) -> float:
        combined = sum if self.has_bars else max
        columns = zip(*(series.values for series in self.chart.series), strict=True)
        heights = [combined([value or 0 for value in column]) for column in columns]
        return max(self.chart.least_top, *heights, *(rule.at for rule in self.chart.levels)) or 1


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
