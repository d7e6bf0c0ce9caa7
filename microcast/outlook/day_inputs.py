"""A station's last hours, as tomorrow's methods read them."""

import numpy as np

from microcast.core.physics import dew_point
from microcast.core.series import Floats, Integers, Series, windows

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
