"""Issued forecasts laid beside the station's readings: a row for each window and a column for each lead."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Kind
from microcast.core.series import ONE_HOUR, Floats, Integers, Mask, Stamps, from_stamp, to_stamp
from microcast.core.times import HOUR
from microcast.core.variables import WINDOW_HOURS
from microcast.store.database import Connection
from microcast.store.scores import load_issues, load_observed

# Windows from 08:00 and 20:00 hold a whole afternoon and a whole night with its dawn.
_PREFERRED_HOUR = 8


@dataclass(frozen=True)
class Windows:
    """One variable's forecasts: microcast's `value` and band, and the reference model's `raw`.

    `observed` is NaN at every hour that is not scored, so both are always scored on the same hours.
    """

    origin: Stamps
    stitched: Mask
    value: Floats
    low: Floats
    high: Floats
    raw: Floats
    observed: Floats

    def __len__(self) -> int:
        return len(self.origin)

    @property
    def leads(self) -> int:
        return int(self.observed.shape[1])

    @cached_property
    def valid_time(self) -> Stamps:
        return self.origin[:, None] + np.arange(1, self.leads + 1) * ONE_HOUR

    @cached_property
    def hours(self) -> Integers:
        """How many hours of each window are scored."""
        hours: Integers = np.count_nonzero(~np.isnan(self.observed), axis=1)
        return hours

    def take(self, rows: Mask | Integers | slice) -> "Windows":
        return Windows(*(getattr(self, name)[rows] for name in self.__dataclass_fields__))

    def within(self, start: datetime, end: datetime) -> "Windows":
        """Return the windows scored only on the hours from `start` until just before `end`."""
        first, last = to_stamp(start), to_stamp(end)
        near = self.take(slice(*np.searchsorted(self.origin, [first - self.leads * ONE_HOUR, last])))
        inside = (near.valid_time >= first) & (near.valid_time < last)
        return replace(near, observed=np.where(inside, near.observed, np.nan))

    def separate(self, zone: ZoneInfo) -> "Windows":
        """Complete windows that share no hour: those from 08:00 and 20:00 standard time, and any that fit between."""
        complete = np.flatnonzero(self.hours == self.leads)
        if not len(complete):
            return self.take(complete)
        local = from_stamp(self.origin[-1]).astimezone(zone)
        offset = ((local.utcoffset() or timedelta()) - (local.dst() or timedelta())) // HOUR
        hour = self.origin[complete].astype("datetime64[h]").view(np.int64) + offset
        chosen = (hour - _PREFERRED_HOUR) % self.leads == 0
        before = hour - (hour - _PREFERRED_HOUR) % self.leads
        free_from = hour[0]
        for row in np.flatnonzero(~np.isin(before, hour[chosen]) & ~np.isin(before + self.leads, hour[chosen])):
            if hour[row] >= free_from:
                chosen[row], free_from = True, hour[row] + self.leads
        return self.take(complete[chosen])


def load_windows(
    db: Connection, settings: Settings, kind: Kind, start: datetime, end: datetime, variable: str = "temperature"
) -> Windows:
    """The windows that reach into the span and have an hour to score. Nothing after `end` is observed."""
    earliest = start - WINDOW_HOURS * HOUR
    issues, hours = load_issues(db, kind, settings.forecast.model, earliest, end, variable)
    origin = issues["origin"]
    ours = np.isin(hours["origin"].view(np.int64), origin.view(np.int64))
    cell = np.searchsorted(origin, hours["origin"][ours]) * WINDOW_HOURS + hours["lead"][ours] - 1
    grids = {name: np.full((len(origin), WINDOW_HOURS), np.nan) for name in ("value", "low", "high", "raw")}
    for name, grid in grids.items():
        grid.ravel()[cell] = hours[name][ours]
    windows = Windows(origin, issues["stitched"], **grids, observed=np.full((len(origin), WINDOW_HOURS), np.nan))

    station = load_observed(db, earliest, end, variable)
    if len(station):
        row = np.searchsorted(station.time, windows.valid_time).clip(max=len(station) - 1)
        scored = (station.time[row] == windows.valid_time) & ~np.isnan(windows.value + windows.raw)
        windows.observed[scored] = station["observed"][row[scored]]
    return windows.take(windows.hours > 0)
