"""Whether an installation is doing its work, for its owner and for a monitor."""

from datetime import datetime, timedelta

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.job_health import read_health
from microcast.core.staleness import forecast_is_old, station_is_silent
from microcast.presentation.status_text import NO_RECENT_FORECAST, NOT_RUNNING, STATION_SILENT, Status, job_problem
from microcast.store.database import reading
from microcast.store.freshness import Freshness, load_freshness

PATIENCE_SECONDS = 3.0
STARTING = timedelta(minutes=15)
"""For this long after the daemon starts, old data is expected and is not reported."""


def read_status(home: Home, settings: Settings, now: datetime) -> Status:
    health = read_health(home)
    problems = [] if health.running else [NOT_RUNNING]
    freshness: Freshness | None = Freshness()
    try:
        if home.database.exists():
            with reading(home, patience=PATIENCE_SECONDS) as db:
                freshness = load_freshness(db)
    except StoreError as error:
        freshness = None
        problems.append(str(error))
    if health.running:
        problems += [
            job_problem(name, job) for name, job in health.jobs.items() if job.keeps_failing and not job.optional
        ]
        if freshness is not None and not (health.started_at and abs(now - health.started_at) < STARTING):
            if forecast_is_old(freshness.last_forecast, now):
                problems.append(NO_RECENT_FORECAST)
            has_station = settings.station.source != "none"
            if has_station and station_is_silent(freshness.last_reading, now, settings.alerts.silent_hours):
                problems.append(STATION_SILENT)
    return Status(health, freshness, problems)
