"""The 15-day forecast of a global model, from which the outlook starts."""

import logging
from datetime import datetime

from microcast.config import Settings
from microcast.core.errors import ServiceError, ThrottledError
from microcast.core.home import Home
from microcast.core.series import to_stamp
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.store.database import writing
from microcast.store.long_forecasts import LONG_VARIABLES, add_long_forecast
from microcast.store.places import claim_place

log = logging.getLogger(__name__)

LEAST_HOURS = 13 * 24
"""The IFS reaches 15 days from a run that may be a day old. A reply with less lacks its newest long run."""


def poll_long_forecast(home: Home, settings: Settings, now: datetime) -> None:
    """Fetch and store the IFS's coming 15 days, or the GFS's if that fails. Twice a day is enough."""
    claim_place(home, settings.site)
    try:
        _store(home, ModelSource(settings, "ecmwf_ifs", home), now)
    except ThrottledError:
        raise
    except ServiceError as error:
        log.info("Asking for the GFS instead. %s", error.cause)
        _store(home, ModelSource(settings, "ncep_gfs_global", home), now)


def _store(home: Home, source: ModelSource, now: datetime) -> None:
    hours = source.rows(source.hourly("api", {"past_days": 1, "forecast_days": 16}, now, LONG_VARIABLES)).valid
    if (hours.time > to_stamp(now)).sum() < LEAST_HOURS:
        raise ServiceError(f"Open-Meteo's {source.label} forecast does not reach two weeks ahead.", "Try again later.")
    with writing(home) as db:
        add_long_forecast(db, source.model, now, hours)
