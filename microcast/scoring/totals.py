"""The scores of a whole span. The app and every format of the report show these."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Kind
from microcast.core.series import Floats
from microcast.core.times import HOUR
from microcast.scoring import metrics
from microcast.scoring.bootstrap import Gain, gain_interval
from microcast.scoring.scorecards import Scorecard, Scores, scorecard, winners
from microcast.scoring.windows import Windows
from microcast.store.arrays import EARLIEST
from microcast.store.database import Connection
from microcast.store.scores import last_scored_hour


class Errors(NamedTuple):
    """The MAE of microcast and of the weather model, on some part of the span."""

    microcast: float
    model: float


class FrostCalls(NamedTuple):
    hits: int
    misses: int
    false_alarms: int


@dataclass(frozen=True)
class Skill:
    """How microcast compares with the weather model. Live forecasts and backtests are both judged by this."""

    microcast: Scores
    model: Scores
    gain: Gain
    band_coverage: float
    by_lead: list[Errors]


@dataclass(frozen=True)
class Totals(Skill):
    """Counts of windows, frosts, the best and the worst rest on complete windows that do not overlap."""

    hours: int
    """The number of clock hours scored, each of which is forecast once at every lead."""
    stitched: bool
    won: int
    lost: int
    tied: int
    best: Scorecard | None
    worst: Scorecard | None
    microcast_frost: FrostCalls
    model_frost: FrostCalls

    @property
    def windows(self) -> int:
        return self.won + self.lost + self.tied


def score(windows: Windows) -> Skill:
    """Score windows of any number of leads. Every figure is NaN if no hour was observed."""
    scored = ~np.isnan(windows.observed)
    observed, ours, theirs = windows.observed[scored], windows.temperature[scored], windows.raw[scored]
    by_lead = (metrics.mae(grid, windows.observed, axis=0).tolist() for grid in (windows.temperature, windows.raw))
    return Skill(
        microcast=Scores.of(ours, observed),
        model=Scores.of(theirs, observed),
        gain=gain_interval(ours - observed, theirs - observed, windows.valid_time[scored]),
        band_coverage=metrics.mean((windows.low[scored] <= observed) & (observed <= windows.high[scored])),
        by_lead=list(map(Errors, *by_lead)),
    )


def total(windows: Windows, zone: ZoneInfo) -> Totals | None:
    """Return the skill with the counts of windows and frosts, or None if no hour is scored."""
    times = windows.valid_time[~np.isnan(windows.observed)]
    if not len(times):
        return None
    separate = windows.separate(zone)
    mae, model_mae = (metrics.mae(grid, separate.observed, axis=1) for grid in (separate.temperature, separate.raw))
    winner = winners(mae, model_mae).tolist()
    return Totals(
        **vars(score(windows)),
        hours=int(np.count_nonzero(np.bincount((times - times.min()).view(np.int64) // 3600))),
        stitched=bool(windows.stitched[windows.hours > 0].any()),
        won=winner.count("microcast"),
        lost=winner.count("model"),
        tied=winner.count("tie"),
        best=scorecard(separate, int(np.argmax(model_mae - mae))) if winner else None,
        worst=scorecard(separate, int(np.argmin(model_mae - mae))) if winner else None,
        microcast_frost=_frost_calls(separate.temperature, separate.observed),
        model_frost=_frost_calls(separate.raw, separate.observed),
    )


def errors(windows: Windows) -> Errors:
    return Errors(metrics.mae(windows.temperature, windows.observed), metrics.mae(windows.raw, windows.observed))


def largest(rows: Iterable[Errors]) -> float:
    """Return the largest error, which sets the scale of the bars."""
    return max((value for row in rows for value in row if value > 0), default=1)


def _frost_calls(forecast: Floats, observed: Floats) -> FrostCalls:
    called, came = (forecast < 0).any(axis=1), (observed < 0).any(axis=1)
    return FrostCalls(*(int(cases.sum()) for cases in (called & came, ~called & came, called & ~came)))


def choose_scores(
    db: Connection, settings: Settings, start: datetime, end: datetime, kind: Kind | None = None
) -> tuple[Kind, datetime]:
    """Which scores to show for a span, and where the span should end if it is free to move.

    Unless `kind` says otherwise they are the live ones; a backtest stands in while there are none. A backtest
    may have ended long ago, and then its own last days are of more use than an empty page.
    """

    def last(kind: Kind, since: datetime) -> datetime | None:
        return last_scored_hour(db, kind, settings.forecast.model, since, end)

    if kind == "live" or (kind is None and last("live", start)):
        return "live", end
    if last("backtest", start):
        return "backtest", end
    if (ended := last("backtest", EARLIEST)) and (kind or not last("live", EARLIEST)):
        return "backtest", ended + HOUR
    return kind or "live", end
