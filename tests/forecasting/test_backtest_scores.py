import numpy as np
import pytest

from microcast.core.series import ONE_HOUR
from microcast.forecasting.backtest_scores import FIRST_HOURS, LATER_HOURS, Scored, score_backtest
from microcast.forecasting.blend import MEMBERS
from microcast.presentation.score_text import verdict
from microcast.scoring.totals import score
from microcast.scoring.windows import Windows


def test_a_backtest_gets_the_scores_and_verdict_of_live_forecasts(settings):
    origin = np.datetime64("2026-05-01T00", "s") + np.arange(240) * ONE_HOUR
    observed, miss = np.random.default_rng(0).normal(size=(2, 240, 48))
    ours, raw, stitched = observed + miss * np.repeat([2, 0.5], [12, 36]), observed + miss, np.zeros(240, bool)
    grids = ours, ours - 1, ours + 1, raw, observed
    live = score(Windows(origin, stitched, *(grid[:, :12] for grid in grids)))
    members = np.stack([raw if name == "raw" else np.nan * raw for name in MEMBERS], axis=-1)
    current = np.where(np.arange(240) % 5 == 1, np.nan, 0)
    backtest = score_backtest([Scored({"temperature": Windows(origin, stitched, *grids)}, members, current)])

    assert (backtest.issues, backtest.skill) == (240, live)
    assert verdict(backtest.skill, settings) == "microcast lost to ICON-D2, with 100 % larger misses."
    assert backtest.errors[FIRST_HOURS]["persistence"] == pytest.approx(abs(observed[:, :12]).mean())
    assert backtest.errors[LATER_HOURS]["microcast"] == pytest.approx(backtest.errors[LATER_HOURS]["raw"] / 2)
    assert list(backtest.errors[FIRST_HOURS]) == ["microcast", "raw", "persistence"]
