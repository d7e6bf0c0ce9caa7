"""Weather-model runs, stitched series and reanalyses."""

from collections.abc import Sequence
from datetime import datetime

from microcast.series import ModelRows, Series, from_stamp
from microcast.store.arrays import EARLIEST, LATEST, fetch_columns
from microcast.store.database import Connection
from microcast.times import to_stored
from microcast.variables import MODEL_VARIABLES


def add_model_rows(db: Connection, rows: ModelRows) -> int:
    """Store the rows that have a temperature and are not there yet. Gives their number."""
    if not len(rows):
        return 0
    times = {"run_time": rows.run_time, "available_at": rows.available_at, "valid_time": rows.valid.time}
    db.register("incoming", times | {name: rows.valid[name] for name in MODEL_VARIABLES})
    span = [to_stored(from_stamp(time)) for time in (rows.valid.time.min(), rows.valid.time.max())]
    [(added,)] = db.execute(
        """
        INSERT INTO model_rows BY NAME
        SELECT DISTINCT ON (valid_time, available_at) $1 AS model, * FROM incoming
        ANTI JOIN (FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3) AS stored
            ON stored.valid_time = incoming.valid_time
            AND stored.available_at IS NOT DISTINCT FROM incoming.available_at
        WHERE temperature_2m IS NOT NULL
        ORDER BY valid_time, available_at
        """,
        [rows.model, *span],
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
    """Rows valid from `start` to `end` inclusive, by valid time and then by availability, stitched rows first."""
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
