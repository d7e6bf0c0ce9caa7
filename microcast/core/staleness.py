"""When the station counts as silent, and when a forecast counts as old."""

from datetime import datetime

from microcast.core.times import HOUR

FORECAST_OLD_AFTER = 2 * HOUR
"""A forecast is issued every hour, so by this age one has been missed."""


def forecast_is_old(issued_at: datetime | None, now: datetime) -> bool:
    return issued_at is None or now - issued_at > FORECAST_OLD_AFTER


def silence_cutoff(now: datetime, silent_hours: int) -> datetime:
    """The station is silent if it has no usable temperature from this time on. `[alerts]` sets `silent_hours`."""
    return now - silent_hours * HOUR


def station_is_silent(last_reading: datetime | None, now: datetime, silent_hours: int) -> bool:
    return last_reading is None or last_reading < silence_cutoff(now, silent_hours)
