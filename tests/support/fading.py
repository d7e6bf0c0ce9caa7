"""The 15-day outlook walked forward on simulated forecasts whose skill fades, for a test and for a benchmark."""

from datetime import time

import numpy as np

from microcast.config import Settings
from microcast.core.series import Series
from microcast.outlook.correction import offset
from microcast.outlook.evidence import Stored, weigh_evidence
from microcast.outlook.model_days import HIGH, LOW
from microcast.scoring.metrics import mae, mean
from tests.support.climate import in_a_hollow, long_forecasts, weather

SETTINGS = {"site": {"latitude": 46.6, "longitude": 15.9, "elevation": 290, "timezone": "Europe/Ljubljana"}}


def walk_forward(days, half_skill_days, seed):
    """From a new station's first day, with ten years of reanalysis. Each figure is for days 1 to 15, lows and highs."""
    region = weather("2010-01-01", 3650 + days + 15, seed=seed)
    forecasts = long_forecasts(region, days, half_skill_days=half_skill_days, seed=seed)
    first, last = (forecasts[n].available_at[0] for n in (0, -1))
    stored = Stored(
        in_a_hollow(region, seed=seed).take(region.time >= first),
        Series(region.time, {"temperature": region["temperature"]}),
        [],
        forecasts,
    )
    evidence = weigh_evidence(stored, Settings(**SETTINGS), first.item().date(), last.item().date(), time(9))
    [model] = evidence.long.values()

    def shown(values):
        return values[:, :15, [LOW, HIGH]].transpose(0, 2, 1).reshape(-1, 15)

    raw, ours = shown(model.ahead), shown(evidence.corrected.temperature)
    outcomes = np.where(np.isnan(raw), np.nan, shown(evidence.issues.outcomes))
    inside = np.abs(ours - outcomes) <= shown(evidence.corrected.margin)
    return {
        "outlook": mae(ours, outcomes, axis=0),
        "model": mae(raw, outcomes, axis=0),
        "model less its offset": mae(shown(model.ahead + offset(evidence.issues, model)[:, None]), outcomes, axis=0),
        "normal": mae(shown(evidence.normal), outcomes, axis=0),
        "band held": mean(np.where(np.isnan(outcomes), np.nan, inside), axis=0),
    }
