"""The daemon's polls, as plain functions. The daemon decides when to call them."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from microcast.config import Settings, load_settings
from microcast.config.editing import update_config
from microcast.core.errors import NotEnoughDataError, ServiceError, StoreBusyError
from microcast.core.home import Home
from microcast.core.series import Series, Values, from_stamp
from microcast.core.times import DAY, HOUR, Span, floor_hour
from microcast.ingest.backfill.readings import covered, source_of, steps_within
from microcast.ingest.openmeteo import choose_model
from microcast.ingest.openmeteo.client import NotCoveredError
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.ingest.openmeteo.runs import ClockBehindError, poll_model
from microcast.ingest.stations import open_station
from microcast.ingest.stations.station import Station
from microcast.store import gaps, spool
from microcast.store.database import reading, writing
from microcast.store.forecasts import latest_forecast
from microcast.store.model_rows import can_forecast, has_model_rows, newest_run
from microcast.store.readings import add_readings

log = logging.getLogger(__name__)

CATCH_UP = 2 * DAY
"""After a gap the poll itself fetches this much, so that the next forecast does not wait for the backfill."""


def poll_station(home: Home, settings: Settings, now: datetime) -> None:
    station = open_station(settings, home)
    if station and len(readings := station.latest(now)):
        try:
            _store_latest(home, station, readings, now)
        except StoreBusyError:
            # Not every service has a history from which to fetch it again.
            newest = readings.take(slice(-1, None))
            values: Values = {name: float(column[0]) for name, column in newest.values.items()}
            spool.append(home, from_stamp(newest.time[0]), values, now)
            raise
    spool.drain(home)


def _store_latest(home: Home, station: Station, readings: Series, now: datetime) -> None:
    oldest = min(from_stamp(readings.time.min()), now)
    # If a service gives one reading at a time, that reading covers the time since the poll before.
    since = oldest - 1.5 * timedelta(minutes=station.config.poll_minutes)
    with writing(home) as db:
        resumed = not gaps.has_readings_from(db, oldest - HOUR)
        add_readings(db, readings, now)
        gaps.note_settled(db, source_of(station), covered([readings], now, since if len(readings) == 1 else oldest))
        if resumed:
            # A logger that is back online uploads what it has logged meanwhile.
            gaps.ask_again(db, source_of(station))
    if resumed:
        # The readings are stored. Should the history be failing, the backfill says so.
        with suppress(ServiceError):
            for step in steps_within(home, station, Span(oldest - CATCH_UP, oldest), now):
                step.fetch(now)


def poll_weather_model(home: Home, settings: Settings, now: datetime) -> None:
    try:
        poll_model(home, ModelSource(settings), now)
    except NotCoveredError as error:
        settings = move_to_covering_model(home, settings, error, now)
        log.warning("%s Using %s instead; the config now says so.", error.cause, settings.model_label)
        poll_model(home, ModelSource(settings), now)


def move_to_covering_model(home: Home, settings: Settings, error: NotCoveredError, now: datetime) -> Settings:
    """Write the best model for the place into the config. A model that works is not dropped for one bad reply."""
    with reading(home) as db:
        is_serving = has_model_rows(db, settings.forecast.model, Span(now, now + DAY))
    if is_serving or (model := choose_model(settings)) == settings.forecast.model:
        raise error
    update_config(home, ["forecast"], {"model": model})
    settings = load_settings(home)
    if settings.forecast.model != model:
        raise ServiceError(error.cause, f"Set MICROCAST_FORECAST__MODEL to {model}, or unset it.")
    return settings


def forecast_is_due(home: Home, settings: Settings, now: datetime) -> bool:
    """Whether the present hour lacks a forecast. Raises the forecaster's errors early, to spare starting it."""
    with reading(home) as db:
        latest = latest_forecast(db, now)
        if latest and latest.origin == floor_hour(now):
            return False
        # A clock that was set back would otherwise forecast hours that are over.
        if (newest_run(db, settings.forecast.model) or now) > now:
            raise ClockBehindError(now)
        if not can_forecast(db, settings.forecast.model, now):
            raise NotEnoughDataError(
                f"There is no {settings.model_label} forecast for the coming hours to start from.",
                "It follows as soon as Open-Meteo can be reached.",
            )
    return True
