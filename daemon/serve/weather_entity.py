"""The forecasts of Home Assistant's weather entity. It refuses a whole list for one key that it does not know."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import ExtremeKind, Forecast, ForecastHour, period_of
from microcast.core.physics import sun_height
from microcast.core.series import ModelRows, from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, Span, iso
from microcast.presentation.forecast_text import coming_hours
from microcast.presentation.tonight import Period, periods
from microcast.store.database import Connection
from microcast.store.model_rows import load_model_rows
from microcast.store.present import measured_extreme

ForecastItem = dict[str, Any]


class Sky(NamedTuple):
    """As the weather models give it, uncorrected."""

    cloud_cover: float
    precipitation: float
    snowfall: float


def weather_forecasts(
    db: Connection, forecast: Forecast, settings: Settings, now: datetime
) -> dict[str, list[ForecastItem]]:
    hours, found = coming_hours(forecast, now), periods(forecast, settings, now)
    rows = load_model_rows(db, forecast.weather_model, now, hours[-1].valid_time, variables=Sky._fields)
    skies = _skies(hours, rows)
    stamps = np.array([to_stamp(hour.valid_time) for hour in hours])
    dark = sun_height(stamps, settings.site.latitude, settings.site.longitude) < 0
    full = [_hour(hour, skies, is_dark) for hour, is_dark in zip(hours, dark, strict=True)]
    return {
        # An entity that was set up without `wind_speed_unit` reads this list, and would take m/s for km/h.
        "hourly": [{key: hour[key] for key in ("datetime", "temperature", "condition")} for hour in full],
        "hourly_full": full,
        "daily": _days(db, found, skies, settings, now),
        "twice_daily": [_half_day(period, skies, settings) for period in found],
    }


def _skies(hours: Sequence[ForecastHour], rows: ModelRows) -> dict[datetime, Sky]:
    """The reference model gives the snow, and the rest where the forecast has none. Its newest run comes last."""
    known = rows.valid.take(np.isfinite(rows.valid["cloud_cover"]))
    columns = (np.nan_to_num(known[name]).tolist() for name in Sky._fields)
    skies = dict(zip(map(from_stamp, known.time), map(Sky, *columns), strict=True))
    for hour in hours:
        if hour.cloud_cover is not None:
            snowfall = skies[hour.valid_time].snowfall if hour.valid_time in skies else 0
            skies[hour.valid_time] = Sky(hour.cloud_cover, hour.rain or 0, snowfall if hour.rain else 0)
    return skies


def _condition(skies: dict[datetime, Sky], span: Span, is_dark: bool) -> str | None:
    """The wettest hour of the span decides, and if all are dry, their mean cloud."""
    if not (inside := [sky for at, sky in skies.items() if span.start <= at <= span.end]):
        return None
    cloud, rain, snow = zip(*inside, strict=True)
    rules = {
        "snowy": max(snow) >= 0.1,
        "pouring": max(rain) >= 4,
        "rainy": max(rain) >= 0.1,
        "cloudy": fmean(cloud) >= 80,
        "partlycloudy": fmean(cloud) >= 25,
        "clear-night": is_dark,
    }
    return next((name for name, holds in rules.items() if holds), "sunny")


def _hour(hour: ForecastHour, skies: dict[datetime, Sky], is_dark: bool) -> ForecastItem:
    others = {
        "humidity": hour.humidity and round(hour.humidity.value),
        "dew_point": hour.dew_point and round(hour.dew_point.value, 1),
        "wind_speed": hour.wind_speed and round(hour.wind_speed.value, 1),
        "precipitation": hour.rain and round(hour.rain, 1),
        "cloud_coverage": hour.cloud_cover and round(hour.cloud_cover),
    }
    return {
        "datetime": iso(hour.valid_time),
        "temperature": round(hour.temperature, 1),
        "condition": _condition(skies, Span(hour.valid_time, hour.valid_time), is_dark),
        **{key: value for key, value in others.items() if value is not None},
    }


def _half_day(period: Period, skies: dict[datetime, Sky], settings: Settings) -> ForecastItem:
    span = period_of(period.kind, period.date, settings.site.timezone)
    return {
        "datetime": iso(span.start),
        "is_daytime": period.kind == "high",
        "temperature": round(period.estimate.value, 1),
        "condition": _condition(skies, span, period.kind == "low"),
    }


def _days(
    db: Connection, found: Sequence[Period], skies: dict[datetime, Sky], settings: Settings, now: datetime
) -> list[ForecastItem]:
    """Each date has its high, and the low of the night that ends that morning. What is over is as measured."""
    zone = settings.site.timezone
    expected = {(period.kind, period.date): period.estimate.value for period in found if not period.until}

    def extreme(kind: ExtremeKind, on: date) -> float | None:
        span = period_of(kind, on, zone)
        value = measured_extreme(db, kind, span) if span.end <= now else expected.get((kind, on))
        return None if value is None else round(value, 1)

    def entry(on: date) -> ForecastItem:
        noon, daytime = datetime.combine(on, time(12), zone).astimezone(UTC), period_of("high", on, zone)
        # Late in the evening, the next hour stands in for a day that is over.
        condition = _condition(skies, Span(daytime.start, max(daytime.end, now + HOUR)), False)
        high, low = extreme("high", on), extreme("low", on)
        return {"datetime": iso(noon), "temperature": high, "templow": low, "condition": condition}

    entries = (entry(now.astimezone(zone).date() + ahead * DAY) for ahead in range(3))
    return [each for each in entries if (each["temperature"], each["templow"]) != (None, None)]
