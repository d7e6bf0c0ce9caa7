"""Tomorrow's mean, minimum and maximum: the cases, their inputs, and the methods that need no network."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import pairwise

import numpy as np

from microcast.core.physics import dew_point
from microcast.core.series import Floats, Integers, Series, on_hourly_grid, windows
from microcast.outlook.calendar import Calendar, daily_temperatures
from microcast.outlook.cases import Cases
from microcast.outlook.linear import fit_climatology, ridge, standardised, with_seasons
from microcast.outlook.stored import Quantity
from microcast.scoring.metrics import mean

QUANTITIES: tuple[Quantity, ...] = ("mean", "min", "max")
LAST_HOUR = 23

# Hours before the issue at which the ridge's averages begin and end: fine near it, coarse further back.
_SPANS = (0, 1, 3, 6, 9, 12, 18, 24, 48, 72)
_LEAST_HOURS_KNOWN = 8


def latest_issue(hours: Series, zone: tzinfo) -> int | None:
    """The row from which to look ahead. Only every third hour counts, so that asking again soon needs no new fit."""
    rows = np.arange(len(hours))
    known = np.convolve(~np.isnan(hours["temperature"]), np.ones(24))[: len(hours)]
    usable = rows[(known >= _LEAST_HOURS_KNOWN) & (Calendar.of(hours, zone).hour_of(rows) % 3 == LAST_HOUR % 3)]
    return int(usable[-1]) if len(usable) else None


def day_cases(
    hours: Series, zone: tzinfo, *, days: int, hour: int = LAST_HOUR, neighbours: Sequence[Series] = ()
) -> Cases:
    """Each day as seen at the given local hour of the day before, with at least `days` days of input."""
    calendar = Calendar.of(hours, zone)
    daily = daily_temperatures(hours, calendar)
    issues = calendar.starts[1:] - (24 - hour)
    last_day = windows(hours["temperature"], issues, -23, 0)
    usable = (issues < len(hours)) & ((~np.isnan(last_day)).sum(axis=1) >= _LEAST_HOURS_KNOWN)
    issues, last_day, rows = issues[usable], last_day[usable], np.flatnonzero(usable) + 1

    stations = [hours, *(on_hourly_grid(neighbour, hours.time[0], len(hours)) for neighbour in neighbours)]
    level = mean(last_day, axis=1)
    recent = np.concatenate(
        [recent_hours(station, issues, max(24 * days, _SPANS[-1]), level) for station in stations], axis=-1
    )
    persistence = np.column_stack([level, np.fmin.reduce(last_day, axis=1), np.fmax.reduce(last_day, axis=1)])
    return Cases(
        np.repeat(calendar.dates[rows, None], len(QUANTITIES), axis=1),
        np.column_stack([daily[name][rows] for name in QUANTITIES]),
        {"hours": recent, "last_day": persistence},
    )


def level(cases: Cases) -> Floats:
    """(cases, 1): the mean of the last 24 hours, from which every method predicts a change."""
    return cases.inputs["last_day"][:, :1]


def persistence(past: Cases, cases: Cases) -> Floats:
    return cases.inputs["last_day"]


def climatology(past: Cases, cases: Cases) -> Floats:
    return np.column_stack([fit_climatology(past.dates[:, 0], column)(cases.dates[:, 0]) for column in past.targets.T])


def context(past: Cases, cases: Cases) -> Floats:
    """What the hours alone do not tell: how warm the last day was for the season, and its range."""
    return np.hstack([level(cases) - climatology(past, cases)[:, :1], cases.inputs["last_day"][:, 1:] - level(cases)])


def regression(past: Cases, cases: Cases) -> Floats:
    def summaries(cases: Cases) -> tuple[Floats, Floats]:
        backwards = cases.inputs["hours"][:, ::-1]
        spans = np.stack([mean(backwards[:, start:end], axis=1) for start, end in pairwise(_SPANS)], axis=1)
        own = context(past, cases)
        coarse = [mean(backwards[:, :end], axis=1) for end in (6, 24)]
        return np.hstack([spans.reshape(len(cases), -1), own]), np.hstack([*coarse, own])

    (known, usual), (wanted, seasonal) = summaries(past), summaries(cases)
    known = with_seasons(known, standardised(usual, usual), past.dates[:, 0])
    wanted = with_seasons(wanted, standardised(seasonal, usual), cases.dates[:, 0])
    return level(cases) + ridge(known, past.targets - level(past), wanted)


def in_order(forecasts: Floats) -> Floats:
    """Separate regressions could put the minimum above the mean."""
    return np.sort(forecasts)[..., [1, 0, 2]]


_HOURS_CARRIED = 6
_HOURS_OF_USUAL_PRESSURE = 30 * 24


def recent_hours(station: Series, issues: Integers, count: int, level: Floats) -> Floats:
    """(issues, count, variables). Temperature and dew point come first, as departures from each issue's `level`."""
    temperature, humidity, pressure, speed, direction = (
        _carried_forward(station[name])
        for name in ("temperature", "humidity", "pressure", "wind_speed", "wind_direction")
    )
    variables = [
        temperature,
        dew_point(temperature, humidity.clip(1)),
        _change(temperature, 1),
        humidity,
        # Against the last month's, since a console may report it at its own height or at sea level.
        pressure - _trailing_mean(pressure),
        _change(pressure, 3),
        speed,
        # As components, since 359° and 1° are neighbours.
        speed * np.sin(np.radians(direction)),
        speed * np.cos(np.radians(direction)),
        # Many services leave these two blank where they mean none.
        np.log1p(np.nan_to_num(station["rain"]).clip(0)),
        np.nan_to_num(station["solar_radiation"]),
    ]
    recent = windows(np.column_stack(variables).astype(np.float32), issues, 1 - count, 0)
    recent[:, :, :2] -= level[:, None, None]
    return recent


def _carried_forward(values: Floats) -> Floats:
    rows = np.arange(len(values))
    newest: Integers = np.maximum.accumulate(np.where(np.isnan(values), 0, rows))
    return np.where(rows - newest <= _HOURS_CARRIED, values[newest], np.nan)


def _change(values: Floats, hours: int) -> Floats:
    return values - windows(values, np.arange(len(values)), -hours, -hours)[:, 0]


def _trailing_mean(values: Floats) -> Floats:
    totals = np.cumsum([np.nan_to_num(values), ~np.isnan(values)], axis=1)
    totals[:, _HOURS_OF_USUAL_PRESSURE:] -= totals[:, :-_HOURS_OF_USUAL_PRESSURE].copy()
    return np.asarray(totals[0] / totals[1].clip(1))
