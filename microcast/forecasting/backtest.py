"""Walking through the past as the daemon would have: an issue every hour, refitted now and then on the past alone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime

import numpy as np

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.series import ONE_HOUR, Series, from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, floor_hour
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.backtest_scores import BacktestScores, score_backtest
from microcast.forecasting.features.inputs import History
from microcast.forecasting.forecaster import LOOK_BACK, Batch, forecast_hours
from microcast.forecasting.history import load_history
from microcast.forecasting.members.maximus import load_reanalysis
from microcast.forecasting.members.networks import Networks
from microcast.forecasting.registry import TRAINING_SPAN
from microcast.forecasting.training import retrain
from microcast.store.arrays import EARLIEST
from microcast.store.database import reading, writing
from microcast.store.forecasts import add_forecasts, replace_backtest
from microcast.store.model_rows import overlap

DEFAULT_SPAN = 90 * DAY

_BATCH_HOURS = 180 * 24
"""Bounds the memory that a long stretch without refitting takes."""


def run_backtest(
    history: History, settings: Settings, start: datetime, refit_days: int, reanalysis: Series | None = None
) -> Iterator[Batch]:
    """From `start` to the end of `history`, a stretch at a time."""
    networks: Networks = {}
    end = history.station.time[-1] + ONE_HOUR
    for refit in np.arange(to_stamp(floor_hour(start)), end, 24 * refit_days * ONE_HOUR):
        with suppress(NotEnoughDataError):
            known = history.since(refit - np.timedelta64(TRAINING_SPAN)).until(refit)
            networks = retrain(known, networks, settings, reanalysis).networks
        next_refit = min(refit + 24 * refit_days * ONE_HOUR, end)
        for first in np.arange(max(refit, history.station.time[0]), next_refit, _BATCH_HOURS * ONE_HOUR):
            last = min(first + _BATCH_HOURS * ONE_HOUR, next_refit) - ONE_HOUR
            stretch = history.since(first - np.timedelta64(LOOK_BACK)).until(last + WINDOW_HOURS * ONE_HOUR)
            yield forecast_hours(stretch, networks, first, last, settings.training.method)


def backtest_home(
    home: Home,
    settings: Settings,
    now: datetime,
    start: datetime | None,
    refit_days: int,
    on_progress: Callable[[float], object] = lambda share: None,
) -> tuple[list[Forecast], BacktestScores]:
    """Backtest the stored data, and keep the forecasts for the app and the report."""
    with reading(home) as db:
        both = overlap(db, settings.forecast.model, settings.history_start(EARLIEST), now)
    if not both.hours:
        raise NotEnoughDataError(
            f"No stored hour has both a reading and {settings.model_label}.",
            "Run `microcast import` for your station's files, and `microcast backfill` for the weather model.",
        )
    start = start or max(both.first, both.last + HOUR - DEFAULT_SPAN)
    history = load_history(home, settings, start - TRAINING_SPAN, both.last)
    reanalysis = load_reanalysis(home, settings, fetch=False) if settings.uses_maximus else None
    batches = []
    for batch in run_backtest(history, settings, start, refit_days, reanalysis):
        if len(batch.issued_at):
            batches.append(batch)
            on_progress((from_stamp(batch.issued_at[-1]) - start + HOUR) / (both.last - start + HOUR))
    if not batches:
        raise NotEnoughDataError(
            f"There is nothing to backtest from {start:%Y-%m-%d}: readings and {settings.model_label} overlap "
            f"from {both.first:%Y-%m-%d} to {both.last:%Y-%m-%d}.",
            "Choose a day between them, or run `microcast backfill`.",
        )
    forecasts = [forecast for batch in batches for forecast in batch.forecasts(settings.forecast.model, "backtest")]
    with writing(home) as db:
        replace_backtest(db, [])
        add_forecasts(db, forecasts, "backtest")
    return forecasts, score_backtest(batches)
