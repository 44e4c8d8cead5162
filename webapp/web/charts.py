"""A chart as data. `plot.py` lays it out, and `parts/chart.html` draws it as SVG with a table under it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from webapp import display

Style = Literal["line", "dashed", "area", "estimate", "forecast", "bars"]
_MOST_ROWS = 20


@dataclass(frozen=True)
class Stretch:
    """A part of a series, from one x to another, that has a look of its own."""

    start: float
    end: float
    tone: str
    style: Style


@dataclass(frozen=True)
class Series:
    label: str
    values: Sequence[float | None]
    tone: str = "accent"
    """One of the tones in charts.css."""
    style: Style = "line"
    """Bars are stacked."""
    stretches: Sequence[Stretch] = ()


@dataclass(frozen=True)
class Rule:
    """A labelled straight line."""

    label: str
    at: float


@dataclass(frozen=True)
class Chart:
    title: str
    x: Sequence[float]
    series: Sequence[Series]
    x_label: str = "Date"
    x_kind: Literal["date", "time", "number"] = "date"
    """Dates and times are Unix seconds."""
    x_names: Sequence[str] = ()
    """What the table and the tooltip call each x, where the bare value will not do."""
    links: Sequence[str] = ()
    """For each x, the address of what is behind it, or an empty string."""
    levels: Sequence[Rule] = ()
    moments: Sequence[Rule] = ()
    unknown: tuple[float, float] | None = None
    """A range of x in which there were values, but they were not recorded."""
    least_top: float = 0
    """The y axis reaches at least this."""
    decimals: int = 0

    def names(self) -> Sequence[str]:
        if self.x_names or self.x_kind == "number":
            return self.x_names or [f"{x:g}" for x in self.x]
        name = display.day if self.x_kind == "date" else display.minute
        return [name(datetime.fromtimestamp(x, UTC)) for x in self.x]

    def cells(self, index: int) -> list[str]:
        values = (series.values[index] for series in self.series)
        return ["–" if value is None else f"{value:,.{self.decimals}f}" for value in values]

    def tabled(self) -> list[int]:
        """The indexes of the table's rows. A long curve is thinned evenly, and keeps both ends."""
        last = len(self.x) - 1
        step = 1 if self.links else max(-(-last // _MOST_ROWS), 1)
        return sorted({*range(0, last, step), last} - {-1})
