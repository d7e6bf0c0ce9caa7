"""The station's past, from its cloud."""

from datetime import datetime
from functools import partial

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.series import Series, from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, Span, floor_hour, merged, midnight, pieces, without
from microcast.ingest.backfill.stage import Stage, Step
from microcast.ingest.stations import open_station
from microcast.ingest.stations.repeats import last_stored, repeated
from microcast.ingest.stations.station import HistoryRefusedError, Station
from microcast.store import gaps
from microcast.store.arrays import EARLIEST
from microcast.store.database import Connection, reading, writing
from microcast.store.readings import add_readings, readings_span
from microcast.store.sensors import check_history, claim_history

LOOK_BACK = 180 * DAY
"""No cloud says when a station was set up, so the search ends after this long without a reading."""
LATEST_UPLOAD = 30 * DAY
"""A gap that is this old, with readings after it, will not be filled any more."""


def source_of(station: Station) -> str:
    return f"station {station.config.source} {station.config.device} {station.config.sensor}"


def covered(reply: list[Series], now: datetime, *edges: datetime) -> list[Span]:
    """The spans that a reply covers fully: those in which readings or `edges` are at most an hour apart."""
    times = [*edges, *(from_stamp(time) for chunk in reply for time in chunk.time[chunk.time <= to_stamp(now)])]
    return [span for span in merged((Span(time, time) for time in times), within=HOUR) if span.start < span.end]


def new_in(db: Connection, readings: Series, since: datetime) -> Series:
    """Without what the service merely repeats, and without the time before `since`, which is another thermometer's."""
    readings = readings.take(readings.time >= to_stamp(since))
    if not len(readings):
        return readings
    return readings.take(~repeated(readings, last_stored(db, from_stamp(readings.time[0]))))


def steps_within(home: Home, station: Station, wanted: Span, now: datetime) -> list[Step]:
    with reading(home) as db:
        wanted = Span(max(wanted.start, check_history(db, station.settings)), wanted.end)
        missing = without(wanted, gaps.asked_spans(db, source_of(station), now))
        # What was imported from files was never asked for, and need not be.
        imported = [span for gap in missing if gap.end - gap.start > DAY for span in gaps.unbroken_spans(db, gap)]
    return [
        Step(source_of(station), piece, partial(_fetch, home, station, piece))
        for piece in pieces([rest for gap in missing for rest in without(gap, imported)], station.span)
    ]


def _plan(home: Home, settings: Settings, now: datetime) -> list[Step]:
    station = open_station(settings, home)
    if station is None:
        return []
    with reading(home) as db:
        first, _ = readings_span(db) or (now, now)
    start = midnight(min(first, now)) - LOOK_BACK
    if station.history_limit is not None:
        start = max(start, floor_hour(now) - station.history_limit)
    # The poll fetches the last hour.
    return steps_within(home, station, Span(settings.history_start(start), floor_hour(now) - HOUR), now)


def _fetch(home: Home, station: Station, piece: Span, now: datetime) -> int:
    if station.refuses_history:
        return 0
    try:
        chunks = list(station.history(*piece))
    except HistoryRefusedError:
        # Steps come newest first, so this holds for all that are left. The plan may be a paid one tomorrow.
        station.refuses_history = True
        with writing(home) as db:
            gaps.note_asked(db, source_of(station), Span(EARLIEST, piece.end), now, DAY)
        return 0
    with writing(home) as db:
        since = claim_history(db, station.settings)
        chunks = [new_in(db, chunk, since) for chunk in chunks]
        stored = sum(add_readings(db, chunk, now) for chunk in chunks)
        is_followed = gaps.has_readings_from(db, piece.end)
        if is_followed and now - piece.end > LATEST_UPLOAD:
            settled = [piece]
        else:
            settled = covered(chunks, now, *(piece if is_followed else ()))
        gaps.note_settled(db, source_of(station), settled)
        for gap in without(piece, settled):
            gaps.note_asked(db, source_of(station), gap, now)
    return stored


READINGS = Stage("Station history", "reading", _plan)
