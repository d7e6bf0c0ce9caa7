"""How recent the stored data is. No numpy here, so that `status` answers quickly."""

from datetime import datetime
from typing import NamedTuple

from microcast.core.times import from_stored
from microcast.store.database import Connection


class Freshness(NamedTuple):
    last_reading: datetime | None = None
    """With a usable temperature: the hourly table holds no flagged ones."""
    last_forecast: datetime | None = None


def load_freshness(db: Connection) -> Freshness:
    [times] = db.execute("""
        WITH last AS (SELECT max(time) AS hour FROM hourly WHERE temperature IS NOT NULL)
        SELECT (SELECT max(time) FROM readings, last
                WHERE temperature IS NOT NULL AND time BETWEEN hour - INTERVAL 1 HOUR AND hour),
               (SELECT max(issued_at) FROM forecasts WHERE kind = 'live')
    """).fetchall()
    return Freshness(*(from_stored(time) if time else None for time in times))
