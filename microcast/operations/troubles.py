"""The lasting troubles that stop or weaken forecasts and warnings. `status`, `doctor` and the daemon's messages all
take them from here, so they cannot disagree. To add one, write a function that describes it and list it in `TROUBLES`.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.files import can_write
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.job_health import JobHealth
from microcast.core.staleness import forecast_is_old, station_is_silent
from microcast.core.text import count
from microcast.core.times import HOUR
from microcast.presentation.forecast_text import sensor_fault_sentence
from microcast.presentation.formatting import Clock
from microcast.presentation.tonight import tonight
from microcast.store.database import PATIENCE_SECONDS, reading
from microcast.store.freshness import Freshness, load_freshness
from microcast.store.present import current_forecast

CATCH_UP_TIME = timedelta(minutes=20)
"""After downtime the readings and the forecast are old through nobody's fault, until the daemon has caught up."""
MODEL_OUTAGE = 3 * HOUR


@dataclass(frozen=True)
class Facts:
    """What is known of an installation at one moment. Whatever a trouble needs from the database is loaded here."""

    home: Home
    settings: Settings
    now: datetime
    jobs: Mapping[str, JobHealth]
    freshness: Freshness | None = None
    """None while the database cannot be read."""
    database_error: str = ""
    forecast: Forecast | None = None
    forecast_is_unstored: bool = False

    def job(self, name: str) -> JobHealth:
        return self.jobs.get(name, JobHealth())


def gather_facts(
    home: Home,
    settings: Settings,
    now: datetime,
    jobs: Mapping[str, JobHealth],
    *,
    unstored: Forecast | None = None,
    patience: float = PATIENCE_SECONDS,
) -> Facts:
    """`unstored` is a forecast that the daemon has made and could not store."""
    freshness, error, stored = None, "", None
    try:
        with reading(home, patience=patience) as db:
            freshness, stored = load_freshness(db), current_forecast(db, settings.site.timezone, now)
    except (StoreError, OSError) as failure:
        error = str(failure)
    if unstored and unstored.issued_at <= now and not (stored and stored.origin >= unstored.origin):
        return Facts(home, settings, now, jobs, freshness, error, unstored, forecast_is_unstored=True)
    return Facts(home, settings, now, jobs, freshness, error, stored)


def data_folder(home: Home) -> Path:
    """The home's data folder, or the nearest one above it that exists."""
    return next(path for path in (home.data, *home.data.parents) if path.exists())


def disk_fault(home: Home) -> str:
    folder = data_folder(home)
    if not os.access(folder, os.W_OK):
        return f"{folder} cannot be written to. Check its permissions; a worn-out SD card also turns read-only."
    return "" if can_write(folder) else f"The disk is full. Free some space in {folder}."


def _config(facts: Facts) -> str:
    return facts.job("config").error


def _disk(facts: Facts) -> str:
    fault = disk_fault(facts.home)
    return fault and f"{fault} Warnings go on for a day or so, from what is stored already."


def _clock(facts: Facts) -> str:
    """Other jobs may blame it too, but can take half a day to notice that it is right again."""
    return next((job.error for job in map(facts.job, ("forecast", "weather model")) if job.blames_clock), "")


def _database(facts: Facts) -> str:
    return facts.database_error


def _storing(facts: Facts) -> str:
    """A quota or the file's permissions can refuse a write on a disk that looks fine."""
    error = facts.job("forecast").error if facts.forecast_is_unstored else ""
    return error and f"Forecasts cannot be stored. Warnings go on for a day or so. {error}"


def _forecasts(facts: Facts) -> str:
    forecast, now, polls = facts.forecast, facts.now, facts.job("weather model")
    cause = polls.error or facts.job("forecast").error or "See `microcast daemon logs`."
    if forecast is None or forecast_is_old(forecast.issued_at, now):
        last = f" The last is from {Clock.of(facts.settings).moment(forecast.issued_at)}." if forecast else ""
        return f"There is no recent forecast.{last} Do not count on warnings until they resume. {cause}"
    # In an outage forecasts get shorter for half a day before they stop.
    if polls.error and (polls.last_success is None or now - polls.last_success > MODEL_OUTAGE):
        night = tonight(forecast, facts.settings, now).night
        if night is None or night.until:
            return f"Forecasts no longer cover the coming night. Do not count on warnings until they do. {cause}"
    return ""


def _station(facts: Facts) -> str:
    settings, last = facts.settings, facts.freshness.last_reading if facts.freshness else None
    if settings.station.source == "none" or not station_is_silent(last, facts.now, settings.alerts.silent_hours):
        return ""
    span = f" for {count((facts.now - last) // HOUR, 'hour')}, since {Clock.of(settings).moment(last)}" if last else ""
    cause = facts.job("station").error or "Check its batteries and connection, or run `microcast doctor`."
    return f"The station is silent. It has sent no usable temperature{span}. {cause}"


def _sensor(facts: Facts) -> str:
    forecast, patience = facts.forecast, facts.settings.alerts.silent_hours * HOUR
    if forecast is None or forecast.origin - (forecast.sensor_fault_since or forecast.origin) < patience:
        return ""
    return f"{sensor_fault_sentence(forecast, facts.settings)} Check the sensor, its batteries and where it hangs."


@dataclass(frozen=True)
class Trouble:
    name: str
    describe: Callable[[Facts], str]
    """Gives the cause and the remedy, or nothing if the trouble is absent."""
    title: str
    title_when_over: str
    """In both titles `{}` stands for the site's name."""
    patience: timedelta = CATCH_UP_TIME
    """How long it must last before the owner gets a message."""
    follows_from: tuple[str, ...] = ()
    """Earlier troubles that bring this one with them. It is not judged while they last: one cause gets one message."""
    event: str = ""
    """The entry of `[alerts] events` that turns its messages on. Without one they are always sent."""


_AT_ONCE = timedelta(0)

TROUBLES = (
    Trouble("config", _config, "The config at {} is wrong", "The config at {} is right again", _AT_ONCE),
    Trouble("disk", _disk, "The disk at {} cannot be written to", "The disk at {} works again", _AT_ONCE),
    Trouble("clock", _clock, "The computer's clock at {} is wrong", "The computer's clock at {} is right again"),
    Trouble(
        "database",
        _database,
        "The database at {} cannot be used",
        "The database at {} works again",
        follows_from=("disk",),
    ),
    Trouble(
        "storing",
        _storing,
        "Nothing can be stored at {}",
        "Storing works again at {}",
        # Once a full disk has room again, the next try may be an hour away.
        HOUR + CATCH_UP_TIME,
        follows_from=("disk", "clock", "database"),
    ),
    Trouble(
        "forecasts",
        _forecasts,
        "Forecasts for {} have stopped",
        "Forecasts for {} have resumed",
        follows_from=("clock", "database"),
    ),
    Trouble(
        "station",
        _station,
        "The station at {} is silent",
        "The station at {} is back",
        follows_from=("disk", "clock", "database", "storing"),
        event="station",
    ),
    Trouble(
        "sensor",
        _sensor,
        "The thermometer at {} seems faulty",
        "The thermometer at {} reads right again",
        _AT_ONCE,
        follows_from=("clock", "database", "forecasts", "station"),
        event="station",
    ),
)


def find_troubles(facts: Facts) -> dict[Trouble, str]:
    """Each trouble that can be judged now, with its description, which is empty if it is absent."""
    found: dict[Trouble, str] = {}
    for trouble in TROUBLES:
        if not any(text and other.name in trouble.follows_from for other, text in found.items()):
            found[trouble] = trouble.describe(facts)
    return found
