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
    issues = _named_rows(
        db,
        """
        SELECT origin, issued_at, weather_model, method, model_version, station_silent, stitched, frost_probability,
               weights
        FROM forecasts WHERE kind = ? AND issued_at <= ? ORDER BY origin DESC LIMIT 1
        """,
        [kind, to_stored(as_of)],
    )
    if not issues:
        return None
    [issue] = issues
    columns = "valid_time, temperature, low, high, raw"
    sql = f"SELECT {columns} FROM forecast_hours WHERE kind = ? AND origin = ? ORDER BY lead"
    hours = tuple(
        ForecastHour(from_stored(hour.pop("valid_time")), **{name: round(value, 2) for name, value in hour.items()})
        for hour in _named_rows(db, sql, [kind, issue["origin"]])
    )
    issue |= {name: from_stored(issue[name]) for name in ("origin", "issued_at")}
    issue |= {"frost_probability": round(issue["frost_probability"], 3), "weights": json.loads(issue["weights"])}
    return Forecast(**issue, hours=hours)


def _named_rows(db: Connection, sql: str, parameters: list[object]) -> list[dict[str, Any]]:
    names = [column[0] for column in db.execute(sql, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in db.fetchall()]
