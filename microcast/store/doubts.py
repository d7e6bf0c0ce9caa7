"""The hours in which the thermometer was not to be believed. Scores and records leave them out."""

from collections.abc import Mapping
from datetime import datetime

from microcast.core.forecast import Fault
from microcast.core.times import Span, from_stored, to_stored
from microcast.store.database import Connection

BELIEVED_HOURS = "(FROM hourly ANTI JOIN doubted_hours USING (time))"
"""For SQL, in place of the hourly table."""


def load_doubted_hours(db: Connection, span: Span) -> dict[datetime, Fault]:
    sql = "SELECT time, fault FROM doubted_hours WHERE time BETWEEN ? AND ? ORDER BY time"
    return {from_stored(time): fault for time, fault in db.execute(sql, [*map(to_stored, span)]).fetchall()}


def replace_doubted_hours(db: Connection, span: Span, faults: Mapping[datetime, Fault]) -> None:
    """Nothing is written unless the judgement has changed."""
    if faults != load_doubted_hours(db, span):
        db.execute("DELETE FROM doubted_hours WHERE time BETWEEN ? AND ?", [*map(to_stored, span)])
        db.execute(
            "INSERT INTO doubted_hours SELECT unnest(?::TIMESTAMP[]), unnest(?::VARCHAR[])",
            [[*map(to_stored, faults)], [*faults.values()]],
        )
