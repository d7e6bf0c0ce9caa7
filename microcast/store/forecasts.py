"""Issued forecasts. A live one is never rewritten."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from microcast.core.forecast import Forecast, ForecastHour, Kind
from microcast.core.times import from_stored, to_stored
from microcast.store.database import Connection


def add_forecasts(db: Connection, forecasts: Sequence[Forecast], kind: Kind = "live") -> int:
    """Store the forecasts for hours that have none of this kind yet. Gives their number."""
    # Only writers need numpy, and `microcast forecast` should answer without it.
    import numpy as np

    first = min((to_stored(forecast.origin) for forecast in forecasts), default=None)
    taken = db.execute("SELECT origin FROM forecasts WHERE kind = ? AND origin >= ?", [kind, first]).fetchall()
    origins = {from_stored(origin) for (origin,) in taken}
    if not (new := [forecast for forecast in forecasts if forecast.origin not in origins]):
        return 0
    issues: list[dict[str, Any]] = [
        vars(forecast) | {"weights": json.dumps(forecast.weights), "hours": None} for forecast in new
    ]
    hours: list[dict[str, Any]] = [
        vars(hour) | {"origin": forecast.origin, "lead": lead}
        for forecast in new
        for lead, hour in enumerate(forecast.hours, 1)
    ]
    for table, rows in (("forecasts", issues), ("forecast_hours", hours)):
        columns = {
            name: np.array([int(row[name].timestamp()) for row in rows], "datetime64[s]")
            if isinstance(value, datetime)
            else np.array([row[name] for row in rows])
            for name, value in rows[0].items()
            if value is not None
        }
        db.register("incoming", columns)
        db.execute(f"INSERT INTO {table} BY NAME SELECT ? AS kind, * FROM incoming", [kind])
    return len(new)


def replace_backtest(db: Connection, forecasts: Sequence[Forecast]) -> None:
    """Only the latest backtest is kept, since two may have run under different settings."""
    for table in ("forecasts", "forecast_hours"):
        db.execute(f"DELETE FROM {table} WHERE kind = 'backtest'")
    add_forecasts(db, forecasts, "backtest")


def latest_forecast(db: Connection, as_of: datetime, kind: Kind = "live") -> Forecast | None:
    """The newest forecast issued by `as_of`, however old it is."""
    row = db.execute(
        "SELECT * EXCLUDE kind FROM forecasts WHERE kind = ? AND issued_at <= ? ORDER BY origin DESC LIMIT 1",
        [kind, to_stored(as_of)],
    ).fetchone()
    if row is None:
        return None
    origin, issued_at, weather_model, method, model_version, station_silent, stitched, frost, weights = row
    hours = db.execute(
        "SELECT * EXCLUDE (kind, origin, lead) FROM forecast_hours WHERE kind = ? AND origin = ? ORDER BY lead",
        [kind, origin],
    ).fetchall()
    return Forecast(
        from_stored(origin),
        from_stored(issued_at),
        weather_model,
        method,
        model_version,
        station_silent,
        stitched,
        round(frost, 3),
        json.loads(weights),
        tuple(ForecastHour(from_stored(time), *(round(value, 2) for value in values)) for time, *values in hours),
    )
