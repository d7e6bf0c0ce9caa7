"""The nights and days for which a warning reached the owner."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from microcast.core.forecast import ExtremeKind
from microcast.core.times import from_stored, to_stored
from microcast.store.database import Connection


class SentWarning(NamedTuple):
    kind: ExtremeKind
    """`low` for frost, and `high` for heat."""
    date: date
    """A night bears its morning's date."""
    threshold: float
    sent_at: datetime
    """For a later night of an unbroken spell, this is when the spell was announced."""


def add_warnings(db: Connection, warnings: Iterable[SentWarning]) -> None:
    """Only the first warning of a night and threshold is kept, so adding one twice does no harm."""
    for kind, day, threshold, sent_at in warnings:
        db.execute(
            """
            INSERT INTO warnings SELECT $1, $2, $3, $4
            WHERE NOT EXISTS (FROM warnings WHERE extreme = $1 AND date = $2 AND threshold = $3)
            """,
            [kind, day, threshold, to_stored(sent_at)],
        )


def load_warnings(db: Connection, kind: ExtremeKind, first: date, last: date) -> list[SentWarning]:
    """From `first` to `last` inclusive, by date and then in the order of sending."""
    rows = db.execute(
        "SELECT date, threshold, sent_at FROM warnings WHERE extreme = ? AND date BETWEEN ? AND ? ORDER BY 1, 3, 2",
        [kind, first, last],
    ).fetchall()
    return [SentWarning(kind, day, threshold, from_stored(sent_at)) for day, threshold, sent_at in rows]
