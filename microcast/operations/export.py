"""What is stored, as CSV or Parquet: metric, in UTC, and of any size."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import gettempdir
from typing import BinaryIO

import polars as pl

from microcast.config import Settings
from microcast.core.files import can_write
from microcast.core.forecast import Kind
from microcast.core.home import Home
from microcast.core.times import ISO_FORMAT, to_stored, utc_now
from microcast.scoring.nights import load_track_record
from microcast.scoring.scorecards import window_scores
from microcast.store.archives import scratch_home
from microcast.store.database import Connection, reading
from microcast.store.exports import dump
from microcast.store.snapshots import in_present_format

_NIGHT_COLUMNS = {
    "date": pl.Date(),
    **dict.fromkeys(("temperature", "low", "high", "raw", "measured"), pl.Float64()),
    "complete": pl.Boolean(),
    "threshold": pl.Float64(),
    "warned_at": pl.Datetime(),
    "outcome": pl.String(),
}


def work_folder(home: Home, output: Path | None) -> Path:
    """Where the rows wait to be written. The home's disk may be full or read-only, and often holds /tmp too."""
    is_file = output and (output.is_file() or not output.exists())
    places = [*([output.resolve().parent] if output and is_file else []), home.data]
    return next(filter(can_write, places), None) or Path(gettempdir())


@contextmanager
def snapshot(
    home: Home, settings: Settings, subject: str, kind: Kind, start: datetime, end: datetime, folder: Path
) -> Iterator[pl.LazyFrame]:
    """The rows from `start` until just before `end`. The database is free again, however slowly they are taken."""
    with scratch_home(folder) as scratch:
        with reading(in_present_format(home, scratch)) as db:
            if subject == "scores":
                rows = _scores(db, settings, kind, start, end)
            elif subject == "nights":
                rows = _nights(db, settings, kind, start, end)
            else:
                rows = pl.scan_parquet(dump(db, subject, kind, start, end, scratch.data), glob=False)
        yield rows


def _scores(db: Connection, settings: Settings, kind: Kind, start: datetime, end: datetime) -> pl.LazyFrame:
    scores = window_scores(db, settings, start, end - timedelta(seconds=1), kind)
    columns = {name: each.astype("datetime64[us]") if each.dtype.kind == "M" else each for name, each in scores.items()}
    return pl.LazyFrame(columns, nan_to_null=True).with_columns(pl.col(pl.Float64).round(4))


def _nights(db: Connection, settings: Settings, kind: Kind, start: datetime, end: datetime) -> pl.LazyFrame:
    """The track record, with a row for each night and frost threshold."""
    # A night bears its morning's local date, and so may end on another day in UTC.
    first, last = (each.replace(tzinfo=settings.site.timezone) for each in (start, end))
    record = load_track_record(db, settings, kind, first, min(last, utc_now()))
    rows = []
    for night in record.nights:
        for threshold in record.thresholds:
            warned_at = record.warned_at(night, threshold)
            verdict = (threshold, warned_at and to_stored(warned_at), record.outcome(night, threshold))
            rows.append((night.date, *(night.said or [None] * 4), night.measured, night.complete, *verdict))
    return pl.LazyFrame(rows, _NIGHT_COLUMNS, orient="row")


def write_rows(rows: pl.LazyFrame, output: BinaryIO, *, parquet: bool) -> None:
    if parquet:
        rows.with_columns(pl.col(pl.Datetime).dt.replace_time_zone("UTC")).sink_parquet(output)
        return
    output.write(",".join(rows.collect_schema()).encode() + b"\n")
    # Batch by batch through Python, so that a slow pipe holds back the reading and a closed one ends it quietly.
    for batch in rows.collect_batches(chunk_size=100_000):
        output.write(batch.write_csv(include_header=False, datetime_format=ISO_FORMAT).encode())
