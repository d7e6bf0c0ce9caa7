import statistics
from datetime import UTC, datetime

import numpy as np
import pytest

from microcast.core.series import Series, to_stamp
from microcast.core.times import HOUR
from microcast.scoring.scorecards import window_scores
from microcast.scoring.totals import total
from microcast.scoring.windows import load_windows
from microcast.store.arrays import EARLIEST
from microcast.store.database import reading, writing
from microcast.store.forecasts import add_forecasts
from microcast.store.readings import add_readings
from tests.support.garden import NOW, forecast_at, model, ours, plant, station

# 20:00 in the garden's zone.
EVENING = datetime(2026, 11, 8, 19, tzinfo=UTC)


def windows_of(home, settings, end=NOW, kind="live"):
    with reading(home) as db:
        return load_windows(db, settings, kind, EARLIEST, end)


def test_a_scorecard_matches_a_calculation_by_hand(garden, settings):
    with reading(garden) as db:
        card = {name: column.item() for name, column in window_scores(db, settings, *[EVENING + HOUR] * 2).items()}
    hours = EVENING.timestamp() / 3600 + np.arange(1, 13)
    truth = station(hours)
    for side, forecast in (("microcast", ours(hours, np.arange(1, 13))), ("model", model(hours))):
        assert card[f"{side}_mae"] == pytest.approx(statistics.fmean(abs(forecast - truth)), abs=1e-5)
        assert card[f"{side}_mse"] == pytest.approx(statistics.fmean((forecast - truth) ** 2), abs=1e-5)
        assert card[f"{side}_bias"] == pytest.approx(statistics.fmean(forecast - truth), abs=1e-5)
        assert card[f"{side}_r"] == pytest.approx(statistics.correlation(forecast, truth), abs=1e-5)
    assert (card["kind"], card["hours"], card["complete"], card["winner"]) == ("live", 12, True, "microcast")


def test_nothing_after_the_end_is_scored(garden, settings):
    windows = windows_of(garden, settings, EVENING + 3 * HOUR)
    assert windows.hours[-4:].tolist() == [4, 3, 2, 1]
    assert windows.origin[-3] == to_stamp(EVENING)


def test_kinds_and_weather_models_are_kept_apart(garden, settings, configure):
    with writing(garden) as db:
        add_forecasts(db, [forecast_at(EVENING, lambda hour, lead: 40.0)], "backtest")
    assert windows_of(garden, settings).temperature.max() < 20
    assert windows_of(garden, settings, kind="backtest").temperature.tolist() == [[40.0] * 12]
    assert len(windows_of(garden, configure(forecast={"model": "icon_eu"}))) == 0


@pytest.mark.parametrize("seed", range(20))
def test_separate_windows_never_overlap_and_leave_no_room(planted, settings, seed):
    windows = windows_of(planted, settings)
    windows = windows.take((np.random.default_rng(seed).random(len(windows)) < (seed + 1) / 20) & (windows.hours == 12))
    chosen, every = (each.origin.astype(int) // 3600 for each in (windows.separate(settings.site.timezone), windows))
    assert np.diff(chosen).min() >= 12
    assert np.abs(every[:, None] - chosen).min(axis=1).max() < 12


def test_frost_hits_misses_and_false_alarms(home, settings):
    lows = {0: (-1, -1), 12: (-1, 1), 24: (1, -1), 36: (-2, 2), 48: (1, 1)}
    with writing(home) as db:
        for offset, (called, came) in lows.items():
            origin = EVENING - 96 * HOUR + offset * HOUR
            add_forecasts(db, [forecast_at(origin, lambda hour, lead, low=called: low + abs(lead - 6) / 4)])
            rows = [(origin + lead * HOUR, {"temperature": came + abs(lead - 6) / 4}) for lead in range(1, 13)]
            add_readings(db, Series.from_records(rows))
    totals = total(windows_of(home, settings), settings.site.timezone)
    assert totals.microcast_frost == (1, 1, 2)
    assert (totals.windows, totals.hours, totals.band_coverage) == (5, 60, pytest.approx(0.4))


def test_the_same_forecast_is_a_tie(home, settings):
    plant(home, days=7, predict=lambda hour, lead: model(hour))
    totals = total(windows_of(home, settings), settings.site.timezone)
    assert (totals.won, totals.lost, totals.gain) == (0, 0, (0, 0, 0))
    assert totals.tied > 10
