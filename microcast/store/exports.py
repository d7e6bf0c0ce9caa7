"""Whole tables written to Parquet files, which is quick enough not to keep anyone waiting for the database."""

from datetime import datetime
from itertools import pairwise
from pathlib import Path

from microcast.core.forecast import Kind
from microcast.core.readings.quality import SHIFTS, Flag
from microcast.core.times import to_stored
from microcast.store.database import Connection


def _copy(db: Connection, query: str, parameters: list[object], target: Path) -> Path:
    name = str(target).replace("'", "''")
    db.execute(f"COPY ({query}) TO '{name}' (FORMAT parquet, COMPRESSION lz4)", parameters)
    return target


def dump_readings(db: Connection, start: datetime, end: datetime, folder: Path) -> list[Path]:
    """Every value as it came, with `flags` such as `temperature:spike humidity:frozen`, or `clock`."""
    labels = (
        f"[{', '.join(repr(f'{name}:{flag.name.lower()}') for flag in Flag)}][((flags >> {shift}) & 3)::INTEGER]"
        for name, shift in SHIFTS.items()
    )
    query = f"""
        FROM (
            SELECT * REPLACE (CASE WHEN flags > 0 THEN concat_ws(' ', {", ".join(labels)}) END AS flags) FROM readings
            UNION ALL BY NAME
            SELECT * EXCLUDE import_id, 'clock' AS flags FROM stray_readings
        ) WHERE time >= ? AND time < ? ORDER BY time, flags IS NOT DISTINCT FROM 'clock'
    """
    # A file for each year, since sorting them all at once would take memory in proportion.
    years = db.execute("SELECT date_trunc('year', time) FROM readings GROUP BY 1 ORDER BY 1").fetchall()
    first, last = to_stored(start), to_stored(end)
    spans = pairwise([first, *(year for (year,) in years if first < year < last), last])
    return [_copy(db, query, list(span), folder / f"{number}.parquet") for number, span in enumerate(spans)]


def dump_forecasts(db: Connection, kind: Kind, start: datetime, end: datetime, folder: Path) -> list[Path]:
    """A row for each forecast hour, beside the temperature that the station then measured."""
    query = """
        SELECT kind, issued_at, valid_time, lead, hours.temperature, low, high, raw, observed, frost_probability,
               weather_model, method, model_version, station_silent, stitched
        FROM forecasts JOIN forecast_hours AS hours USING (kind, origin) LEFT JOIN hourly ON time = valid_time
        WHERE kind = ? AND issued_at >= ? AND issued_at < ? ORDER BY origin, lead
    """
    return [_copy(db, query, [kind, to_stored(start), to_stored(end)], folder / "forecasts.parquet")]
