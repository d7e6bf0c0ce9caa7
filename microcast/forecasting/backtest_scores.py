"""What a backtest gained, by lead and beside each member."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microcast.core.series import ONE_HOUR, Floats
from microcast.core.variables import LEADS
from microcast.forecasting.forecaster import Batch
from microcast.scoring.bootstrap import Gain, gain_interval
from microcast.scoring.metrics import mae, mean


@dataclass(frozen=True)
class BacktestScores:
    issues: int
    errors: dict[str, Floats]
    """Each forecaster's MAE at each lead and then over all leads, on the same hours."""
    gain: Gain
    coverage: float
    stitched_share: float
    tuned_share: float
    """Of the issues. For the others, the tuned LSTM's column holds the prior's forecast, which served in its place."""


def score_backtest(batches: Sequence[Batch]) -> BacktestScores:
    def joined(field: str) -> Floats:
        return np.concatenate([getattr(batch, field) for batch in batches])

    def member(name: str) -> Floats:
        stand_in = "prior" if name == "tuned" else "raw"
        return np.concatenate([batch.members.get(name, batch.members[stand_in]) for batch in batches])

    # Persistence needs a reading at the issue, so issues without one are left out for all.
    scored = ~np.isnan(joined("current")) & ~np.isnan(joined("observed")).all(axis=1)
    observed = np.where(scored[:, None], joined("observed"), np.nan)
    forecasts = {"microcast": joined("temperature"), "raw": member("raw"), "persistence": joined("current")[:, None]}
    forecasts |= {name: member(name) for name in batches[-1].members}
    times = np.concatenate([batch.issued_at for batch in batches])[:, None] + np.arange(1, LEADS + 1) * ONE_HOUR
    inside = (joined("low") <= observed) & (observed <= joined("high"))
    tuned = np.concatenate([np.full(len(batch.issued_at), "tuned" in batch.members) for batch in batches])
    return BacktestScores(
        int(scored.sum()),
        {name: np.append(mae(values, observed, axis=0), mae(values, observed)) for name, values in forecasts.items()},
        gain_interval(forecasts["microcast"] - observed, forecasts["raw"] - observed, times),
        mean(np.where(np.isnan(observed), np.nan, inside)),
        mean(joined("stitched")[scored]),
        mean(tuned[scored]),
    )
