"""Forecasts and readings as plots, in the owner's units."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np

from microcast.config import Settings
from microcast.core.physics import sun_height
from microcast.core.series import Series, Stamps, to_stamp
from microcast.core.times import DAY, from_stored
from microcast.presentation.charts.plot import Band, Line, Plot, Role
from microcast.presentation.formatting import Units
from microcast.scoring.windows import Windows

_SUNSET = -0.0145
"""The sine of -0.833°, where refraction hides the sun's upper edge."""
_LONGEST_WITH_NIGHTS = 8 * DAY
_SHORTEST_GAP_SECONDS = 15 * 60


def datetimes(stamps: Stamps) -> list[datetime]:
    return [from_stored(time) for time in stamps.astype("datetime64[s]").tolist()]


def shown(values: Iterable[float], settings: Settings, quantity: str = "temperature") -> list[float]:
    units = Units.of(settings)
    return [units.convert(quantity, float(value)) for value in values]


def series_line(
    label: str, role: Role, series: Series, name: str, settings: Settings, quantity: str = "temperature"
) -> Line:
    """One variable, broken wherever values are missing for longer than its usual step."""
    known = ~np.isnan(series[name])
    times, values = series.time[known], series[name][known]
    if len(times) > 1:
        steps = np.diff(times) / np.timedelta64(1, "s")
        gaps = 1 + np.flatnonzero(steps > np.clip(1.5 * np.median(steps), _SHORTEST_GAP_SECONDS, 1.5 * 3600))
        times, values = np.insert(times, gaps, times[gaps]), np.insert(values, gaps, np.nan)
    return Line(label, role, datetimes(times), shown(values, settings, quantity))


def nights(start: datetime, end: datetime, settings: Settings) -> list[tuple[datetime, datetime]]:
    """From each sunset to the next sunrise, cut to the span."""
    times = np.arange(to_stamp(start), to_stamp(end) + 1, np.timedelta64(300, "s"))
    dark = sun_height(times, settings.site.latitude, settings.site.longitude) < _SUNSET
    edges = np.flatnonzero(np.diff(dark, prepend=False, append=False))
    return list(zip(datetimes(times[edges[::2]]), datetimes(times[edges[1::2] - 1]), strict=True))


def site_plot(
    settings: Settings,
    start: datetime,
    end: datetime,
    lines: Sequence[Line],
    band: Band | None = None,
    *,
    now: datetime | None = None,
    quantity: str = "temperature",
) -> Plot:
    """With the site's local time, its nights if they can be told apart, and for temperatures the freezing line."""
    units = Units.of(settings)
    return Plot(
        start,
        end,
        settings.site.timezone,
        units.unit(quantity).label,
        lines,
        band,
        now,
        nights(start, end, settings) if end - start <= _LONGEST_WITH_NIGHTS else (),
        units.convert(quantity, 0) if quantity == "temperature" else None,
    )


def scored_plot(windows: Windows, settings: Settings) -> Plot:
    """Windows that do not overlap, one after the other, with a gap wherever none covers an hour."""
    stamps = windows.valid_time.ravel()
    grid = np.arange(stamps[0], stamps[-1] + 1, np.timedelta64(3600, "s"))
    times, columns = datetimes(grid), {}
    for name in ("raw", "observed", "value", "low", "high"):
        column = np.full(len(grid), np.nan)
        column[np.searchsorted(grid, stamps)] = getattr(windows, name).ravel()
        columns[name] = shown(column, settings)
    lines = [
        Line(settings.model_label, "model", times, columns["raw"]),
        Line("microcast", "microcast", times, columns["value"], dashed=True),
        Line("station", "station", times, columns["observed"]),
    ]
    return site_plot(settings, times[0], times[-1], lines, Band("80 % band", times, columns["low"], columns["high"]))
