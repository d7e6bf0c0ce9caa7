"""The 15-day outlooks as they were issued, one for each day. None is ever rewritten."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from numpy.typing import NDArray

from microcast.core.forecast import ExtremeKind
from microcast.store.arrays import fetch_columns
from microcast.store.database import Connection


class IssuedFigure(NamedTuple):
    date: date
    kind: ExtremeKind
    temperature: float
    low: float
    high: float
    raw: float | None
    normal: float | None


def has_issued_outlook(db: Connection, on: date) -> bool:
    return bool(db.execute("SELECT 1 FROM issued_outlooks WHERE issued_on = ? LIMIT 1", [on]).fetchall())


def add_issued_outlook(db: Connection, on: date, figures: Sequence[IssuedFigure]) -> None:
    if not has_issued_outlook(db, on):
        rows = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * len(figures))
        db.execute(f"INSERT INTO issued_outlooks VALUES {rows}", [value for each in figures for value in (on, *each)])


def load_issued_outlooks(db: Connection, first: date, last: date) -> dict[str, NDArray[Any]]:
    """The figures about the days from `first` to `last`, each with its `days_ahead`."""
    return fetch_columns(
        db,
        """
        SELECT date::TIMESTAMP AS date, date - issued_on AS days_ahead, kind = 'low' AS is_low,
            temperature, low, high, raw, normal
        FROM issued_outlooks WHERE date BETWEEN ? AND ?
        """,
        [first, last],
    )
