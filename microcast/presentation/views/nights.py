"""The track record of a month, a year and all time."""

from dataclasses import replace

from microcast.core.forecast import Kind
from microcast.presentation.views.context import ViewContext
from microcast.scoring.nights import TrackRecord, load_track_record
from microcast.store.arrays import EARLIEST

PERIODS = {"Month": 30, "Year": 365, "All": None}
"""In nights."""


def load_nights(context: ViewContext, kind: Kind | None = None) -> TrackRecord:
    """Every night. Unless `kind` says otherwise, a backtest stands in while there are no live ones."""
    with context.reading() as db:
        record = load_track_record(db, context.settings, kind or "live", EARLIEST, context.now)
        if record.nights or kind:
            return record
        replayed = load_track_record(db, context.settings, "backtest", EARLIEST, context.now)
    return replayed if replayed.nights else record


def latest(record: TrackRecord, period: str) -> TrackRecord:
    """One of `PERIODS`, up to the record's last night: a backtest may have ended long ago."""
    if (length := PERIODS[period]) is None:
        return record
    last = record.nights[-1].date
    return replace(record, nights=tuple(night for night in record.nights if (last - night.date).days < length))
