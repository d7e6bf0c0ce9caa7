"""What a backtest gained, by lead and beside each member."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microcast.core.series import Floats
from microcast.forecasting.forecaster import Batch
from microcast.scoring.bootstrap import Gain
from microcast.scoring.metrics import mae, mean
from microcast.scoring.totals import Skill, score
from microcast.scoring.windows import Windows


@dataclass(frozen=True)
class BacktestScores:
    issues: int
    errors: dict[str, Floats]
    """Each forecaster's MAE at each lead and then over all leads, on the same hours."""
    skill: Skill
    stitched_share: float
    tuned_share: float
    """The share of issues with a tuned LSTM. For the others its column holds the pretrained network's forecast."""

    @property
    def gain(self) -> Gain:
        return self.skill.gain

    @property
    def coverage(self) -> float:
        return self.skill.band_coverage


def score_backtest(batches: Sequence[Batch]) -> BacktestScores:
    def joined(field: str) -> Floats:
        return np.concatenate([getattr(batch, field) for batch in batches])

    def member(name: str) -> Floats:
        stand_in = "prior" if name == "tuned" else "raw"
        return np.concatenate([batch.members.get(name, batch.members[stand_in]) for batch in batches])

    origin = np.concatenate([batch.issued_at for batch in batches])
    stitched = np.concatenate([batch.stitched for batch in batches])
    observed, current = joined("observed"), joined("current")
    windows = Windows(origin, stitched, joined("temperature"), joined("low"), joined("high"), member("raw"), observed)
    scored = windows.hours > 0
    # While the station is silent, persistence keeps the last reading, so that it is scored on the same hours.
    last_reading = current[np.maximum.accumulate(np.where(np.isnan(current), 0, np.arange(len(current))))]
    forecasts = {"microcast": windows.value, "raw": windows.raw, "persistence": last_reading[:, None]}
    forecasts |= {name: member(name) for name in batches[-1].members}
    tuned = np.concatenate([np.full(len(batch.issued_at), "tuned" in batch.members) for batch in batches])
    return BacktestScores(
        int(scored.sum()),
        {name: np.append(mae(values, observed, axis=0), mae(values, observed)) for name, values in forecasts.items()},
        score(windows),
        mean(stitched[scored]),
        mean(tuned[scored]),
    )
