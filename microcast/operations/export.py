"""Readings, forecasts and scores as CSV or Parquet: metric, in UTC, and of any size."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import BinaryIO, Literal

import polars as pl

from microcast.config import Settings
from microcast.core.forecast import Kind
from microcast.core.home import Home
from microcast.scoring.scorecards import window_scores
from microcast.store.archives import scratch_home
from microcast.store.database import reading
from microcast.store.exports import dump_forecasts, dump_readings

Subject = Literal["readings", "forecasts", "scores"]


@contextmanager
def snapshot(
    home: Home, settings: Settings, subject: Subject, kind: Kind, start: datetime, end: datetime
) -> Iterator[pl.LazyFrame]:
    """The rows from `start` until just before `end`. The database is free again, however slowly they are taken."""
    if subject == "scores":
        with reading(home) as db:
            scores = window_scores(db, settings, start, end - timedelta(seconds=1), kind)
        columns = {
            name: each.astype("datetime64[us]") if each.dtype.kind == "M" else each for name, each in scores.items()
        }
        yield pl.LazyFrame(columns, nan_to_null=True).with_columns(pl.col(pl.Float64).round(4))
        return
    home.data.mkdir(parents=True, exist_ok=True)
    with scratch_home(home.data) as scratch:
        with reading(home) as db:
            if subject == "readings":
                files = dump_readings(db, start, end, scratch.data)
            else:
                files = dump_forecasts(db, kind, start, end, scratch.data)
        yield pl.scan_parquet(files, glob=False)


def write_rows(rows: pl.LazyFrame, output: BinaryIO, *, parquet: bool) -> None:
    if parquet:
        rows.with_columns(pl.col(pl.Datetime).dt.replace_time_zone("UTC")).sink_parquet(output)
        return
    output.write(",".join(rows.collect_schema()).encode() + b"\n")
    # Batch by batch through Python, so that a slow pipe holds back the reading and a closed one ends it quietly.
    for batch in rows.collect_batches(chunk_size=100_000):
        output.write(batch.write_csv(include_header=False, datetime_format="%Y-%m-%dT%H:%M:%SZ").encode())
