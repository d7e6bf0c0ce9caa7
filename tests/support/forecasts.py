"""Made-up forecasts with every field filled."""

import math
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from microcast.core.forecast import Estimate, Extreme, Forecast, ForecastHour, period_of
from microcast.core.physics import dew_point
from microcast.core.times import DAY, HOUR, floor_hour

ZONE = ZoneInfo("Europe/Ljubljana")
AFTERNOON = datetime(2026, 4, 10, 12, 10, tzinfo=UTC)
"""14:10 on Friday 10 April in the garden."""


def daily_cycle(low=-2.4, high=9.0, zone=ZONE):
    """A weather, which maps a time to °C. It is coldest at 06:00 and warmest at 15:00, every day."""

    def weather(time):
        local = time.astimezone(zone)
        since_dawn = (local.hour + local.minute / 60 - 6) % 24
        phase = since_dawn / 9 if since_dawn <= 9 else 1 + (since_dawn - 9) / 15
        return low + (high - low) * (1 - math.cos(math.pi * phase)) / 2

    return weather


def make_forecast(now=AFTERNOON, weather=None, *, spread=1.0, hours=48, zone=ZONE, silent=False, **fields):
    """The forecast issued at `now`: right about `weather`, within ±`spread`, and 2 °C colder than the weather model.

    What is over of a night or a day counts as measured, unless the station is `silent`. `fields` replace its own.
    """
    weather, origin = weather or daily_cycle(zone=zone), floor_hour(now)
    times = [origin + lead * HOUR for lead in range(1, hours + 1)]

    def estimate(value, width=spread, offset=2):
        return Estimate(*(round(value + each, 2) for each in (0, -width, width, offset)))

    def hour(time):
        temperature = weather(time)
        humidity = min(max(80 - 3 * (temperature - weather(times[0] + 12 * HOUR)), 20), 92)
        others = estimate(humidity, 7, -5), estimate(float(dew_point(temperature, humidity))), estimate(1.5, 0.8, 1)
        wet = 30 <= (time - origin) / HOUR < 34
        return ForecastHour(time, *estimate(temperature), *others, rain=0.6 * wet, cloud_cover=95.0 if wet else 10.0)

    extremes = []
    for day in (now.astimezone(zone).date() + ahead * DAY for ahead in range(4)):
        for kind, pick in (("low", min), ("high", max)):
            start, end = period_of(kind, day, zone)
            if (coming := [time for time in times if start <= time <= end]) and end <= times[-1]:
                past = [weather(start + n * HOUR) for n in range(16) if start + n * HOUR <= now and not silent]
                at = pick(coming, key=weather)
                extremes.append(Extreme(kind, day, at, estimate(weather(at)), round(pick(past), 2) if past else None))
    night = next((each for each in extremes if each.kind == "low"), None)
    forecast = Forecast(
        origin=origin,
        issued_at=now,
        weather_model="icon_d2",
        method="LSTM and ridge blend",
        model_version="1",
        station_silent=silent,
        stitched=False,
        frost_probability=night and round(night.chance_of_passing(0), 3),
        weights={"ridge": 0.4, "tuned": 0.6},
        hours=tuple(map(hour, times)),
        extremes=tuple(extremes),
        companions=("ecmwf_ifs", "meteofrance_arome_france"),
        run_arrived_at=now - timedelta(minutes=50),
    )
    return replace(forecast, **fields)


def without_reference(forecast):
    """As if it had gone on from the companions alone."""
    extremes = tuple(replace(each, coming=each.coming._replace(raw=None)) for each in forecast.extremes)

    def hour(each):
        others = {name: getattr(each, name)._replace(raw=None) for name in ("humidity", "dew_point", "wind_speed")}
        return replace(each, raw=None, **others)

    return replace(forecast, hours=tuple(map(hour, forecast.hours)), extremes=extremes)


def as_first_release(forecast):
    """As 0.1.0 stored it: twelve hours of temperature, and nothing else."""
    hours = tuple(ForecastHour(h.valid_time, h.temperature, h.low, h.high, h.raw) for h in forecast.hours[:12])
    return replace(forecast, hours=hours, extremes=(), companions=(), run_arrived_at=None)
