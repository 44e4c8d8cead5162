"""Memories sorted into bands by date or by length, which stores without decay have too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from webapp.governance.arrays import Numbers, count
from webapp.governance.queries.forecast import DAY
from webapp.governance.queries.pool import Pool, Rows, ranked
from webapp.governance.store_state import StoreState

_MOST_PERIODS = 7
_EARLIEST = 10 * 366 * DAY
"""Earlier dates are placeholders, which some platforms cannot even convert."""
_PERIODS: tuple[tuple[Callable[[date], date], Callable[[date], str]], ...] = (
    (lambda day: day, lambda start: f"{start.day} {start:%b %Y}"),
    (lambda day: day - timedelta(day.weekday()), lambda start: f"Week of {start.day} {start:%b}"),
    (lambda day: day.replace(day=1), lambda start: f"{start:%b %Y}"),
    (
        lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
        lambda start: f"{start:%b}–{start.replace(month=start.month + 2):%b %Y}",
    ),
    (lambda day: date(day.year, 1, 1), lambda start: str(start.year)),
)
"""From days to years: the first day of a day's period, and the period's name."""
_CHARACTERS = {
    "Under 50": 50,
    "50 to 99": 100,
    "100 to 199": 200,
    "200 to 399": 400,
    "400 to 799": 800,
    "800 or more": np.inf,
}


@dataclass(frozen=True)
class Breakdown:
    pool: Pool
    measure: Literal["age", "length"]
    values: Numbers
    """Each memory's age in days, or its length in characters."""
    names: Sequence[str]
    bands: Rows
    """For each memory, an index into `names`. Those with no date are in a band after these."""

    @cached_property
    def counts(self) -> dict[str, int]:
        *dated, undated = np.bincount(self.bands, minlength=len(self.names) + 1).tolist()
        return dict(zip(self.names, dated, strict=True)) | ({"No date": undated} if undated else {})

    @property
    def measured(self) -> int:
        return count(~np.isnan(self.values))

    @property
    def median(self) -> float:
        return float(np.nanmedian(self.values))

    def rows(self, band: int | None) -> Rows:
        """Those of one band, or else all that are measured. The oldest or longest come first."""
        return ranked(~np.isnan(self.values) if band is None else self.bands == band, -self.values)


def of(states: Sequence[StoreState]) -> Breakdown | None:
    """By date, or by length if no memory has one. None if there are no memories."""
    pool = Pool(states)
    written = pool.column(lambda state: state.arrays.created)
    if not len(written):
        return None
    if np.isnan(written).all():
        lengths = pool.column(lambda state: np.array([len(m.text) for m in state.arrays.memories], float))
        bands = np.searchsorted(list(_CHARACTERS.values()), lengths, "right")
        return Breakdown(pool, "length", lengths, list(_CHARACTERS), bands)
    now = states[0].now.timestamp()
    written = np.minimum(written, now)
    starts = _periods(written[~np.isnan(written)])
    # Negated, so that the newest period is first. NaN sorts last, which gives the undated their own band.
    bands = np.searchsorted([-start for start in starts.values()], -written)
    return Breakdown(pool, "age", (now - written) / DAY, list(starts), bands)


def _periods(written: Numbers) -> dict[str, float]:
    """When each starts, the newest first. They are as short as can be while holding nine memories in ten."""
    newest, most = (max(float(moment), _EARLIEST) for moment in np.percentile(written, [100, 10]))
    oldest = written.min()
    for start_of, name in _PERIODS:
        starts: dict[str, float] = {}
        day, start = datetime.fromtimestamp(newest).date(), np.inf  # noqa: DTZ006 - the person's own calendar
        while start > oldest and len(starts) < _MOST_PERIODS:
            day = start_of(day)
            start = starts[name(day)] = datetime.combine(day, time()).timestamp()
            day -= timedelta(1)
        if start <= most:
            break
    return starts | ({"Earlier": -np.inf} if start > oldest else {})
