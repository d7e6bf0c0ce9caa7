"""Issued forecasts. A live one is never rewritten."""

from collections.abc import Sequence
from datetime import datetime

from microcast.issued import Forecast, ForecastHour, Kind
from microcast.store.database import Connection
from microcast.times import from_stored, to_stored


def add_forecasts(db: Connection, forecasts: Sequence[Forecast], kind: Kind = "live") -> int:
    """Store the forecasts for hours that have none of this kind yet. Gives their number."""
    # Only writers need numpy, and `microcast forecast` should answer without it.
    import numpy as np

    if not forecasts:
        return 0
    first = to_stored(min(forecast.origin for forecast in forecasts))
    taken = db.execute("SELECT origin FROM forecasts WHERE kind = ? AND origin >= ?", [kind, first]).fetchall()
    origins = {from_stored(origin) for (origin,) in taken}
    new = [forecast for forecast in forecasts if forecast.origin not in origins]
    for forecast in new:
        db.execute(
            "INSERT INTO forecasts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, MAP(?, ?))",
            [
                kind,
                to_stored(forecast.origin),
                to_stored(forecast.issued_at),
                forecast.weather_model,
                forecast.method,
                forecast.model_version,
                forecast.station_silent,
                forecast.stitched,
                forecast.frost_probability,
                list(forecast.weights),
                list(forecast.weights.values()),
            ],
        )
    rows = [(forecast, lead, hour) for forecast in new for lead, hour in enumerate(forecast.hours, 1)]
    columns = {
        "origin": np.array([to_stored(forecast.origin) for forecast, _, _ in rows], "datetime64[s]"),
        "lead": np.array([lead for _, lead, _ in rows], int),
        "valid_time": np.array([to_stored(hour.valid_time) for _, _, hour in rows], "datetime64[s]"),
    }
    for name in ("temperature", "low", "high", "raw"):
        columns[name] = np.array([getattr(hour, name) for _, _, hour in rows], float)
    db.register("incoming", columns)
    db.execute("INSERT INTO forecast_hours BY NAME SELECT ? AS kind, * FROM incoming", [kind])
    return len(new)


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
        frost,
        weights,
        tuple(ForecastHour(from_stored(time), *(round(value, 2) for value in values)) for time, *values in hours),
    )
