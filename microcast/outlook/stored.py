"""An outlook as it was made, and the files that keep the latest of each range. It loads no heavy library."""

import datetime as dt
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from microcast.core.files import write_atomically
from microcast.core.home import Home

Range = Literal["day", "weeks", "year"]
Quantity = Literal["mean", "min", "max"]

TITLES: dict[Range, str] = {
    "day": "Next day's mean, minimum and maximum",
    "weeks": "Daily maximum for 15 days",
    "year": "Monthly means for 12 months",
}


class Point(BaseModel, frozen=True):
    """Temperatures are in °C. `low` and `high` bound the 80 % band."""

    date: dt.date
    """The local day, or the first day of the month."""
    quantity: Quantity
    temperature: float
    low: float
    high: float
    climatology: float


class Measured(BaseModel, frozen=True):
    date: dt.date
    quantity: Quantity
    temperature: float


class Outlook(BaseModel, frozen=True):
    range: Range
    made_at: dt.datetime
    points: tuple[Point, ...]
    """Three quantities of one day, 15 days or 12 months."""
    recent: tuple[Measured, ...] = ()
    """What led up to them, for the chart."""
    method: str
    """What made it, in words for the owner."""
    weights: dict[str, float]
    beats_climatology: bool
    verdict: str
    """A sentence on how it compares with climatology, free of units."""
    notes: tuple[str, ...]
    """Further sentences that must be shown with it, free of units."""
    metric: Literal["MAE", "RMSE"]
    scores: dict[str, float]
    """Each method's error in °C on the validation period; that of the outlook itself is under "served"."""
    seasons: dict[str, dict[str, float]]
    """The same scores for each season."""
    validated_from: dt.date
    validated_to: dt.date
    fingerprint: str
    """A hash of the data and settings from which it was made."""

    @property
    def title(self) -> str:
        return TITLES[self.range]

    def label(self, point: Point) -> str:
        """What a point is about, as in a table's first column."""
        if self.range == "year":
            return f"{point.date:%b %Y}"
        day = f"{point.date:%a} {point.date.day} {point.date:%b}"
        return f"{day}, {point.quantity}" if self.range == "day" else day


def _path(home: Home, name: Range) -> Path:
    return home.data / "outlooks" / f"{name}.json"


def save_outlook(home: Home, outlook: Outlook) -> None:
    write_atomically(_path(home, outlook.range), outlook.model_dump_json().encode())


def load_outlooks(home: Home) -> dict[Range, Outlook]:
    """The latest of each range that has been made, shortest first."""
    outlooks = {}
    for name in TITLES:
        # A damaged file counts as absent, since the next refresh makes it again.
        with suppress(FileNotFoundError, ValidationError):
            outlooks[name] = Outlook.model_validate_json(_path(home, name).read_bytes())
    return outlooks
