"""The station's readings, and the hourly table derived from them."""

from datetime import datetime

from microcast.series import Series
from microcast.store.arrays import EARLIEST, LATEST, fetch_series
from microcast.store.database import Connection
from microcast.times import from_stored
from microcast.variables import STATION_VARIABLES


def add_readings(db: Connection, readings: Series) -> int:
    """Store the readings whose times are new, and bring the hourly table up to date. Gives their number."""
    if not len(readings):
        return 0
    db.register("incoming", {"time": readings.time, **{name: readings[name] for name in STATION_VARIABLES}})
    [(added,)] = db.execute(
        "INSERT INTO readings BY NAME SELECT DISTINCT ON (time) * FROM incoming ANTI JOIN readings USING (time)"
    ).fetchall()
    db.execute("""
        DELETE FROM hourly;
        INSERT INTO hourly BY NAME
        SELECT date_trunc('hour', time + INTERVAL 3599 SECONDS) AS time,
               arg_max(temperature, time) AS observed,
               min(temperature) AS temperature_min,
               max(temperature) AS temperature_max,
               sum(rain) AS rain,
               arg_max(COLUMNS(* EXCLUDE (time, rain, rain_counter)), time)
        FROM readings GROUP BY 1 ORDER BY 1
    """)
    return int(added)


def load_readings(db: Connection, start: datetime = EARLIEST, end: datetime = LATEST) -> Series:
    """Readings from `start` to `end` inclusive, oldest first. A flagged value reads as missing."""
    return fetch_series(db, "SELECT * FROM readings WHERE time BETWEEN ? AND ? ORDER BY time", [start, end])


def load_hourly(db: Connection, start: datetime = EARLIEST, end: datetime = LATEST) -> Series:
    """A row for each whole hour that has data, oldest first, from unflagged values.

    `observed` is the temperature at that hour, against which forecasts are trained and scored. It may rest on a
    reading up to an hour later, so it is never an input. Every other column uses only the hour that ends at the stamp.
    """
    return fetch_series(db, "SELECT * FROM hourly WHERE time BETWEEN ? AND ? ORDER BY time", [start, end])


def readings_span(db: Connection) -> tuple[datetime, datetime] | None:
    """The times of the first and the last usable temperature."""
    [(first, last)] = db.execute("SELECT min(time), max(time) FROM readings WHERE temperature IS NOT NULL").fetchall()
    return (from_stored(first), from_stored(last)) if first else None
