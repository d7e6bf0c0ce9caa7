"""Weather-model runs, stitched series and reanalyses."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from microcast.core.series import ModelRows, Series, from_stamp
from microcast.core.times import HOUR, Span, floor_hour, from_stored, to_stored
from microcast.core.variables import MODEL_VARIABLES, WINDOW_HOURS
from microcast.store.arrays import EARLIEST, LATEST, fetch_columns
from microcast.store.database import Connection


def add_model_rows(db: Connection, rows: ModelRows, *, imported: bool = False) -> int:
    """Store the rows that have a temperature and are not there yet. Gives their number.

    A run is stored once: a second copy is passed over, whatever time of availability it bears.
    """
    if not len(rows):
        return 0
    times = {"run_time": rows.run_time, "available_at": rows.available_at, "valid_time": rows.valid.time}
    db.register("incoming", times | {name: rows.valid[name] for name in MODEL_VARIABLES})
    span = [to_stored(from_stamp(time)) for time in (rows.valid.time.min(), rows.valid.time.max())]
    [(added,)] = db.execute(
        """
        INSERT INTO model_rows BY NAME
        SELECT DISTINCT ON (valid_time, available_at) $1 AS model, nullif($4, false) AS imported, * FROM incoming
        ANTI JOIN (FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3) AS stored
            ON stored.valid_time = incoming.valid_time
            AND stored.available_at IS NOT DISTINCT FROM incoming.available_at
        ANTI JOIN (FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3) AS runs
            ON runs.valid_time = incoming.valid_time AND runs.run_time = incoming.run_time
        WHERE temperature_2m IS NOT NULL
        ORDER BY valid_time, available_at
        """,
        [rows.model, *span, imported],
    ).fetchall()
    return int(added)


def load_model_rows(
    db: Connection,
    model: str,
    start: datetime = EARLIEST,
    end: datetime = LATEST,
    *,
    variables: Sequence[str] = MODEL_VARIABLES,
) -> ModelRows:
    """Rows valid from `start` to `end` inclusive, by valid time and then by availability, stitched rows first.

    Rows are stored roughly in order of time, so the cost is that of the span and the variables, not of the history.
    """
    columns = fetch_columns(
        db,
        f"""
        SELECT run_time, available_at, valid_time, {", ".join(variables)} FROM model_rows
        WHERE model = ? AND valid_time BETWEEN ? AND ? ORDER BY valid_time, available_at NULLS FIRST
        """,
        [model, start, end],
    )
    run_time, available_at, valid_time = (columns.pop(name) for name in ("run_time", "available_at", "valid_time"))
    return ModelRows(model, run_time, available_at, Series(valid_time, columns))


def has_model_rows(db: Connection, model: str, span: Span) -> bool:
    sql = "SELECT 1 FROM model_rows WHERE model = ? AND valid_time >= ? AND valid_time < ? LIMIT 1"
    return bool(db.execute(sql, [model, *map(to_stored, span)]).fetchall())


def known_hours(db: Connection, model: str, span: Span, as_of: datetime) -> int:
    """How many hours of the span a forecast issued at `as_of` would find a row for."""
    [(hours,)] = db.execute(
        """
        SELECT count(DISTINCT valid_time) FROM model_rows
        WHERE model = ? AND valid_time >= ? AND valid_time < ? AND coalesce(available_at <= ?, true)
        """,
        [model, *map(to_stored, (*span, as_of))],
    ).fetchall()
    return int(hours)


def can_forecast(db: Connection, model: str, now: datetime) -> bool:
    first = floor_hour(now) + HOUR
    return known_hours(db, model, Span(first, first + WINDOW_HOURS * HOUR), now) == WINDOW_HOURS


def has_run(db: Connection, model: str, run: datetime) -> bool:
    sql = "SELECT 1 FROM model_rows WHERE model = ? AND run_time = ? LIMIT 1"
    return bool(db.execute(sql, [model, to_stored(run)]).fetchall())


def newest_run(db: Connection, model: str, since: datetime) -> datetime | None:
    """Of the fetched runs that started at `since` or later."""
    [(run,)] = db.execute(
        """
        SELECT max(run_time) FROM model_rows
        WHERE model = ? AND run_time >= ? AND run_time <= available_at AND imported IS NULL
        """,
        [model, to_stored(since)],
    ).fetchall()
    return from_stored(run) if run else None


class Overlap(NamedTuple):
    hours: int
    first: datetime
    last: datetime


def overlap(db: Connection, model: str, start: datetime, end: datetime) -> Overlap:
    """The hours that have both an observation and a model row. If there are none, both times are `end`."""
    [(hours, first, last)] = db.execute(
        """
        SELECT count(*), coalesce(min(time), $3), coalesce(max(time), $3) FROM hourly
        WHERE observed IS NOT NULL AND time BETWEEN $2 AND $3
            AND time IN (SELECT valid_time FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3)
        """,
        [model, to_stored(start), to_stored(end)],
    ).fetchall()
    return Overlap(hours, from_stored(first), from_stored(last))
