"""The weather at the station now, and over the last day."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from microcast.core.series import ONE_HOUR, Series, on_hourly_grid, to_stamp
from microcast.core.text import DASH
from microcast.core.times import floor_hour
from microcast.presentation.formatting import Units

HOURS = 24

_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_STEADY_HPA = 1.0
"""A smaller change in three hours is the air's daily tide rather than weather."""


@dataclass(frozen=True)
class Gauge:
    label: str
    value: str
    mark: str
    """A word or an arrow to stand beside the value."""
    detail: str
    levels: list[float]
    """Each hour's height from 0 to 1, oldest first, and NaN in a gap."""


def dew_point(celsius: Any, humidity: Any) -> Any:
    """By the Magnus formula, with Sonntag's constants."""
    gamma = np.log(np.where(humidity > 0, humidity, np.nan) / 100) + 17.62 * celsius / (243.12 + celsius)
    return 243.12 * gamma / (17.62 - gamma)


def latest_values(readings: Series) -> dict[str, float]:
    """Sensors report at their own moments, but one that has missed the station's last hour has no value."""
    recent = readings.take(readings.time > readings.time[-1] - ONE_HOUR) if len(readings) else readings
    known = {name: column[~np.isnan(column)] for name, column in recent.values.items()}
    return {name: float(column[-1]) for name, column in known.items() if len(column)}


def read_gauges(latest: dict[str, float], hourly: Series, now: datetime, units: Units) -> list[Gauge]:
    # The last row is the hour under way, unless it has only just begun.
    last = min(hourly.time[-1], to_stamp(now) + ONE_HOUR) if len(hourly) else to_stamp(now)
    day = on_hourly_grid(hourly, max(last, to_stamp(floor_hour(now))) - (HOURS - 1) * ONE_HOUR, HOURS)
    names = ("temperature", "humidity", "pressure", "wind_speed", "wind_gust", "wind_direction", "solar_radiation")
    temperature, humidity, pressure, wind, gust, direction, sun = (latest.get(name, math.nan) for name in names)

    def gauge(label: str, quantity: str, value: float, past: Any, mark: str = "", detail: str = "") -> Gauge:
        known = past[~np.isnan(past)]
        if not len(known):
            return Gauge(label, units.format(quantity, value), mark, detail, past.tolist())
        low, high = known.min(), known.max()
        extremes = f"{units.number(quantity, low)} to {units.number(quantity, high)}"
        floor = 0 if quantity in ("wind_speed", "rain", "solar_radiation") else low
        levels = (past - floor) / (high - floor or 1)
        return Gauge(label, units.format(quantity, value), mark, detail or extremes, levels.tolist())

    change = float(day["pressure"][-1] - day["pressure"][-4])
    arrow = "" if math.isnan(change + pressure) else "→" if abs(change) < _STEADY_HPA else "↑" if change > 0 else "↓"
    trend = f"{units.format('pressure', change, signed=True)} in 3 h" if arrow else ""
    point = _COMPASS[round(direction / 45) % 8] if wind > 0 and not math.isnan(direction) else ""
    gusts = "" if (strongest := units.format("wind_speed", gust)) == DASH else f"gusts {strongest}"
    rain = math.nan if np.isnan(day["rain"]).all() else float(np.nansum(day["rain"]))
    dew, past_dew = float(dew_point(temperature, humidity)), dew_point(day["temperature"], day["humidity"])
    return [
        gauge("Humidity", "humidity", humidity, day["humidity"]),
        gauge("Dew point", "temperature", dew, past_dew),
        gauge("Pressure", "pressure", pressure, day["pressure"], arrow, trend),
        gauge("Wind", "wind_speed", wind, day["wind_speed"], point, gusts),
        gauge(f"Rain {HOURS} h", "rain", rain, day["rain"], detail="" if math.isnan(rain) else "by the hour"),
        gauge("Sun", "solar_radiation", sun, day["solar_radiation"]),
    ]
