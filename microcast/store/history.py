"""The hourly table, one variable at a time."""

from datetime import datetime

from microcast.series import Series
from microcast.store.arrays import fetch_series
from microcast.store.database import Connection


def load_hourly_variable(db: Connection, name: str, start: datetime, end: datetime) -> Series:
    """`value`, with the hour's `low` and `high` where they are kept, for the hours after `start` that have one."""
    low, high = ("temperature_min", "temperature_max") if name == "temperature" else (name, name)
    return fetch_series(
        db,
        f"""
        SELECT time, {name} AS value, least({low}, {name}) AS low, greatest({high}, {name}) AS high FROM hourly
        WHERE time > ? AND time <= ? AND {name} IS NOT NULL ORDER BY time
        """,
        [start, end],
    )
