"""The chart of a forecast: the last 12 hours as measured, and the hours to come."""

import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Estimate, Forecast, ForecastHour
from microcast.core.physics import dew_point
from microcast.core.series import Series, to_stamp
from microcast.core.times import HOUR
from microcast.core.variables import HORIZON, VARIABLES, WINDOW_HOURS
from microcast.presentation.charts.plot import Line, Plot, ShadedBand
from microcast.presentation.charts.plots import LIKELY_RANGE, QUANTITIES, series_line, shown, site_plot
from microcast.presentation.forecast_text import short_label
from microcast.store.database import Connection
from microcast.store.readings import load_hourly, load_readings
from microcast.store.scores import load_freshest_model

PAST = WINDOW_HOURS * HOUR

_MODEL_NAMES = {each.name: each.model_name for each in VARIABLES} | {"dew_point": "dew_point_2m"}
_NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Coming:
    settings: Settings
    now: datetime
    forecast: Forecast | None
    readings: Series
    hourly: Series
    model: Series
    """The newest values of the forecast's own reference model."""

    def plot(self, hours: int, variable: str = "temperature") -> Plot:
        """From 12 hours ago to `hours` ahead. A line without a value is left out."""
        settings, quantity, forecast = self.settings, QUANTITIES[variable], self.forecast
        start, end = self.now - PAST, self.now + hours * HOUR
        ahead = [hour for hour in forecast.hours if start <= hour.valid_time <= end] if forecast else []
        times, estimates = [hour.valid_time for hour in ahead], [_estimate(hour, variable) for hour in ahead]
        ours, low, high, raw = (shown(each, settings, quantity) for each in np.array(estimates, float).reshape(-1, 4).T)
        is_forecast = any(map(math.isfinite, ours))
        # Over the forecast's hours the weather model is shown as the forecast knew it, which is what the table says.
        model = self.model.take(self.model.time < to_stamp(times[0] if is_forecast else end + HOUR))
        label = short_label(settings, forecast.weather_model if forecast else None)
        reference = series_line(label, "model", model, _MODEL_NAMES[variable], settings, quantity)
        lines = [
            Line(label, "model", [*reference.times, *times], [*reference.values, *raw]) if is_forecast else reference,
            Line("microcast", "microcast", times, ours),
            series_line("station", "station", self._measured(variable), variable, settings, quantity),
        ]
        drawn = [line for line in lines if any(map(math.isfinite, line.values))]
        band = ShadedBand(LIKELY_RANGE.lower(), times, low, high) if is_forecast else None
        return site_plot(settings, start, end, drawn, band, now=self.now, quantity=quantity)

    def _measured(self, variable: str) -> Series:
        if variable == "dew_point":
            values = dew_point(self.readings["temperature"], self.readings["humidity"])
            return Series(self.readings.time, {variable: values})
        # What is forecast is each hour's mean wind, and single readings scatter widely around it.
        return self.hourly if variable == "wind_speed" else self.readings


def load_coming(db: Connection, settings: Settings, forecast: Forecast | None, now: datetime) -> Coming:
    start, name = now - PAST, forecast.weather_model if forecast else settings.forecast.model
    model = load_freshest_model(db, name, start, now + HORIZON * HOUR, list(_MODEL_NAMES.values()))
    return Coming(settings, now, forecast, load_readings(db, start, now), load_hourly(db, start, now), model)


def _estimate(hour: ForecastHour, variable: str) -> Estimate:
    return hour.estimate if variable == "temperature" else getattr(hour, variable) or _NO_ESTIMATE
