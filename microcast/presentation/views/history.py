"""One variable of the station's record, over anything from a day to years."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from microcast.core.series import Series, from_stamp, on_hourly_grid, to_stamp
from microcast.core.text import percent
from microcast.core.times import DAY, HOUR, floor_hour
from microcast.presentation.charts.plot import Line, Plot, ShadedBand
from microcast.presentation.charts.plots import datetimes, series_line, shown, site_plot
from microcast.presentation.views.context import ViewContext
from microcast.scoring.metrics import mean
from microcast.store.arrays import EARLIEST
from microcast.store.readings import load_hourly_variable, load_readings
from microcast.store.scores import load_freshest_model

SPANS = {"Day": DAY, "Week": 7 * DAY, "Month": 30 * DAY, "Year": 365 * DAY, "All": None}
CHARTED_VARIABLES = {
    "Temp": "temperature",
    "Humidity": "humidity",
    "Pressure": "pressure",
    "Wind": "wind_speed",
    "Rain": "rain",
    "Sun": "solar_radiation",
}

_MOST_POINTS = 750


@dataclass(frozen=True)
class HistoryView:
    title: str
    summary: str
    plot: Plot | None
    """None when there are no readings to show."""


def load_history(context: ViewContext, name: str, length: timedelta | None, end: datetime | None = None) -> HistoryView:
    """The `length` before `end`, which are by default the whole record and now."""
    settings, clock, end = context.settings, context.clock, end or context.now
    with context.reading() as db:
        hourly = load_hourly_variable(db, name, end - length if length else EARLIEST, end)
        start = end - length if length else min(from_stamp(hourly.time[0]) if len(hourly) else end, end - DAY)
        detailed = end - start <= DAY and name != "rain"
        readings = load_readings(db, start, end) if detailed else None
        compared = end - start <= 7 * DAY and name == "temperature"
        model = load_freshest_model(db, settings.forecast.model, start, end) if compared else Series()
    times = (clock.moment(time) if end - start <= DAY else clock.day(time, year=True) for time in (start, end))
    title = " to ".join(times)
    if not len(hourly):
        return HistoryView(title, "", None)

    lines = [series_line(settings.model_label, "model", model, "temperature_2m", settings)] if len(model) else []
    if readings is not None:
        line, band = series_line("station", "station", readings, name, settings, name), None
    else:
        line, band = _thinned(hourly, name, start, end, context)
    plot = site_plot(settings, start, end, [*lines, line], band, quantity=name)
    return HistoryView(title, _summary(hourly, name, (end - start) / HOUR, context), plot)


def _thinned(
    hourly: Series, name: str, start: datetime, end: datetime, context: ViewContext
) -> tuple[Line, ShadedBand | None]:
    """Plot hours while they fit, and otherwise each day's mean and range, so that the daily cycle does not alias."""
    hours = (end - start) // HOUR
    step = 1 if hours <= _MOST_POINTS else 24 * -(-hours // (24 * _MOST_POINTS))
    points = -(-hours // step)
    grid = on_hourly_grid(hourly, to_stamp(floor_hour(end) - (points * step - 1) * HOUR), points * step)
    value, low, high = (grid[column].reshape(points, step) for column in ("value", "low", "high"))
    times, middle = datetimes(grid.time[step // 2 :: step]), mean(value, axis=1)
    each = "each hour" if step == 1 else "each day" if step == 24 else f"each {step // 24} days"
    if name == "rain":
        totals = middle * np.count_nonzero(~np.isnan(value), axis=1)
        return Line(f"total of {each}", "station", times, shown(totals, context.settings, name)), None
    line = Line("station" if step == 1 else f"mean of {each}", "station", times, shown(middle, context.settings, name))
    extremes = (shown(column, context.settings, name) for column in (np.fmin.reduce(low, 1), np.fmax.reduce(high, 1)))
    return line, ShadedBand("lowest to highest", times, *extremes) if step > 1 else None


def _summary(hourly: Series, name: str, hours: float, context: ViewContext) -> str:
    units = context.units
    figures = (
        {"Total": hourly["value"].sum(), "wettest hour": hourly["value"].max()}
        if name == "rain"
        else {"Lowest": hourly["low"].min(), "mean": hourly["value"].mean(), "highest": hourly["high"].max()}
    )
    told = ", ".join(f"{label} {units.format(name, value)}" for label, value in figures.items())
    return f"{told}; {percent(min(len(hourly) / hours, 1))} of hours"
