"""Issued forecasts and the weather model, beside what the station then measured."""

from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from microcast.core.forecast import Kind
from microcast.core.series import Series
from microcast.core.times import from_stored, to_stored
from microcast.core.variables import WINDOW_HOURS
from microcast.store.arrays import fetch_columns, fetch_series
from microcast.store.database import Connection

Columns = dict[str, NDArray[Any]]


def load_issues(db: Connection, kind: Kind, model: str, start: datetime, end: datetime) -> tuple[Columns, Columns]:
    """The forecasts that correct `model` with an origin from `start` to `end`, oldest first, and their hours."""
    issues = fetch_columns(
        db,
        """
        SELECT origin, stitched FROM forecasts
        WHERE kind = ? AND origin BETWEEN ? AND ? AND weather_model = ? ORDER BY origin
        """,
        [kind, start, end, model],
    )
    hours = fetch_columns(
        db,
        """
        SELECT origin, lead, temperature, low, high, raw FROM forecast_hours
        WHERE kind = ? AND origin BETWEEN ? AND ? AND lead <= ?
        """,
        [kind, start, end, WINDOW_HOURS],
    )
    return issues, hours


def load_observed(db: Connection, start: datetime, end: datetime) -> Series:
    return fetch_series(
        db,
        "SELECT time, observed FROM hourly WHERE time BETWEEN ? AND ? AND observed IS NOT NULL ORDER BY time",
        [start, end],
    )


def last_scored_hour(db: Connection, kind: Kind, model: str, start: datetime, end: datetime) -> datetime | None:
    """The latest hour from `start` to `end` that has both a forecast and an observation."""
    [(last,)] = db.execute(
        """
        SELECT max(valid_time) FROM forecast_hours
        WHERE kind = $1 AND valid_time BETWEEN $3 AND $4
            AND valid_time IN (SELECT time FROM hourly WHERE time BETWEEN $3 AND $4 AND observed IS NOT NULL)
            AND origin IN (SELECT origin FROM forecasts WHERE kind = $1 AND weather_model = $2)
        """,
        [kind, model, to_stored(start), to_stored(end)],
    ).fetchall()
    return from_stored(last) if last else None


def load_freshest_model(db: Connection, model: str, start: datetime, end: datetime) -> Series:
    """For each hour, the weather model's newest values, and the station's `observed` temperature."""
    return fetch_series(
        db,
        """
        SELECT valid_time AS time, observed, freshest.* EXCLUDE valid_time FROM (
            SELECT valid_time, arg_max(
                COLUMNS(['temperature_2m', 'cloud_cover', 'wind_speed_10m', 'shortwave_radiation']),
                coalesce(available_at, valid_time)
            )
            FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3 GROUP BY valid_time
        ) AS freshest
        LEFT JOIN (FROM hourly WHERE time BETWEEN $2 AND $3) AS station ON station.time = valid_time
        ORDER BY valid_time
        """,
        [model, start, end],
    )
