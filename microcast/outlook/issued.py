"""Keeps each day's 15-day outlook, and scores those kept by how many days ahead they looked."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import period_of
from microcast.core.home import Home
from microcast.core.times import DAY
from microcast.outlook.model_days import HIGH, LOW, measured_days
from microcast.outlook.present import KINDS
from microcast.outlook.record import load_hours
from microcast.outlook.stored import Outlook
from microcast.scoring.metrics import mae, mean
from microcast.store.database import Connection, reading, writing
from microcast.store.outlooks import IssuedFigure, add_issued_outlook, has_issued_outlook, load_issued_outlooks

SCORED_FOR = 365 * DAY


class DayAheadScore(NamedTuple):
    """Mean misses in °C, over lows and highs alike. They are NaN for what the outlooks did not have."""

    days_ahead: int
    days: int
    microcast: float
    model: float
    normal: float
    band_held: float


def keep_issued(home: Home, settings: Settings, outlook: Outlook, now: datetime) -> None:
    """A night or a day that has begun is left out, since readings would make its score look better."""
    zone = settings.site.timezone
    today = now.astimezone(zone).date()
    figures = [
        IssuedFigure(each.date, KINDS[each.quantity], each.temperature, each.low, each.high, each.raw, each.climatology)
        for each in (*outlook.lows, *outlook.points)
        if period_of(KINDS[each.quantity], each.date, zone).start >= now
    ]
    with reading(home) as db:
        if not figures or has_issued_outlook(db, today):
            return
    with writing(home) as db:
        add_issued_outlook(db, today, figures)


def score_issued(db: Connection, settings: Settings, now: datetime) -> list[DayAheadScore]:
    """Over the last year. Where most outlooks had a weather model or a normal, only those that had it count."""
    zone = settings.site.timezone
    today = now.astimezone(zone).date()
    issued = load_issued_outlooks(db, today - SCORED_FOR, today)
    if not len(issued["date"]):
        return []
    dates, rows = np.unique(issued["date"].astype("datetime64[D]"), return_inverse=True)
    measured = measured_days(load_hours(db, settings, now, years=1), dates, zone)
    outcomes = measured[rows, np.where(issued["is_low"], LOW, HIGH)]
    scores = []
    for days_ahead in np.unique(issued["days_ahead"]).tolist():
        scored = (issued["days_ahead"] == days_ahead) & np.isfinite(outcomes)
        compared = [name for name in ("raw", "normal") if mean(np.isfinite(issued[name][scored])) > 0.5]
        for name in compared:
            scored &= np.isfinite(issued[name])
        if scored.any():
            came = outcomes[scored]
            misses = (
                mae(issued[name][scored], came) if name in ("temperature", *compared) else np.nan
                for name in ("temperature", "raw", "normal")
            )
            ours, raw, normal = misses
            held = mean((issued["low"][scored] <= came) & (came <= issued["high"][scored]))
            scores.append(DayAheadScore(days_ahead, len(np.unique(rows[scored])), ours, raw, normal, held))
    return scores
