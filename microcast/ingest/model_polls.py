"""Polling the weather models, and whether there is enough of them for a forecast."""

import logging
from datetime import datetime

from microcast.config import Settings, load_settings
from microcast.core.clock import MOST_AHEAD, ClockBehindError, require_right_clock
from microcast.core.errors import NotEnoughDataError, ServiceError
from microcast.core.home import Home
from microcast.core.times import DAY, Span, floor_hour
from microcast.ingest.openmeteo import choose_model
from microcast.ingest.openmeteo.client import NotCoveredError
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.ingest.openmeteo.runs import poll_model
from microcast.store.companions import can_issue
from microcast.store.database import reading, writing
from microcast.store.forecasts import discard_forecasts, latest_forecast
from microcast.store.model_rows import has_model_rows, newest_run
from microcast.store.places import claim_place, follow_site

log = logging.getLogger(__name__)


def poll_weather_model(home: Home, settings: Settings, now: datetime) -> None:
    claim_place(home, settings.site)
    try:
        poll_model(home, source := ModelSource(settings, home=home), now)
    except NotCoveredError as error:
        settings = move_to_covering_model(home, settings, error, now)
        log.warning("%s Using %s instead; the config now says so.", error.cause, settings.model_label)
        poll_model(home, source := ModelSource(settings, home=home), now)
    if source.service.time:
        _discard_premature_forecasts(home, source.service.time)


def _discard_premature_forecasts(home: Home, true_time: datetime) -> None:
    """A clock that ran ahead while Open-Meteo was out of reach has left forecasts that would block the real ones."""
    # Those further off go as their time draws near, so that no wrong clock can ever cost much.
    span = Span(true_time + MOST_AHEAD, true_time + DAY)
    with reading(home) as db:
        latest = latest_forecast(db, span.end)
    if latest and latest.issued_at >= span.start:
        with writing(home) as db:
            discard_forecasts(db, span)
        log.warning("Discarded the forecasts that were issued while this computer's clock was ahead.")


def move_to_covering_model(home: Home, settings: Settings, error: NotCoveredError, now: datetime) -> Settings:
    """Write the best model for the place into the config. A model that works is not dropped for one bad reply."""
    with reading(home) as db:
        is_serving = has_model_rows(db, settings.forecast.model, Span(now, now + DAY))
    if is_serving or (model := choose_model(settings)) == settings.forecast.model:
        raise error
    from microcast.config.editing import update_config  # Its TOML writer would otherwise stay in every daemon.

    update_config(home, ["forecast"], {"model": model})
    settings = load_settings(home)
    if settings.forecast.model != model:
        raise ServiceError(error.cause, f"Set MICROCAST_FORECAST__MODEL to {model}, or unset it.")
    return settings


def forecast_is_due(home: Home, settings: Settings, now: datetime) -> bool:
    """Whether the present hour lacks a forecast. Raises the forecaster's errors early, to spare starting it."""
    require_right_clock(home, now)
    follow_site(home, settings.site)
    with reading(home) as db:
        latest = latest_forecast(db, now)
        if latest and latest.origin == floor_hour(now):
            return False
        # A clock that was set back would otherwise forecast hours that are over.
        if newest_run(db, settings.forecast.model, now):
            raise ClockBehindError(now)
        if not can_issue(db, settings.forecast, now):
            raise NotEnoughDataError(
                f"There is no {settings.model_label} forecast for the coming hours to start from.",
                "It follows as soon as Open-Meteo can be reached.",
            )
    return True
