"""Checks of the station: whether it can be read, whether its readings are fresh, and whether its clock is right."""

from contextlib import suppress
from datetime import datetime

import numpy as np

from microcast.config import Settings
from microcast.core.clock_shift import COMPARED_HOURS, find_shift
from microcast.core.errors import ServiceError, StoreError
from microcast.core.home import Home
from microcast.core.readings.quality import in_future
from microcast.core.series import ONE_HOUR, Floats, Series, from_stamp, to_stamp
from microcast.core.staleness import station_is_silent
from microcast.core.text import count
from microcast.core.times import HOUR, floor_hour, from_epoch, iso
from microcast.ingest.stations import open_station
from microcast.ingest.stations.repeats import last_stored, repeated
from microcast.ingest.stations.station import Station
from microcast.ingest.stations.temperatures import in_both_units, is_possible, temperature_fault
from microcast.ingest.stations.upload_record import is_recent, load_upload_record
from microcast.operations.doctor.findings import Finding
from microcast.operations.doctor.uploads import check_uploads, silence_remedy
from microcast.presentation.formatting import ago
from microcast.store import spool_file
from microcast.store.database import has_begun, reading
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import load_hourly, readings_span
from microcast.store.sensors import check_history

PATIENCE_SECONDS = 5


def check_station(home: Home, settings: Settings, now: datetime) -> Finding:
    station = open_station(settings, home)
    if station is None and settings.station.source != "push":
        return Finding("skipped", "None is set up, so readings come from imported files.")
    earlier = Series()
    # The check of the readings reports a database that cannot be read.
    with suppress(StoreError):
        if has_begun(home):
            with reading(home, patience=PATIENCE_SECONDS) as db:
                check_history(db, settings)
                earlier = last_stored(db, now)
    if station is None:
        return check_uploads(home, settings, now)
    current = live_reading(station, now, settings.alerts.silent_hours, earlier)
    return Finding("ok", f"{station.source.label} reads {current}.")


def check_readings(home: Home, settings: Settings, now: datetime) -> Finding:
    newest = max(filter(None, [_newest_reading(home), _newest_waiting(home)]), default=None)
    source = settings.station.source
    remedy = "Check the station and the daemon. A sensor that is stuck on one value counts as silent."
    if source == "none":
        remedy = "Run `microcast import FILE`, or set up a station with `microcast init`."
    elif source == "push" and not is_recent(load_upload_record(home).heard_at, now):
        remedy = silence_remedy(settings.station.listen)
    if newest is None:
        return Finding("warning", "No temperature has been stored yet.", remedy)
    detail = f"The newest usable temperature is from {ago(now - newest)}."
    if station_is_silent(newest, now, settings.alerts.silent_hours):
        return Finding("warning" if source == "none" else "fault", detail, remedy)
    return Finding("ok", detail)


def check_shift(home: Home, settings: Settings, now: datetime) -> Finding:
    shift = None
    if newest := _newest_reading(home):
        end = floor_hour(min(newest, now))
        start = end - (COMPARED_HOURS - 1) * HOUR
        with reading(home, patience=PATIENCE_SECONDS) as db:
            hourly = load_hourly(db, start, end, doubted=True)
            rows = load_model_rows(db, settings.forecast.model, start, end, variables=["temperature_2m"])
        shift = find_shift(_by_hour(hourly, "observed", start), _by_hour(rows.valid, "temperature_2m", start))
    if shift is None:
        return Finding("skipped", f"It takes some days of both readings and {settings.model_label} to compare them.")
    if shift == 0:
        return Finding("ok", f"The station warms and cools in step with {settings.model_label}.")
    offset = f"about {count(abs(shift), 'hour')} {'later' if shift > 0 else 'earlier'}"
    remedy = f"Check the station's clock, and that {settings.site.timezone} is the zone of the place and of its files."
    return Finding(
        "warning" if abs(shift) == 1 else "fault",
        f"The station warms and cools {offset} than {settings.model_label}.",
        remedy + (" If both are right, it is the spot itself, which microcast learns." if abs(shift) == 1 else ""),
    )


def live_reading(station: Station, now: datetime, silent_hours: int, earlier: Series | None = None) -> str:
    """Such as `8.1 °C (46.6 °F), 4 min ago`. A station with no current temperature is an error.

    `earlier` holds the last stored readings, by which one that is merely repeated is known.
    """
    readings = station.latest(now)
    readings = readings.take(np.isfinite(readings["temperature"]))
    label = station.source.label
    offline = "Check the sensor's batteries, the station's connection, and [station] device and sensor."
    celsius = float(readings["temperature"][-1]) if len(readings) else None
    if fault := temperature_fault(label, station.config.thermometer, celsius, station.sensors):
        raise fault
    time = from_stamp(readings.time[-1])
    if in_future(readings.time, now)[-1]:
        raise ServiceError(
            f"{label} has a reading dated {iso(time)}, and this computer's clock says {iso(now)}.",
            "If the second is the right time in UTC, correct the station's clock; if not, this computer's.",
        )
    reading = f"{in_both_units(celsius or 0)}, {ago(now - time)}"
    if station_is_silent(time, now, silent_hours):
        raise ServiceError(f"The newest reading at {label} is old: {reading}.", offline)
    if repeated(readings, earlier)[-1]:
        raise ServiceError(
            f"{label} only repeats one old reading under new times: {reading}. The repeats are not stored.",
            "Check that the console is on and connected, and restart it.",
        )
    return reading


def _newest_waiting(home: Home) -> datetime | None:
    """An accepted upload reaches the database only at the next poll."""
    waiting = (each for each in spool_file.all_waiting(home) if is_possible(each.values.get("temperature")))
    return max((from_epoch(each.time) for each in waiting if not each.ahead), default=None)


def _newest_reading(home: Home) -> datetime | None:
    if not has_begun(home):
        return None
    with reading(home, patience=PATIENCE_SECONDS) as db:
        span = readings_span(db)
    return span[1] if span else None


def _by_hour(series: Series, name: str, start: datetime) -> Floats:
    """Of several rows for an hour the last is kept, which is the newest run's."""
    values = np.full(COMPARED_HOURS, np.nan)
    values[(series.time - to_stamp(start)) // ONE_HOUR] = series[name]
    return values
