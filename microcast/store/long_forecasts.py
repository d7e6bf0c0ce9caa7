"""A global model's forecasts for 15 days. They stand apart from `model_rows`, so they never pass for a companion's."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from microcast.core.series import ModelRows, Series
from microcast.core.times import DAY, to_stored
from microcast.store.arrays import fetch_columns
from microcast.store.database import Connection

LONG_VARIABLES = ("temperature_2m", "relative_humidity_2m", "wind_speed_10m", "cloud_cover", "precipitation")

KEPT_FOR = 400 * DAY


def add_long_forecast(db: Connection, model: str, now: datetime, hours: Series) -> None:
    """Of the earlier forecasts, each UTC day's first is kept, for `KEPT_FOR`. That bounds the table at 160,000 rows."""
    db.execute(
        """
        DELETE FROM long_forecasts WHERE available_at >= $1 OR available_at < $2
            OR available_at NOT IN (SELECT min(available_at) FROM long_forecasts GROUP BY available_at::DATE)
        """,
        [to_stored(now), to_stored(now - KEPT_FOR)],
    )
    db.register("incoming", {"valid_time": hours.time} | {name: hours[name] for name in LONG_VARIABLES})
    db.execute(
        "INSERT INTO long_forecasts BY NAME SELECT ? AS model, ? AS available_at, * FROM incoming",
        [model, to_stored(now)],
    )


def load_long_forecasts(db: Connection, start: datetime, end: datetime) -> list[ModelRows]:
    """Each forecast that was fetched from `start` to `end` inclusive, oldest first, with its hours in order.

    The last is thus the newest as of `end`. Its hours run from 00:00 UTC of the day before it was fetched.
    """
    columns = fetch_columns(
        db, "FROM long_forecasts WHERE available_at BETWEEN ? AND ? ORDER BY available_at, valid_time", [start, end]
    )
    models, available_at, valid_time = (columns.pop(name) for name in ("model", "available_at", "valid_time"))
    rows = ModelRows("", np.full_like(available_at, "NaT"), available_at, Series(valid_time, columns))
    _, firsts, lengths = np.unique(available_at, return_index=True, return_counts=True)
    return [
        replace(rows.take(slice(first, first + length)), model=str(models[first]))
        for first, length in zip(firsts, lengths, strict=True)
    ]
