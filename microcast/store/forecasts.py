"""Issued forecasts. A live one is never rewritten."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from itertools import zip_longest
from typing import Any

from microcast.core.forecast import Estimate, Extreme, Forecast, ForecastHour, Kind
from microcast.core.times import Span, from_stored, to_stored
from microcast.core.variables import EXTRA_ESTIMATES
from microcast.store.database import Connection

Row = Mapping[str, Any]
Tables = Mapping[str, Mapping[str, Any]]
"""Many forecasts at once: each of `TABLES` as numpy columns under their stored names, with NaN and NaT for NULL."""

TABLES = ("forecasts", "forecast_hours", "forecast_extremes")


def estimate_columns(name: str) -> tuple[str, ...]:
    """The columns that hold the fields of a variable's `Estimate`."""
    prefix = "" if name == "temperature" else f"{name}_"
    return name, f"{prefix}low", f"{prefix}high", f"{prefix}raw"


def add_forecasts(db: Connection, forecasts: Sequence[Forecast], kind: Kind = "live") -> int:
    """Store the forecasts for hours that have none of this kind yet. Gives their number."""
    first = min((to_stored(forecast.origin) for forecast in forecasts), default=None)
    taken = db.execute("SELECT origin FROM forecasts WHERE kind = ? AND origin >= ?", [kind, first]).fetchall()
    origins = {from_stored(origin) for (origin,) in taken}
    new = [forecast for forecast in forecasts if forecast.origin not in origins]
    rows = (
        [_issue_row(forecast) for forecast in new],
        [_hour_row(forecast, lead, hour) for forecast in new for lead, hour in enumerate(forecast.hours, 1)],
        [_extreme_row(forecast, extreme) for forecast in new for extreme in forecast.extremes],
    )
    insert_tables(db, kind, {table: _as_columns(each) for table, each in zip(TABLES, rows, strict=True) if each})
    return len(new)


def replace_backtest(db: Connection, parts: Iterable[Tables]) -> None:
    """Only the latest backtest is kept, since two may have run under different settings."""
    for table in TABLES:
        db.execute(f"DELETE FROM {table} WHERE kind = 'backtest'")
    for tables in parts:
        insert_tables(db, "backtest", tables)


def latest_forecast(db: Connection, as_of: datetime, kind: Kind = "live") -> Forecast | None:
    """The newest forecast issued by `as_of`, however old it is."""
    [(origin,)] = db.execute(
        "SELECT max(origin) FROM forecasts WHERE kind = ? AND issued_at <= ?", [kind, to_stored(as_of)]
    ).fetchall()
    if origin is None:
        return None
    [issue], hours, extremes = (
        _named_rows(db, f"FROM {table} WHERE kind = ? AND origin = ?", [kind, origin]) for table in TABLES
    )
    return _forecast(issue, hours, extremes)


def forecasts_from_tables(tables: Tables) -> list[Forecast]:
    """As they would be read back after storing."""
    by_origin: dict[datetime, list[list[Row]]] = defaultdict(lambda: [[] for _ in TABLES])
    for place, table in enumerate(TABLES):
        for values in zip(*(column.tolist() for column in tables[table].values()), strict=True):
            row = dict(zip(tables[table], values, strict=True))
            by_origin[row["origin"]][place].append(row)
    return [_forecast(issue, hours, extremes) for [issue], hours, extremes in by_origin.values()]


def _forecast(issue: Row, hours: Iterable[Row], extremes: Iterable[Row]) -> Forecast:
    return Forecast(
        origin=from_stored(issue["origin"]),
        issued_at=from_stored(issue["issued_at"]),
        weather_model=issue["weather_model"],
        method=issue["method"],
        model_version=issue["model_version"],
        station_silent=issue["station_silent"],
        stitched=issue["stitched"],
        frost_probability=_rounded(issue["frost_probability"], 3),
        weights=json.loads(issue["weights"]),
        hours=tuple(_hour(row) for row in sorted(hours, key=lambda row: row["lead"])),
        extremes=tuple(
            _extreme(row) for row in sorted(extremes, key=lambda row: (row["date"], row["extreme"] != "low"))
        ),
        companions=tuple((issue["companions"] or "").split()),
        run_arrived_at=issue["run_arrived_at"] and from_stored(issue["run_arrived_at"]),
        sensor_fault=issue["sensor_fault"] or None,
        sensor_fault_since=issue["sensor_fault_since"] and from_stored(issue["sensor_fault_since"]),
    )


def _rounded(value: float | None, digits: int = 2) -> float | None:
    """Single precision adds digits that were never meant. NaN is a missing value."""
    return None if value is None or value != value else round(value, digits)


def _estimate(row: Row, name: str) -> Estimate:
    value, low, high, raw = (row[column] for column in estimate_columns(name))
    return Estimate(round(value, 2), round(low, 2), round(high, 2), _rounded(raw))


def _hour(row: Row) -> ForecastHour:
    others = {name: _estimate(row, name) for name in EXTRA_ESTIMATES if _rounded(row[name]) is not None}
    passed_on = {name: _rounded(row[name]) for name in ("rain", "cloud_cover")}
    fields: dict[str, Any] = others | passed_on
    return ForecastHour(from_stored(row["valid_time"]), *_estimate(row, "temperature"), **fields)


def _extreme(row: Row) -> Extreme:
    coming = _estimate(row, "temperature")
    return Extreme(row["extreme"], row["date"], from_stored(row["time"]), coming, _rounded(row["measured"]))


def _issue_row(forecast: Forecast) -> Row:
    row = vars(forecast) | {"weights": json.dumps(forecast.weights), "companions": " ".join(forecast.companions)}
    return {name: value for name, value in row.items() if name not in ("hours", "extremes")}


def _hour_row(forecast: Forecast, lead: int, hour: ForecastHour) -> Row:
    row = vars(hour) | {"origin": forecast.origin, "lead": lead}
    for name in EXTRA_ESTIMATES:
        row.update(zip_longest(estimate_columns(name), getattr(hour, name) or ()))
    return row


def _extreme_row(forecast: Forecast, extreme: Extreme) -> Row:
    row = {"origin": forecast.origin, "extreme": extreme.kind, "date": extreme.date, "time": extreme.time}
    return {
        **row,
        **dict(zip(estimate_columns("temperature"), extreme.coming, strict=True)),
        "measured": extreme.measured,
    }


def _as_columns(rows: Sequence[Row]) -> dict[str, Any]:
    """A column without any value is left out, and so is stored as NULL."""
    # Only writers need numpy, and `microcast forecast` should answer without it.
    import numpy as np

    columns = {}
    for name in rows[0]:
        values = [row[name] for row in rows]
        match next((value for value in values if value is not None), None):
            case None:
                continue
            case datetime():
                columns[name] = np.array([value and to_stored(value) for value in values], "datetime64[s]")
            case date():
                columns[name] = np.array(values, "datetime64[s]")
            case _:
                columns[name] = np.array(values, float if None in values else None)
    return columns


def insert_tables(db: Connection, kind: Kind, tables: Tables) -> None:
    for table, columns in tables.items():
        # DuckDB reads no coarser unit of time than seconds.
        seconds = {name: each.astype("datetime64[s]") for name, each in columns.items() if each.dtype.kind == "M"}
        db.register("incoming", {**columns, **seconds})
        db.execute(f"INSERT INTO {table} BY NAME SELECT ? AS kind, * FROM incoming", [kind])


def _named_rows(db: Connection, sql: str, parameters: list[object]) -> list[Row]:
    names = [column[0] for column in db.execute(sql, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in db.fetchall()]


def discard_forecasts(db: Connection, issued: Span) -> None:
    """Only for live forecasts that a wrong clock has dated in the future. No other is ever taken back."""
    origins = "SELECT origin FROM forecasts WHERE kind = 'live' AND issued_at BETWEEN ? AND ?"
    for table in ("forecast_hours", "forecast_extremes", "forecasts"):
        db.execute(f"DELETE FROM {table} WHERE kind = 'live' AND origin IN ({origins})", [*map(to_stored, issued)])
