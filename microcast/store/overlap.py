"""Where the station's record and the weather model's overlap, which is all that can be learned from."""

from datetime import datetime
from typing import NamedTuple

from microcast.store.database import Connection
from microcast.times import from_stored, to_stored


class Overlap(NamedTuple):
    hours: int
    first: datetime
    last: datetime


def overlap(db: Connection, model: str, start: datetime, end: datetime) -> Overlap:
    """Without any such hour, both times are `end`."""
    [(hours, first, last)] = db.execute(
        """
        SELECT count(*), coalesce(min(time), $3), coalesce(max(time), $3) FROM hourly
        WHERE observed IS NOT NULL AND time BETWEEN $2 AND $3
            AND time IN (SELECT valid_time FROM model_rows WHERE model = $1 AND valid_time BETWEEN $2 AND $3)
        """,
        [model, to_stored(start), to_stored(end)],
    ).fetchall()
    return Overlap(hours, from_stored(first), from_stored(last))
