"""Deciding when to tell the owner of frost, heat or a silent station: once for each event."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.home import Home
from microcast.core.staleness import forecast_is_old, silence_cutoff
from microcast.core.text import count, percent
from microcast.core.times import DAY, HOUR
from microcast.forecasting.probability import chance_above, chance_below
from microcast.operations.delivery import Message
from microcast.presentation.forecast_text import coming_hours, forecast_warnings
from microcast.presentation.formatting import Units, moment
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from microcast.store.readings import load_readings, readings_span

from .outbox import Outbox, editing, send_waiting

SPELL_GAP = 6 * HOUR
"""Risky hours no further apart than this belong to one spell."""

CATCH_UP_TIME = timedelta(minutes=20)
"""After downtime the readings are old through no fault of the station, until the daemon has fetched the rest."""


class Hazard(NamedTuple):
    name: str
    side: str
    extreme: str
    sign: int
    chance: Callable[[Forecast, float], float]


FROST = Hazard("frost", "below", "Lowest", -1, chance_below)
HEAT = Hazard("heat", "above", "Highest", 1, chance_above)


def check_alerts(home: Home, settings: Settings, now: datetime) -> None:
    alerts = settings.alerts
    if not alerts.urls:
        return
    try:
        with reading(home) as db:
            forecast = latest_forecast(db, now)
            recent = load_readings(db, silence_cutoff(now, alerts.silent_hours), now)
        with editing(home) as outbox:
            for hazard, limit in ((FROST, alerts.frost_thresholds[0]), (HEAT, alerts.heat_above_celsius)):
                if hazard.name in alerts.events and forecast and not forecast_is_old(forecast.issued_at, now):
                    _watch_weather(outbox, hazard, limit, forecast, settings, now)
            if "station" in alerts.events and settings.station.source != "none":
                _watch_station(outbox, bool(np.isfinite(recent["temperature"]).any()), home, settings, now)
    finally:
        send_waiting(home, settings, now)


def _watch_weather(
    outbox: Outbox, hazard: Hazard, limit: float, forecast: Forecast, settings: Settings, now: datetime
) -> None:
    def chance(*hours: ForecastHour) -> float:
        return hazard.chance(replace(forecast, hours=hours), limit)

    enough = settings.alerts.chance_percent / 100
    until = outbox.announced_until.get(hazard.name)
    if until and until > forecast.hours[-1].valid_time + DAY:  # A clock that ran ahead wrote this.
        until = None
    unannounced = []
    for hour in coming_hours(forecast, now):
        if until is None or hour.valid_time > until + SPELL_GAP:
            unannounced.append(hour)
        elif chance(hour) >= enough / 2:  # A lower threshold keeps a wavering chance from warning twice.
            until = outbox.announced_until[hazard.name] = max(until, hour.valid_time)
    if unannounced and (overall := chance(*unannounced)) >= enough:
        threshold = min(enough, max(map(chance, unannounced)))
        risky = [hour for hour in unannounced if chance(hour) >= threshold]
        outbox.announced_until[hazard.name] = risky[-1].valid_time
        message = _warning(hazard, limit, overall, risky, forecast, settings, now)
        outbox.post(message, expires=risky[-1].valid_time + HOUR)


def _warning(
    hazard: Hazard,
    limit: float,
    chance: float,
    risky: Sequence[ForecastHour],
    forecast: Forecast,
    settings: Settings,
    now: datetime,
) -> Message:
    degrees, zone = Units(settings.display.units).temperature, settings.site.timezone
    worst = max(risky, key=lambda hour: hazard.sign * hour.temperature)
    lines = [
        # The chance is capped at 99 %, because no forecast is certain.
        f"{percent(min(chance, 0.99))} chance of going {hazard.side} {degrees(limit)}, "
        f"from {moment(risky[0].valid_time, zone)}.",
        f"{hazard.extreme}: {degrees(worst.temperature)} on {moment(worst.valid_time, zone)} "
        f"(80 % band {degrees(worst.low)} to {degrees(worst.high)}). "
        f"{settings.model_label} says {degrees(math.nan if worst.raw is None else worst.raw)}.",
        *forecast_warnings(forecast, settings, now),
        settings.credit,
    ]
    title = f"{hazard.name.capitalize()} {'likely' if chance >= 0.5 else 'possible'} at {settings.site.name}"
    return Message(title, "\n".join(lines), "warning")


def _watch_station(outbox: Outbox, heard: bool, home: Home, settings: Settings, now: datetime) -> None:
    name, expires = settings.site.name, now + 7 * DAY
    if heard:
        if outbox.silence_announced:
            body = f"Readings are arriving again, as of {moment(now, settings.site.timezone)}."
            outbox.post(Message(f"The station at {name} is back", body, "success"), expires)
        outbox.silence_noticed, outbox.silence_announced = None, False
        return
    outbox.silence_noticed = min(outbox.silence_noticed or now, now)
    if outbox.silence_announced or now - outbox.silence_noticed < CATCH_UP_TIME:
        return
    with reading(home) as db:
        span = readings_span(db)
    if span:
        body = (
            f"No usable temperature for {count((now - span[1]) // HOUR, 'hour')}, "
            f"since {moment(span[1], settings.site.timezone)}. Forecasts go on from {settings.model_label}.\n"
            "Check the station's batteries and connection, or run `microcast doctor`."
        )
        outbox.post(Message(f"The station at {name} is silent", body, "warning"), expires)
        outbox.silence_announced = True
