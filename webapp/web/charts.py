"""A chart as data. `parts/chart.html` gives it a legend and a table, and `charts.js` draws it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from webapp import display

_MOST_ROWS = 20


@dataclass(frozen=True)
class Series:
    label: str
    values: Sequence[float | None]
    tone: str = "accent"
    """A colour's name in base.css."""
    style: Literal["line", "dashed", "area", "bars"] = "line"
    notes: Sequence[str] = ()
    """Lines for the tooltip, which then shows only the series nearest to the pointer."""


@dataclass(frozen=True)
class Rule:
    """A labelled straight line."""

    label: str
    at: float
    tone: str = "muted"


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
    levels: Sequence[Rule] = ()
    moments: Sequence[Rule] = ()
    decimals: int = 0
    is_small: bool = False
    has_legend: bool = True

    def drawn(self) -> dict[str, Any]:
        return asdict(self) | {"x_names": self._names()}

    def rows(self) -> list[tuple[str, list[str]]]:
        """For the table. A long curve is thinned evenly, and keeps both ends."""
        last, names = len(self.x) - 1, self._names()
        step = max(-(-last // _MOST_ROWS), 1)
        return [
            (names[i], [self._cell(series.values[i]) for series in self.series])
            for i in sorted({*range(0, last, step), last} - {-1})
        ]

    def _cell(self, value: float | None) -> str:
        return "–" if value is None else f"{value:,.{self.decimals}f}"

    def _names(self) -> Sequence[str]:
        if self.x_names or self.x_kind == "number":
            return self.x_names or [f"{x:g}" for x in self.x]
        name = display.day if self.x_kind == "date" else display.minute
        return [name(datetime.fromtimestamp(x, UTC)) for x in self.x]
