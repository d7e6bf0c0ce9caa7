"""Runs of a weather model: the newest one, and any from the archive."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from microcast.core.clock import ClockBehindError
from microcast.core.errors import ServiceError, ThrottledError
from microcast.core.home import Home
from microcast.core.http import expecting_documented_reply
from microcast.core.series import ModelRows, to_stamp
from microcast.core.times import DAY, HOUR, Span, floor_hour, from_epoch, iso
from microcast.core.variables import HORIZON, WINDOW_HOURS
from microcast.core.weather_models import WEATHER_MODELS
from microcast.ingest.openmeteo.client import SERVICE, NotCoveredError, Query, RunUnavailableError
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.store.database import Connection, reading, writing
from microcast.store.model_rows import can_forecast, has_run, known_hours, load_model_rows

log = logging.getLogger(__name__)

SHORTEST_RUN_HOURS = 18
"""No model's horizon is shorter, so a reply with less is of a run that is still being written."""
LONG_RUN_HOURS = 6
"""The time between the runs that reach furthest. Some models have short ones in between."""
PAST_HOURS = 10 * 24
"""With the coming hours this stays under the 14 days that weigh as one request."""
SETTLING = timedelta(minutes=10)
"""Until this long after a run is announced, a server of the live API may still give the one before."""


class Run(NamedTuple):
    time: datetime
    available_at: datetime


def run_hours(model: str) -> int:
    """How much of a run to fetch, so that it still reaches the horizon when the next long one is about to arrive."""
    return WEATHER_MODELS[model].delay_hours + LONG_RUN_HOURS + HORIZON + 1


def announced_run(source: ModelSource, now: datetime) -> Run:
    meta = source.service.get("api", f"/data/{WEATHER_MODELS[source.model].folder}/static/meta.json", now=now)
    with expecting_documented_reply(SERVICE):
        started, available = (
            from_epoch(meta[f"last_run_{event}_time"]) for event in ("initialisation", "availability")
        )
        if available < started:
            raise ValueError("a run cannot be out before it starts")
    return Run(started, available)


def fetch_run(source: ModelSource, run: Run, now: datetime) -> ModelRows:
    span: Query = {"run": f"{run.time:%Y-%m-%dT%H:%M}", "forecast_hours": run_hours(source.model)}
    series = source.hourly("single-runs-api", span, now)
    rows = source.rows(series, *run)
    # A host that ignores `run` answers with today's forecast, which must not pass for an older one.
    if series.time[0] != to_stamp(run.time) or len(rows) < SHORTEST_RUN_HOURS:
        raise RunUnavailableError
    return rows


def poll_model(home: Home, source: ModelSource, now: datetime) -> None:
    """Store the newest run. The live API stands in for it, and also gives the past days where they are missing."""
    run, up_to_date = None, False
    try:
        run = _current_run(source, now)
        _store_run(home, source, run, now)
        up_to_date = True
    except (ThrottledError, NotCoveredError):
        raise
    except ServiceError as error:
        log.info("Asking the live API instead. %s", error.cause)
    hour = floor_hour(now)
    needed = Span(hour - 3 * DAY, hour + (WINDOW_HOURS + 1) * HOUR)
    with reading(home) as db:
        complete = known_hours(db, source.model, needed, now) == (needed.end - needed.start) / HOUR
    if not (up_to_date and complete):
        _store_live(home, source, None if up_to_date else _settled(run, now), now, PAST_HOURS)


def poll_companion(home: Home, source: ModelSource, now: datetime) -> None:
    """Store the newest run of those that the archive keeps, so that live inputs are like past ones.

    The live API stands in for it, but gives no past days: a companion's are never stitched.
    """
    run = None
    try:
        run = _current_run(source, now)
        hours_since_kept = run.time.hour % WEATHER_MODELS[source.model].archived_run_hours
        # A run that was out before the announced one was certainly out by the time of that one.
        _store_run(home, source, run._replace(time=run.time - hours_since_kept * HOUR), now)
    except (ThrottledError, NotCoveredError):
        raise
    except ServiceError as error:
        log.info("Asking the live API for %s instead. %s", source.label, error.cause)
        _store_live(home, source, _settled(run, now), now, 0)


def _settled(run: Run | None, now: datetime) -> datetime | None:
    """The run that the live API gives, if that is certain."""
    return run.time if run and now >= run.available_at + SETTLING else None


def _current_run(source: ModelSource, now: datetime) -> Run:
    run, model = announced_run(source, now), WEATHER_MODELS[source.model]
    if run.available_at > now + HOUR:
        raise ClockBehindError(now)
    if now - run.time > (model.delay_hours + 2 * model.archived_run_hours) * HOUR:
        raise ServiceError(f"The newest {source.label} run that Open-Meteo announces is that of {iso(run.time)}.")
    return run


def _store_run(home: Home, source: ModelSource, run: Run, now: datetime) -> None:
    with reading(home) as db:
        if has_run(db, source.model, run.time):
            return
    rows = fetch_run(source, run, now)
    with writing(home) as db:
        source.store(db, rows)
    lacking = ", ".join(name for name in source.variables if np.isnan(rows.valid[name]).all())
    log.info("Stored the %s run of %s%s.", source.label, iso(run.time), lacking and f", which came without {lacking}")


def _store_live(home: Home, source: ModelSource, run_time: datetime | None, now: datetime, past_hours: int) -> None:
    series = source.hourly("api", {"past_hours": past_hours, "forecast_hours": LONG_RUN_HOURS + HORIZON + 1}, now)
    # The reply counts from the server's hour. That hour decides what is past if this computer's clock is ahead.
    is_past = (series.time < to_stamp(floor_hour(now))) & (np.arange(len(series)) < past_hours)
    coming = source.rows(series.take(series.time >= to_stamp(floor_hour(now))), run_time, now)
    with writing(home) as db:
        source.store(db, source.rows(series.take(is_past)))
        if not _is_stored(db, coming, now):
            source.store(db, coming)
        usable = can_forecast(db, source.model, now)
    if not (usable and len(coming)):
        raise ServiceError(
            f"Open-Meteo gave no {source.label} temperatures for some of the next {WINDOW_HOURS} hours.",
            "Try again later.",
        )


def _is_stored(db: Connection, coming: ModelRows, now: datetime) -> bool:
    """The live API does not name its run, so a run that is stored already is known by its values."""
    stored = load_model_rows(db, coming.model, floor_hour(now), variables=["temperature_2m"])
    known = stored.take(stored.available_at <= to_stamp(now)).valid
    newest = dict(zip(known.time, known["temperature_2m"], strict=True))
    fresh = coming.valid.take(slice(WINDOW_HOURS + 1))
    return np.allclose([newest.get(hour, np.nan) for hour in fresh.time], fresh["temperature_2m"], atol=0.001)
