"""A garden whose readings and forecasts follow simple formulas, so that no simulator or forecaster can change them."""

from datetime import UTC, datetime, timedelta

import numpy as np

from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.series import ModelRows, Series, to_stamp
from microcast.core.times import HOUR, floor_hour
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings
from tests.support.forecasts import make_forecast

NOW = datetime(2026, 11, 10, 17, 14, tzinfo=UTC)
AFTERNOON = NOW - 4 * HOUR
"""14:14 in the garden, before a frosty night."""
CLOCK_CHANGE = datetime(2026, 10, 24, 20, 14, tzinfo=UTC)


def daily(hour):
    return np.cos(2 * np.pi * (hour - 13) / 24)


def station(hour):
    """`hour` counts from 1970."""
    return np.round(4 + 5 * daily(hour) + 2.5 * np.sin(hour / 29), 1)


def model(hour):
    return np.round(station(hour) + 0.9 - 1.2 * daily(hour) + 0.8 * np.sin(hour / 7), 1)


def ours(hour, lead):
    return np.round(station(hour) + (0.35 + 0.07 * lead) * np.sin(hour / 5) * (1 + 0.6 * np.sin(hour / 17)), 2)


def forecast_at(origin, predict=ours, **changes):
    first = origin.timestamp() / 3600
    hours = []
    for lead in range(1, 13):
        value, reach = float(predict(first + lead, lead)), 0.45 + 0.07 * lead
        hours.append(
            ForecastHour(origin + lead * HOUR, value, value - reach, value + reach, float(model(first + lead)))
        )
    fields = {
        "origin": origin,
        "issued_at": origin + timedelta(minutes=5),
        "weather_model": "icon_d2",
        "method": "LSTM and ridge blend",
        "model_version": "7",
        "station_silent": False,
        "stitched": False,
        "frost_probability": 0.8 if min(hour.temperature for hour in hours) < 0 else 0.0,
        "weights": {"tuned": 0.55, "ridge": 0.35, "decay": 0.1},
        "hours": tuple(hours),
    }
    return Forecast(**fields | changes)


def readings(start, end, temperature=station):
    times = np.arange(to_stamp(floor_hour(start)), to_stamp(end), np.timedelta64(10, "m"))
    hour = times.astype(int) / 3600
    values = {
        "temperature": temperature(hour),
        "humidity": np.round(75 - 18 * daily(hour)),
        "pressure": np.round(1012 + 6 * np.sin(hour / 11), 1),
        "wind_speed": np.round(1.8 + 1.5 * np.sin(hour / 3), 1),
        "wind_gust": np.round(3.6 + 3 * np.sin(hour / 3), 1),
        "wind_direction": np.round(280 + 40 * np.sin(hour / 2)),
        "solar_radiation": np.round((500 * daily(hour + 2) - 150).clip(0)),
        "rain": np.round((np.sin(hour / 3.3) - 0.8).clip(0), 1),
    }
    return Series(times, values)


def plant(home, now=NOW, *, days=16, kind="live", predict=ours, temperature=station, **changes):
    """Readings with a recent two-hour gap, the weather model, and unless `kind` is None, hourly forecasts."""
    start = floor_hour(now) - days * 24 * HOUR
    measured = readings(start, now, temperature)
    gap = (measured.time > to_stamp(now - 6 * HOUR)) & (measured.time < to_stamp(now - 4 * HOUR))
    times = np.arange(to_stamp(start), to_stamp(now + 24 * HOUR), np.timedelta64(1, "h"))
    hour, never = times.astype(int) / 3600, np.full(len(times), "NaT", "datetime64[s]")
    sky = {"temperature_2m": model(hour), "cloud_cover": cloud(hour), "wind_speed_10m": wind(hour)}
    with writing(home) as db:
        add_readings(db, measured.take(~gap))
        add_model_rows(db, ModelRows("icon_d2", never, never, Series(times, sky)))
        if kind:
            add_forecasts(db, [forecast_at(start + n * HOUR, predict, **changes) for n in range(24 * days + 1)], kind)


def plant_two_days_ahead(home, now=AFTERNOON, *, days=12, warmer=0.0, kind="live"):
    """As `plant`, but with forecasts of 48 hours and every variable, issued every three hours up to `now`."""

    def issued(time):
        first = floor_hour(time).timestamp() / 3600

        def weather(valid):
            hour = valid.timestamp() / 3600
            return warmer + float(ours(hour, (hour - first) / 2) if hour > first else station(hour))

        return make_forecast(time, weather)

    plant(home, now, days=days, kind=None, temperature=lambda hour: station(hour) + warmer)
    with writing(home) as db:
        add_forecasts(db, [issued(now - timedelta(hours=3 * n, minutes=9)) for n in range(8 * days)], kind)


def cloud(hour):
    return 50 + 50 * np.sin(hour / 9)


def wind(hour):
    return 2 + 2 * np.sin(hour / 2.3)
