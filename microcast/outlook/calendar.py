"""From hours to the owner's days and months."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Self

import numpy as np

from microcast.core.forecast import ExtremeKind, period_of
from microcast.core.series import ONE_HOUR, Floats, Integers, Mask, Series, Stamps, from_stamp, hour_numbers, windows
from microcast.core.times import midnight
from microcast.scoring.metrics import mean

ONE_DAY = np.timedelta64(1, "D")
SEASONS = ("Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov")

_DAYS_THAT_MAKE_A_MONTH = 24
_MOST_HOURS_BRIDGED = 2


@dataclass(frozen=True)
class Calendar:
    """The local days of an hourly grid, and two days more."""

    dates: Stamps
    starts: Integers
    """The row of each day's first hour, which may lie outside the grid."""

    @classmethod
    def of(cls, hours: Series, zone: tzinfo) -> Self:
        first, last = (np.datetime64(from_stamp(stamp).astimezone(zone).date()) for stamp in hours.time[[0, -1]])
        dates = np.arange(first, last + 3 * ONE_DAY)
        midnights = np.array([midnight(day, zone).timestamp() for day in dates.tolist()], np.int64)
        return cls(dates, -((hours.time[0] - midnights.astype("datetime64[s]")) // ONE_HOUR))

    def hour_of(self, rows: Integers) -> Integers:
        """Counted back from the next midnight, so that 23 is a day's last hour also when the clocks change."""
        return 24 - (self.starts[np.searchsorted(self.starts, rows, side="right")] - rows)

    def by_day(self, values: Floats) -> Floats:
        """(days, 25), which holds the day on which the clocks go back. Shorter days end in NaN."""
        lengths = np.diff(self.starts, append=self.starts[-1])
        return np.where(np.arange(25) < lengths[:, None], windows(values, self.starts, 0, 24), np.nan)


def daily_temperatures(hours: Series, calendar: Calendar) -> Series:
    """Each day's mean, min and max, or NaN unless every three hours of it have a reading."""
    temperature = calendar.by_day(hours["temperature"])
    covered = np.isfinite(temperature[:, :24]).reshape(-1, 8, 3).sum(axis=2).min(axis=1) > 0
    figures = {"mean": mean(temperature, axis=1)}
    for name, extreme in (("min", np.fmin), ("max", np.fmax)):
        within_hours = calendar.by_day(hours[f"temperature_{name}"])[:, 1:]  # The first is the day before's last hour.
        figures[name] = extreme.reduce(np.hstack([temperature, within_hours]), axis=1)
    return Series(calendar.dates, {name: np.where(covered, values, np.nan) for name, values in figures.items()})


def bridged(values: Floats) -> Floats:
    """Hourly values with a straight line through each short gap, so that a log of every third hour is whole."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 2:
        return values
    rows = np.arange(known[0], known[-1])
    gaps = np.diff(known)
    rows = rows[np.repeat((gaps > 1) & (gaps <= _MOST_HOURS_BRIDGED + 1), gaps)]
    filled = values.copy()
    filled[rows] = np.interp(rows, known, values[known])
    return filled


def period_hours(dates: Stamps, kind: ExtremeKind, zone: tzinfo) -> tuple[Integers, Mask]:
    """(dates, 17): the hour numbers from the start of each date's night, or day, and which of them lie within it."""
    spans = np.array([[end.timestamp() for end in period_of(kind, day, zone)] for day in dates.tolist()]) / 3600
    first, last = spans.reshape(-1, 2).T[:, :, None]
    hours = np.ceil(first).astype(np.int64) + np.arange(17)
    return hours, hours <= last


def period_extremes(hours: Series, dates: Stamps, kind: ExtremeKind, zone: tzinfo) -> tuple[Floats, Mask]:
    """The lowest reading of each date's night, or the highest of its day, and whether that is free of gaps."""
    numbers, inside = period_hours(dates, kind, zone)
    rows = numbers[:, 0] - hour_numbers(hours.time[0])
    extreme, column = (np.fmin, "temperature_min") if kind == "low" else (np.fmax, "temperature_max")
    temperature = windows(bridged(hours["temperature"]), rows, 0, 16)
    within_hours = windows(hours[column], rows, 0, 16)
    within_hours[:, 0] = np.nan  # That hour ends as the period begins.
    values = extreme.reduce(np.where(inside, extreme(temperature, within_hours), np.nan), axis=1)
    return values, np.asarray((np.isfinite(temperature) | ~inside).all(axis=1))


def monthly_means(days: Series) -> Series:
    """Of the months that are over and have enough days."""
    known = days.take(~np.isnan(days["mean"]))
    if not len(known):
        return Series()
    month = known.time.astype("datetime64[M]")
    months = np.arange(month[0], (known.time[-1] + ONE_DAY).astype("datetime64[M]"))
    position = (month - month[0]).astype(int)
    counts, sums = (np.bincount(position, weights)[: len(months)] for weights in (None, known["mean"]))
    return Series(months, {"mean": np.where(counts >= _DAYS_THAT_MAKE_A_MONTH, sums / counts.clip(1), np.nan)})


def yearly_waves(dates: Stamps, harmonics: int = 1) -> Floats:
    """The sine and cosine of each harmonic of the year, along a new last axis."""
    angles = 2 * np.pi / 365.2425 * dates.astype("datetime64[D]").astype(float)[..., None] * np.arange(1, harmonics + 1)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=-1)


def season_of(dates: Stamps) -> Integers:
    """An index into SEASONS."""
    return np.asarray((dates.astype("datetime64[M]").astype(int) + 1) % 12 // 3)
