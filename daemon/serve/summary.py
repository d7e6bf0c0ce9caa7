"""The summary that MQTT and the JSON endpoint both publish. Numbers are metric and times UTC."""

from datetime import datetime
from typing import Any

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.series import Series, from_stamp
from microcast.core.staleness import forecast_is_old, silence_cutoff
from microcast.core.times import DAY, iso
from microcast.presentation.forecast_json import iso_or_none, period_json
from microcast.presentation.forecast_text import coming_hours, forecast_credit, forecast_warnings
from microcast.presentation.formatting import json_number
from microcast.presentation.score_text import caveats, verdict
from microcast.presentation.tonight import period, tonight
from microcast.scoring.totals import Totals, total
from microcast.scoring.windows import load_windows
from microcast.store.database import Connection, reading
from microcast.store.present import current_forecast
from microcast.store.readings import load_readings

from .weather_entity import weather_forecasts

PATIENCE_SECONDS = 3.0


def summarise(home: Home, settings: Settings, now: datetime) -> dict[str, Any]:
    """An old forecast and a silent station are given as None, so that no automation acts on old numbers."""
    with reading(home, patience=PATIENCE_SECONDS) as db:
        forecast = current_forecast(db, settings.site.timezone, now)
        if forecast and (forecast_is_old(forecast.issued_at, now) or not coming_hours(forecast, now)):
            forecast = None
        coming = forecast and _forecast(db, forecast, settings, now)
        readings = load_readings(db, silence_cutoff(now, settings.alerts.silent_hours), now)
        week = load_windows(db, settings, "live", now - 7 * DAY, now)
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "weather_model": settings.label_of(forecast.weather_model) if forecast else settings.model_label,
        "station": _station(readings),
        "forecast": coming,
        "skill": _skill(total(week, settings.site.timezone), settings),
        "credit": forecast_credit(forecast, settings),
    }


def _station(readings: Series) -> dict[str, Any] | None:
    usable = readings.take(np.isfinite(readings["temperature"]))
    if not len(usable):
        return None
    values = {name: json_number(usable[name][-1], 1) for name in ("temperature", "humidity", "wind_speed")}
    return {"time": iso(from_stamp(usable.time[-1])), **values}


def _forecast(db: Connection, forecast: Forecast, settings: Settings, now: datetime) -> dict[str, Any]:
    """The low, the high and the chance of frost are those of the sentence."""
    answer = tonight(forecast, settings, now)
    night, day = answer.night, answer.day
    today = period(forecast, "high", now.astimezone(settings.site.timezone).date(), settings, now)
    return {
        "issued_at": iso(forecast.issued_at),
        "summary": answer.sentence,
        "warnings": forecast_warnings(forecast, settings, now),
        "method": forecast.method,
        "low": night and round(night.estimate.value, 1),
        "low_at": night and iso_or_none(night.time),
        "high": day and round(day.estimate.value, 1),
        "high_at": day and iso_or_none(day.time),
        "high_today": today and round(today.estimate.value, 1),
        "frost_percent": night and night.chance.percent,
        "frost_below_celsius": settings.alerts.frost_thresholds[0],
        "tonight": night and period_json(night),
        **weather_forecasts(db, forecast, settings, now),
    }


def _skill(totals: Totals | None, settings: Settings) -> dict[str, Any] | None:
    if totals is None:
        return None
    return {
        "gain_percent": json_number(100 * totals.gain.gain, 1),
        "mae": json_number(totals.microcast.mae, 2),
        "weather_model_mae": json_number(totals.model.mae, 2),
        "hours": totals.hours,
        "verdict": " ".join([verdict(totals, settings), *caveats("live", totals)]),
    }
