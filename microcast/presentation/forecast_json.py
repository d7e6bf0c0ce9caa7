"""An issued forecast as JSON. Numbers are metric and times UTC; only sentences are in the owner's units and zone."""

from datetime import datetime
from itertools import zip_longest
from typing import Any

from microcast.config import Settings
from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.staleness import forecast_is_old
from microcast.core.times import iso
from microcast.core.variables import EXTRA_ESTIMATES
from microcast.presentation.forecast_text import forecast_credit, forecast_warnings
from microcast.presentation.tonight import Chance, Period, periods, tonight


def forecast_json(forecast: Forecast, settings: Settings, now: datetime) -> dict[str, Any]:
    answer, found = tonight(forecast, settings, now), periods(forecast, settings, now)
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "summary": answer.sentence,
        "warnings": forecast_warnings(forecast, settings, now),
        "origin": iso(forecast.origin),
        "issued_at": iso(forecast.issued_at),
        "weather_model": forecast.weather_model,
        "companions": list(forecast.companions),
        "weather_model_missing": forecast.reference_missing,
        "run_arrived_at": iso_or_none(forecast.run_arrived_at),
        "method": forecast.method,
        "model_version": forecast.model_version,
        "station_silent": forecast.station_silent,
        "sensor_fault": forecast.sensor_fault,
        "stitched": forecast.stitched,
        "frost_probability": answer.night and answer.night.chance.percent / 100,
        "frost_below_celsius": settings.alerts.frost_thresholds[0],
        "tonight": answer.night and period_json(answer.night),
        "nights": [period_json(period) for period in found if period.kind == "low"],
        "days": [period_json(period) for period in found if period.kind == "high"],
        "weights": {member: round(weight, 3) for member, weight in forecast.weights.items()},
        "hours": list(map(_hour, forecast.hours)),
        "uncorrected": ["rain", "cloud_cover"],
        "stale": forecast_is_old(forecast.issued_at, now),
        "credit": forecast_credit(forecast, settings),
    }


def iso_or_none(time: datetime | None) -> str | None:
    return iso(time) if time else None


def period_json(period: Period) -> dict[str, Any]:
    value, low, high, raw = (None if each is None else round(each, 2) for each in period.estimate)
    return {
        "date": period.date.isoformat(),
        "name": period.name,
        "temperature": value,
        "low": low,
        "high": high,
        "raw": raw,
        "time": iso_or_none(period.time),
        "measured": period.measured,
        "until": iso_or_none(period.until),
        "chances": [_chance(chance, period) for chance in period.chances],
    }


def _chance(chance: Chance, period: Period) -> dict[str, Any]:
    return {
        "below_celsius" if period.kind == "low" else "above_celsius": chance.threshold,
        "percent": chance.percent,
        "risk": chance.risk,
        "starts_at": iso_or_none(chance.starts_at),
    }


def _hour(hour: ForecastHour) -> dict[str, Any]:
    found: dict[str, Any] = {"valid_time": iso(hour.valid_time)}
    found |= zip(("temperature", "low", "high", "raw"), hour.estimate, strict=True)
    for name in EXTRA_ESTIMATES:
        found |= zip_longest((name, f"{name}_low", f"{name}_high", f"{name}_raw"), getattr(hour, name) or ())
    return found | {"rain": hour.rain, "cloud_cover": hour.cloud_cover}
