"""Cutting a regular series into windows, for every network that microcast trains."""

import numpy as np

from microcast.series import ONE_HOUR, Floats, Integers, Series


def on_hourly_grid(series: Series, start: np.datetime64, hours: int) -> Series:
    """One row for each of `hours` hours from `start`, missing where `series` has none."""
    position = (series.time - start) // ONE_HOUR
    inside = (position >= 0) & (position < hours)
    values = {}
    for name, column in series.values.items():
        values[name] = np.full(hours, np.nan)
        values[name][position[inside]] = column[inside]
    return Series(start + np.arange(hours) * ONE_HOUR, values)


def windows(values: Floats, origins: Integers, first: int, last: int) -> Floats:
    """`values[origin + first]` to `values[origin + last]` inclusive for each origin, NaN beyond either end."""
    position = origins[:, None] + np.arange(first, last + 1)
    taken: Floats = values[position.clip(0, len(values) - 1)]
    taken[(position < 0) | (position >= len(values))] = np.nan
    return taken
