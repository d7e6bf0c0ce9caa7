"""Polling the station."""

from contextlib import suppress
from datetime import datetime, timedelta

from microcast.config import Settings
from microcast.core.errors import ServiceError, StoreError
from microcast.core.home import Home
from microcast.core.series import Series, Values, from_stamp
from microcast.core.times import DAY, HOUR, Span
from microcast.ingest.backfill.readings import covered, new_in, source_of, steps_within
from microcast.ingest.stations import open_station
from microcast.ingest.stations.station import Station
from microcast.store import gaps, spool
from microcast.store.database import writing
from microcast.store.readings import add_readings
from microcast.store.sensors import claim_history

CATCH_UP = 2 * DAY
"""After a gap the poll itself fetches this much, so that the next forecast does not wait for the backfill."""


def poll_station(home: Home, settings: Settings, now: datetime) -> None:
    station = open_station(settings, home)
    if station and len(readings := station.latest(now)):
        try:
            _store_latest(home, station, readings, now)
        except StoreError:
            # Not every service has a history from which to fetch it again.
            newest = readings.take(slice(-1, None))
            values: Values = {name: float(column[0]) for name, column in newest.values.items()}
            spool.append(home, from_stamp(newest.time[0]), values, now)
            raise
    spool.drain(home)


def _store_latest(home: Home, station: Station, readings: Series, now: datetime) -> None:
    oldest = min(from_stamp(readings.time.min()), now)
    # If a service gives one reading at a time, that reading covers the time since the poll before.
    since = oldest - 1.5 * max(timedelta(minutes=station.config.poll_minutes), station.renewed_every)
    with writing(home) as db:
        readings = new_in(db, readings, claim_history(db, station.settings))
        if not len(readings):
            return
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
