"""Forecasts and readings as plots, in the owner's units."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import COVERAGE
from microcast.core.physics import sun_height
from microcast.core.series import Series, Stamps, to_stamp
from microcast.core.text import percent
from microcast.core.times import DAY, from_stored, midnight
from microcast.presentation.charts.plot import Line, Plot, Role, ShadedBand
from microcast.presentation.formatting import Clock, Units
from microcast.scoring.metrics import ratio
from microcast.scoring.nights import TrackRecord
from microcast.scoring.windows import Windows

LIKELY_RANGE = f"Likely range ({percent(COVERAGE)})"
QUANTITIES = {
    "temperature": "temperature",
    "humidity": "humidity",
    "dew_point": "temperature",
    "wind_speed": "wind_speed",
}
"""What gives each forecast variable its unit."""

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
    band: ShadedBand | None = None,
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
        Clock.of(settings).twelve_hours,
    )


def scored_plot(windows: Windows, settings: Settings, variable: str = "temperature") -> Plot:
    """Windows that do not overlap, one after the other, with a gap wherever none covers an hour."""
    stamps = windows.valid_time.ravel()
    grid = np.arange(stamps[0], stamps[-1] + 1, np.timedelta64(3600, "s"))
    times, columns = datetimes(grid), {}
    for name in ("raw", "observed", "value", "low", "high"):
        column = np.full(len(grid), np.nan)
        column[np.searchsorted(grid, stamps)] = getattr(windows, name).ravel()
        columns[name] = shown(column, settings, QUANTITIES[variable])
    lines = _three_lines(times, columns["raw"], columns["value"], columns["observed"], settings)
    band = ShadedBand(LIKELY_RANGE.lower(), times, columns["low"], columns["high"])
    return site_plot(settings, times[0], times[-1], lines, band, quantity=QUANTITIES[variable])


def daily_plot(windows: Windows, days: Sequence[date], settings: Settings) -> Plot:
    """Each day's mean over all its scored hours, within the station's range. A season's hours would be a blur."""
    starts = [midnight(day, settings.site.timezone) for day in days]
    scored = ~np.isnan(windows.observed)
    day = np.searchsorted(np.array(list(map(to_stamp, starts))), windows.valid_time[scored], "right") - 1
    cases = np.bincount(day, minlength=len(days))
    raw, ours, observed = (
        shown(ratio(np.bincount(day, grid[scored], len(days)), cases), settings)
        for grid in (windows.raw, windows.value, windows.observed)
    )
    lowest, highest = np.full((2, len(days)), np.nan)
    np.fmin.at(lowest, day, windows.observed[scored])
    np.fmax.at(highest, day, windows.observed[scored])
    times = [start + DAY / 2 for start in starts]
    band = ShadedBand("the station's coldest to warmest hour", times, shown(lowest, settings), shown(highest, settings))
    return site_plot(settings, times[0], times[-1], _three_lines(times, raw, ours, observed, settings), band)


def lows_plot(record: TrackRecord, settings: Settings) -> Plot:
    """Each night's low as forecast and as measured, with a gap where a night is missing. It needs a night."""
    first, last = record.nights[0].date, record.nights[-1].date
    times = [midnight(first + n * DAY, settings.site.timezone) for n in range((last - first).days + 1)]
    rows = np.full((len(times), 5), np.nan)
    for night in record.nights:
        rows[(night.date - first).days] = np.array([*(night.said or [None] * 4), night.measured], float)
    ours, low, high, raw, measured = (shown(column, settings) for column in rows.T)
    lines, band = _three_lines(times, raw, ours, measured, settings), ShadedBand(LIKELY_RANGE.lower(), times, low, high)
    return replace(site_plot(settings, times[0], times[-1], lines, band), nights=())


def _three_lines(
    times: Sequence[datetime], raw: list[float], ours: list[float], measured: list[float], settings: Settings
) -> list[Line]:
    return [
        Line(settings.model_label, "model", times, raw),
        Line("microcast", "microcast", times, ours, dashed=True),
        Line("station", "station", times, measured),
    ]
