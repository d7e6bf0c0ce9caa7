"""What weather models said of each day, as of one local hour on every day, beside what the station measured.

Each figure comes in threes, along the last axis: the day's mean, its low and its high.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import Self

import numpy as np

from microcast.core.runs import Runs
from microcast.core.series import (
    Floats,
    Integers,
    Mask,
    Series,
    Stamps,
    hour_numbers,
    hour_stamps,
    on_hourly_grid,
    windows,
)
from microcast.core.times import midnight
from microcast.outlook.calendar import Calendar, daily_temperatures, period_extremes, period_hours
from microcast.scoring.metrics import mean

MEAN, LOW, HIGH = range(3)
LEADS = 18
"""Days ahead, from 0 for the day of issue. Three spare ones let an old forecast still give 15 days."""
NEAR_LEADS = 3
"""As far as the reference model and its companions are read."""
WEATHER = ("cloud_cover", "wind_speed_10m", "precipitation")

_HOURS_OF_SURPRISE = 3


def measured_days(hours: Series, dates: Stamps, zone: tzinfo, *, calendar_days: bool = False) -> Floats:
    """(dates, 3), NaN where there are gaps. The low is that of the night before, unless `calendar_days` are wanted."""
    if not len(hours):
        return np.full((len(dates), 3), np.nan)
    daily = daily_temperatures(hours, Calendar.of(hours, zone))
    figures = np.column_stack([daily[name] for name in ("mean", "min", "max")])
    figures = windows(figures, (dates - daily.time[0]).astype(int), 0, 0)[:, 0]
    if not calendar_days:
        for column, (values, is_whole) in (
            (LOW, period_extremes(hours, dates, "low", zone)),
            (HIGH, period_extremes(hours, dates, "high", zone)),
        ):
            figures[:, column] = np.where(is_whole, values, np.nan)
    return figures


@dataclass(frozen=True)
class ModelDays:
    ahead: Floats
    """(issues, leads, 3), NaN where the model did not reach."""
    latest: Floats
    """(issues, 3): its figures for the newest day, night and daytime that were over."""
    surprise: Floats
    """(issues,): the station less the model, over the last few hours."""
    weather: Floats
    """(issues, NEAR_LEADS, WEATHER): each day's means."""


@dataclass(frozen=True)
class Issues:
    """One for each day in a row."""

    dates: Stamps
    """From the day before the first issue to the last lead of the last."""
    issued_at: Stamps
    hours: Integers
    """(dates, 3, 25): the hour numbers of each figure, of which those in `inside` count."""
    inside: Mask
    measured: Floats
    """(dates, 3)."""
    last_hours: Floats
    """(issues, hours): the station's temperatures up to each issue."""
    is_over: Mask
    """(3,): whether each figure of the day of issue is known at the issue."""

    @classmethod
    def of(cls, station: Series, zone: tzinfo, first: date, last: date, at: time, *, calendar_days: bool) -> Self:
        dates = np.arange(np.datetime64(first) - 1, np.datetime64(last) + LEADS + 1)
        starts = np.ceil([midnight(day, zone).timestamp() / 3600 for day in dates.tolist()]).astype(np.int64)
        dates = dates[:-1]
        hours = np.repeat(starts[:-1, None, None] + np.arange(25), 3, axis=1)
        inside = hours < starts[1:, None, None]
        if not calendar_days:
            for column, (numbers, within) in (
                (LOW, period_hours(dates, "low", zone)),
                (HIGH, period_hours(dates, "high", zone)),
            ):
                hours[:, column] = numbers[:, :1] + np.arange(25)
                inside[:, column] = np.arange(25) < within.sum(axis=1, keepdims=True)
        moments = [datetime.combine(day, at, zone).timestamp() for day in dates[1 : 1 - LEADS].tolist()]
        issued_at = np.array(moments, np.int64).astype("datetime64[s]")
        grid = on_hourly_grid(station, hour_stamps(starts)[0], int(starts[-1] - starts[0]))
        last_hours = windows(grid["temperature"], hour_numbers(issued_at) - starts[0], 1 - _HOURS_OF_SURPRISE, 0)
        ends = np.where(inside, hours, 0).max(axis=2)[1 : len(issued_at) + 1]
        is_over = (ends <= hour_numbers(issued_at)[:, None]).all(axis=0)
        measured = measured_days(station, dates, zone, calendar_days=calendar_days)
        return cls(dates, issued_at, hours, inside, measured, last_hours, is_over)

    def __len__(self) -> int:
        return len(self.issued_at)

    def by_lead(self, values: Floats) -> Floats:
        """From (dates, ...) to (issues, LEADS, ...)."""
        return values[self._rows(LEADS)]

    @property
    def lead_dates(self) -> Stamps:
        return self.dates[self._rows(LEADS)]

    @property
    def outcomes(self) -> Floats:
        """(issues, LEADS, 3). What was over at the issue is left out, since it was no forecast."""
        outcomes = self.by_lead(self.measured)
        outcomes[:, 0, self.is_over] = np.nan
        return outcomes

    @property
    def latest(self) -> Floats:
        """(issues, 3): the newest figures that had been measured."""
        return np.where(self.is_over, self.measured[1 : len(self) + 1], self.measured[: len(self)])

    def _rows(self, leads: int, first: int = 0) -> Integers:
        return np.arange(1, len(self) + 1)[:, None] + np.arange(first, leads)

    def read(self, runs: Runs, leads: int) -> ModelDays:
        rows = self._rows(leads, first=-1)
        found, inside = runs.newest(self.hours[rows], self.issued_at[:, None, None, None]), self.inside[rows]
        temperature = runs.column("temperature_2m")[found]

        def day_mean(values: Floats, leads: slice = slice(None)) -> Floats:
            return np.asarray(values.mean(axis=-1, where=inside[:, leads, MEAN]))

        figures = np.full((len(self), LEADS + 1, 3), np.nan)
        figures[:, : leads + 1, MEAN] = day_mean(temperature[:, :, MEAN])
        figures[:, : leads + 1, LOW] = temperature[:, :, LOW].min(axis=-1, where=inside[:, :, LOW], initial=np.inf)
        figures[:, : leads + 1, HIGH] = temperature[:, :, HIGH].max(axis=-1, where=inside[:, :, HIGH], initial=-np.inf)
        last_hours = hour_numbers(self.issued_at)[:, None] + np.arange(1 - _HOURS_OF_SURPRISE, 1)
        modelled = runs.column("temperature_2m")[runs.newest(last_hours, self.issued_at[:, None])]
        near = slice(1, NEAR_LEADS + 1)
        return ModelDays(
            figures[:, 1:],
            np.where(self.is_over, figures[:, 1], figures[:, 0]),
            mean(self.last_hours - modelled, axis=1),
            np.stack([day_mean(runs.column(name)[found[:, near, MEAN]], near) for name in WEATHER], axis=-1),
        )
