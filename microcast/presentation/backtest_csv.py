"""A backtest's forecasts as CSV, in metric units and UTC. A value that was not forecast is empty."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import NDArray

from microcast.core.times import ISO_FORMAT
from microcast.core.variables import VARIABLES
from microcast.store.forecasts import Tables, estimate_columns


def write_hours(parts: Sequence[Tables], leads: int, path: Path) -> None:
    values = [column for variable in VARIABLES for column in estimate_columns(variable.name)[:3]]
    hours = _table(parts, "forecast_hours", "origin", "lead", "valid_time", *values).filter(pl.col("lead") <= leads)
    _write(hours.select(pl.col("origin").alias("issued_at"), "valid_time", *values), path, digits=2)


def write_nights(parts: Sequence[Tables], path: Path) -> None:
    """For each issue, the night that ends next, if it was within reach. What had been measured of it counts."""
    band = ("temperature", "low", "high")
    extremes = _table(parts, "forecast_extremes", "origin", "extreme", "date", "measured", *band)
    nights = extremes.filter(pl.col("extreme") == "low").sort("origin", "date").unique("origin", keep="first")
    issues = _table(parts, "forecasts", "origin", "frost_probability").drop_nulls()
    whole = (pl.min_horizontal(column, "measured").round(2).alias(column) for column in band)
    rows = issues.join(nights, on="origin").sort("origin")
    _write(rows.select(pl.col("origin").alias("issued_at"), "date", *whole, pl.col("frost_probability").round(3)), path)


def _table(parts: Sequence[Tables], table: str, *names: str) -> pl.DataFrame:
    def column(values: NDArray[Any]) -> NDArray[Any]:
        # Polars reads no coarser unit of time than milliseconds, other than days.
        return values.astype("datetime64[ms]") if values.dtype == "datetime64[s]" else values

    frames = (pl.DataFrame({name: column(part[table][name]) for name in names}, nan_to_null=True) for part in parts)
    return pl.concat(frames)


def _write(rows: pl.DataFrame, path: Path, digits: int | None = None) -> None:
    with path.open("wb") as file:
        rows.write_csv(file, datetime_format=ISO_FORMAT, float_precision=digits)
