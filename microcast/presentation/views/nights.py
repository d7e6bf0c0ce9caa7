"""The track record of a month, a year and all time."""

import math
from dataclasses import dataclass, replace

from microcast.core.forecast import Kind
from microcast.core.times import DAY
from microcast.presentation.views.context import ViewContext
from microcast.scoring.nights import TrackRecord, load_track_record
from microcast.store.arrays import EARLIEST

_MONTH = 30
PERIODS = {"Month": _MONTH, "Year": 365, "All": math.inf}
"""In nights."""


@dataclass(frozen=True)
class NightsView:
    kind: Kind
    periods: dict[str, TrackRecord]
    """Empty without a night. Each ends with the last night, since a backtest may have ended long ago."""
    is_whole: bool


def load_nights(context: ViewContext, kind: Kind | None, whole: bool) -> NightsView:
    """Unless `whole` is set, only the last month. Without `kind`, a backtest stands in while no night is live."""
    settings, start = context.settings, EARLIEST if whole else context.now - _MONTH * DAY
    with context.reading() as db:
        record = load_track_record(db, settings, kind or "live", start, context.now)
        if whole and not (record.nights or kind):
            replayed = load_track_record(db, settings, "backtest", start, context.now)
            record = replayed if replayed.nights else record
    loaded = [period for period, nights in PERIODS.items() if record.nights and (whole or nights == _MONTH)]
    return NightsView(record.kind, {period: _latest(record, PERIODS[period]) for period in loaded}, whole)


def _latest(record: TrackRecord, nights: float) -> TrackRecord:
    last = record.nights[-1].date
    return replace(record, nights=tuple(night for night in record.nights if (last - night.date).days < nights))
