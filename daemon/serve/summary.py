"""The summary that MQTT and the JSON endpoint both publish. Numbers are metric and times UTC."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.physics import sun_height
from microcast.core.series import ModelRows, Series, from_stamp, to_stamp
from microcast.core.staleness import forecast_is_old, silence_cutoff
from microcast.core.times import DAY, HOUR, floor_hour, iso
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.probability import chance_below
from microcast.presentation.forecast_text import coming_hours, forecast_sentence
from microcast.presentation.score_text import caveats, verdict
from microcast.scoring.totals import Totals, total
from microcast.scoring.windows import load_windows
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import load_readings

PATIENCE_SECONDS = 3.0
_SKY = ("cloud_cover", "precipitation", "snowfall")


def summarise(home: Home, settings: Settings, now: datetime) -> dict[str, Any]:
    """An old forecast and a silent station are given as None, so that no automation acts on old numbers."""
    with reading(home, patience=PATIENCE_SECONDS) as db:
        forecast = latest_forecast(db, now)
        readings = load_readings(db, silence_cutoff(now, settings.alerts.silent_hours), now)
        week = load_windows(db, settings, "live", now - 7 * DAY, now)
        sky = load_model_rows(db, settings.forecast.model, floor_hour(now), now + WINDOW_HOURS * HOUR, variables=_SKY)
    fresh = forecast and not forecast_is_old(forecast.issued_at, now) and coming_hours(forecast, now)
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "weather_model": settings.model_label,
        "station": _station(readings),
        "forecast": _forecast(forecast, _conditions(sky, settings), settings, now) if forecast and fresh else None,
        "skill": _skill(total(week, settings.site.timezone), settings),
        "credit": settings.credit,
    }


def _station(readings: Series) -> dict[str, Any] | None:
    usable = readings.take(np.isfinite(readings["temperature"]))
    if not len(usable):
        return None
    values = {name: _rounded(usable[name][-1], 1) for name in ("temperature", "humidity")}
    return {"time": iso(from_stamp(usable.time[-1])), **values}


def _forecast(
    forecast: Forecast, conditions: dict[np.datetime64, str], settings: Settings, now: datetime
) -> dict[str, Any]:
    hours = coming_hours(forecast, now)
    low, high = (extreme(hours, key=lambda hour: hour.temperature) for extreme in (min, max))
    frost = chance_below(replace(forecast, hours=tuple(hours)), settings.alerts.frost_thresholds[0])
    return {
        "issued_at": iso(forecast.issued_at),
        "summary": forecast_sentence(forecast, settings, now),
        "method": forecast.method,
        "low": round(low.temperature, 1),
        "low_at": iso(low.valid_time),
        "high": round(high.temperature, 1),
        "high_at": iso(high.valid_time),
        "frost_percent": round(100 * frost),
        # These keys are those of Home Assistant's weather entity, which refuses any others.
        "hourly": [
            {
                "datetime": iso(hour.valid_time),
                "temperature": round(hour.temperature, 1),
                "condition": conditions.get(to_stamp(hour.valid_time)),
            }
            for hour in hours
        ],
    }


def _skill(totals: Totals | None, settings: Settings) -> dict[str, Any] | None:
    if totals is None:
        return None
    return {
        "gain_percent": _rounded(100 * totals.gain.gain, 1),
        "mae": _rounded(totals.microcast.mae, 2),
        "weather_model_mae": _rounded(totals.model.mae, 2),
        "hours": totals.hours,
        "verdict": " ".join([verdict(totals, settings), *caveats("live", totals, settings)]),
    }


def _rounded(value: float, digits: int) -> float | None:
    """JSON has no NaN."""
    return round(float(value), digits) if np.isfinite(value) else None


def _conditions(sky: ModelRows, settings: Settings) -> dict[np.datetime64, str]:
    """The weather model's sky, in Home Assistant's words. Rows come oldest run first, so the newest wins."""
    rows = sky.valid.take(np.isfinite(sky.valid["cloud_cover"]))
    night = sun_height(rows.time, settings.site.latitude, settings.site.longitude) < 0
    rules = {
        "snowy": rows["snowfall"] >= 0.1,
        "pouring": rows["precipitation"] >= 4,
        "rainy": rows["precipitation"] >= 0.1,
        "cloudy": rows["cloud_cover"] >= 80,
        "partlycloudy": rows["cloud_cover"] >= 25,
        "clear-night": night,
    }
    return dict(zip(rows.time, np.select(list(rules.values()), list(rules), "sunny").tolist(), strict=True))
