"""What was known at an instant. The daemon, training and the backtest all get their inputs from `build_inputs`."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Self

import numpy as np

from microcast.core.physics import solar_angles, sun_height
from microcast.core.series import (
    ONE_HOUR,
    Floats,
    Integers,
    Mask,
    ModelRows,
    Series,
    Stamps,
    on_hourly_grid,
    to_stamp,
    windows,
)
from microcast.core.times import floor_hour
from microcast.core.variables import WINDOW_HOURS

PAST_HOURS = 24
NOW = PAST_HOURS - 1
"""The column of the hour of issue. The leads follow it."""

SETTLING_HOURS = 2
"""An `observed` temperature may rest on a later reading, so it counts as known only this long after its hour."""


@dataclass(frozen=True)
class History:
    """A stretch of one station's record and of its weather model's rows."""

    station: Series
    """The store's hourly table, with a row for every hour of the stretch."""
    rows: ModelRows
    """Sorted by valid time and then by availability, stitched rows first, as the store gives them."""
    latitude: float
    longitude: float

    @classmethod
    def between(
        cls, start: datetime, end: datetime, hourly: Series, rows: ModelRows, latitude: float, longitude: float
    ) -> Self:
        first = to_stamp(floor_hour(start))
        hours = int((to_stamp(end) - first) // ONE_HOUR) + 1
        return cls(on_hourly_grid(hourly, first, hours), rows, latitude, longitude)

    def since(self, start: np.datetime64) -> "History":
        kept = self.rows.valid.time >= start - PAST_HOURS * ONE_HOUR
        return replace(self, station=self.station.take(self.station.time >= start), rows=self.rows.take(kept))

    def until(self, end: np.datetime64) -> "History":
        """Without the station's later hours. Later model rows do no harm: they are only ever read as of a time."""
        return replace(self, station=self.station.take(self.station.time <= end))

    def position(self, times: Stamps) -> Integers:
        """The row of the hour in which each time lies."""
        return np.asarray((times - self.station.time[0]) // ONE_HOUR)

    def newest_rows(self, hours: Integers, as_of: Stamps) -> Integers:
        """For each hour's position, the index of the newest model row available at `as_of`, or -1."""
        found = np.searchsorted(self._row_keys, _key(hours, as_of), side="right") - 1
        return np.where(self._row_hours[found] == hours, found, -1)

    def rows_before(self, rows: Integers) -> Integers:
        """The rows for the same hours from the run before, or -1. A stitched row is no earlier run: it is hindsight."""
        earlier = np.maximum(rows - 1, -1)
        is_run = ~np.isnat(self.available_at(earlier))
        return np.where((self._row_hours[earlier] == self._row_hours[rows]) & is_run, earlier, -1)

    def model_values(self, name: str, rows: Integers) -> Floats:
        return np.append(self.rows.valid[name], np.nan).astype(np.float32)[rows]

    def available_at(self, rows: Integers) -> Stamps:
        return np.append(self.rows.available_at, np.datetime64("NaT"))[rows]

    @cached_property
    def _row_hours(self) -> Integers:
        """With one more entry, which index -1 finds and no hour equals."""
        return np.append(self.position(self.rows.valid.time), np.iinfo(np.int64).min)

    @cached_property
    def _row_keys(self) -> Integers:
        return _key(self._row_hours[:-1], self.rows.available_at)


def _key(hours: Integers, times: Stamps) -> Integers:
    """One sortable number for an hour and a time of availability, in which NaT comes first."""
    return np.asarray((hours << 34) + np.maximum(times.astype("datetime64[s]").astype(np.int64), 0))


@dataclass(frozen=True)
class Inputs:
    """One row per issue. Columns are hours: 24 up to the hour of issue and, for the model and the sun, 12 after it.

    Anything unknown is NaN, and so is a variable that the station or the model lacks.
    """

    _history: History
    issued_at: Stamps
    hours: Integers
    """Each cell's position in the history."""
    _rows: Integers

    def __len__(self) -> int:
        return len(self.issued_at)

    @property
    def origins(self) -> Integers:
        return self.hours[:, NOW]

    def station(self, name: str) -> Floats:
        """(issues, 24) of a column of the hourly table."""
        values = windows(self._history.station[name].astype(np.float32), self.origins, -NOW, 0)
        if name == "observed":
            values[:, -SETTLING_HOURS:] = np.nan
        return values

    def model(self, name: str) -> Floats:
        """(issues, 36) of a model variable, each hour from the newest run that covered it."""
        return self._history.model_values(name, self._rows)

    @cached_property
    def temperature(self) -> Floats:
        """(issues, 24) at the station: on the hour where that is settled, otherwise the last reading before it."""
        observed = self.station("observed")
        return np.where(np.isnan(observed), self.station("temperature"), observed)

    @property
    def silent_hours(self) -> Integers:
        """How many hours have ended since the last one with a temperature, up to 24."""
        return np.asarray(np.isnan(self.temperature[:, ::-1]).cumprod(axis=1).sum(axis=1))

    @cached_property
    def raw(self) -> Floats:
        """(issues, 36) of the model's temperature."""
        return self.model("temperature_2m")

    def earlier_raw(self, runs: int) -> list[Floats]:
        """The same from each of this many runs before, newest first."""
        rows = [self._rows]
        for _ in range(runs):
            rows.append(self._history.rows_before(rows[-1]))
        return [self._history.model_values("temperature_2m", earlier) for earlier in rows[1:]]

    @cached_property
    def hours_since_run(self) -> Floats:
        """(issues, 36) from the arrival of each hour's run to that hour; NaN for stitched rows."""
        return ((self._times - self._history.available_at(self._rows)) / ONE_HOUR).astype(np.float32)

    @cached_property
    def sun(self) -> tuple[Floats, Floats]:
        """(issues, 36) of the sun's height and of its hour angle."""
        hours, cells = np.unique(self.hours, return_inverse=True)
        times, history = self._history.station.time[0] + hours * ONE_HOUR, self._history
        height, angle = (
            sun_height(times, history.latitude, history.longitude),
            solar_angles(times, history.longitude)[0],
        )
        return height.astype(np.float32)[cells], angle.astype(np.float32)[cells]

    @property
    def complete(self) -> Mask:
        """Whether the model covered all 12 coming hours, without which nothing is issued."""
        return np.asarray((self._rows[:, PAST_HOURS:] >= 0).all(axis=1))

    @property
    def stitched(self) -> Mask:
        return np.asarray(np.isnan(self.hours_since_run[:, PAST_HOURS:]).any(axis=1))

    def take(self, issues: Mask | Integers | slice) -> "Inputs":
        return Inputs(self._history, self.issued_at[issues], self.hours[issues], self._rows[issues])

    @property
    def _times(self) -> Stamps:
        return np.asarray(self._history.station.time[0] + self.hours * ONE_HOUR)


def build_inputs(history: History, issued_at: Stamps) -> Inputs:
    hours = history.position(issued_at)[:, None] + np.arange(-NOW, WINDOW_HOURS + 1)
    return Inputs(history, issued_at, hours, history.newest_rows(hours, issued_at[:, None]))


def outcomes(history: History, inputs: Inputs) -> Floats:
    """(issues, 12) of the temperatures that followed. These are targets, never inputs."""
    return windows(history.station["observed"].astype(np.float32), inputs.origins, 1, WINDOW_HOURS)
