from types import SimpleNamespace

import numpy as np
import pytest

from microcast.core.series import ONE_HOUR
from microcast.forecasting.backtest_scores import score_backtest
from microcast.presentation.backtest_text import render_backtest
from microcast.presentation.score_text import verdict
from microcast.scoring.totals import total
from microcast.scoring.windows import Windows


@pytest.mark.parametrize("leads", [1, 12, 48])
def test_a_backtest_gets_the_scores_and_verdict_of_live_forecasts(settings, leads):
    origin = np.datetime64("2026-05-01T00", "s") + np.arange(240) * ONE_HOUR
    observed, miss = np.random.default_rng(0).normal(size=(2, 240, leads))
    ours, raw, stitched = observed + 2 * miss, observed + miss, np.zeros(240, bool)
    grids = {"temperature": ours, "low": ours - 1, "high": ours + 1, "observed": observed, "stitched": stitched}
    live = total(Windows(origin, stitched, ours, ours - 1, ours + 1, raw, observed), settings.site.timezone)
    current = np.where(np.arange(240) % 5 == 1, np.nan, 0)
    backtest = score_backtest([SimpleNamespace(issued_at=origin, members={"raw": raw}, current=current, **grids)])

    assert (len(live.by_lead), live.won, live.best.complete) == (leads, 0, True)
    assert (backtest.issues, backtest.gain, backtest.coverage) == (240, live.gain, live.band_coverage)
    assert backtest.errors["persistence"][-1] == pytest.approx(abs(observed).mean())
    shown = render_backtest(backtest, settings).renderables[1].plain
    assert shown == verdict(live, settings) == "microcast lost to ICON-D2, with 100 % larger misses."
