"""Whole tables written to a Parquet file, which is quick enough not to keep anyone waiting for the database."""

from datetime import datetime
from pathlib import Path

from microcast.issued import Kind
from microcast.quality import SHIFTS, Flag
from microcast.store.database import Connection
from microcast.times import to_stored


def _copy(db: Connection, query: str, parameters: list[object], target: Path) -> None:
    name = str(target).replace("'", "''")
    db.execute(f"COPY ({query}) TO '{name}' (FORMAT parquet, COMPRESSION lz4)", parameters)


def dump_readings(db: Connection, start: datetime, end: datetime, target: Path) -> None:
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
    _copy(db, query, [to_stored(start), to_stored(end)], target)


def dump_forecasts(db: Connection, kind: Kind, start: datetime, end: datetime, target: Path) -> None:
    """A row for each forecast hour, beside the temperature that the station then measured."""
    query = """
        SELECT kind, issued_at, valid_time, lead, hours.temperature, low, high, raw, observed, frost_probability,
               weather_model, method, model_version, station_silent, stitched
        FROM forecasts JOIN forecast_hours AS hours USING (kind, origin) LEFT JOIN hourly ON time = valid_time
        WHERE kind = ? AND issued_at >= ? AND issued_at < ? ORDER BY origin, lead
    """
    _copy(db, query, [kind, to_stored(start), to_stored(end)], target)
