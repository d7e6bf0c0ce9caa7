"""What a backtest gained, by lead and beside each member."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from microcast.core.series import Floats, hour_stamps
from microcast.core.variables import HORIZON, TEMPERATURE, VARIABLES, WINDOW_HOURS
from microcast.forecasting.batch import Batch
from microcast.forecasting.blend import MEMBERS
from microcast.forecasting.features.inputs import PAST_HOURS
from microcast.scoring.metrics import mae, mean
from microcast.scoring.totals import Skill, score
from microcast.scoring.windows import Windows

FIRST_HOURS, LATER_HOURS = range(1, WINDOW_HOURS + 1), range(WINDOW_HOURS + 1, HORIZON + 1)


@dataclass(frozen=True)
class Scored:
    """What the scores need of a batch."""

    windows: dict[str, Windows]
    """For each variable that was forecast, with every lead."""
    members: Floats
    current: Floats
    """The station's temperature at each issue."""

    @classmethod
    def of(cls, batch: Batch) -> Self:
        inputs, windows = batch.inputs, {}
        hindsight = replace(inputs, history=inputs.history.in_hindsight())
        for variable in (each for each in VARIABLES if each.name in batch.estimates):
            (value, low, high), raw = batch.estimates[variable.name], batch.reference[variable.name]
            observed = np.where(np.isnan(value + raw), np.float32(np.nan), hindsight.outcomes(variable.outcome))
            stitched = inputs.stitched[:, PAST_HOURS]
            windows[variable.name] = Windows(hour_stamps(inputs.origins), stitched, value, low, high, raw, observed)
        return cls(windows, batch.members, inputs.measured(TEMPERATURE)[:, -1])


@dataclass(frozen=True)
class BacktestScores:
    issues: int
    errors: dict[range, dict[str, float]]
    """For single leads and for spans of leads, each forecaster's MAE on the same hours."""
    skill: Skill
    """Of the temperature in the first 12 hours."""
    others: dict[str, Skill]
    """Of each other variable in the first 12 hours."""
    stitched_share: float
    tuned_share: float
    """The share of issues with a fine-tuned LSTM. For the others its column holds the pretrained network's forecast."""


def score_backtest(parts: Sequence[Scored]) -> BacktestScores:
    windows = {
        name: _joined([part.windows[name] for part in parts if name in part.windows])
        for name in dict.fromkeys(name for part in parts for name in part.windows)
    }
    temperature = windows.pop(TEMPERATURE.name)
    members = dict(zip(MEMBERS, np.moveaxis(np.concatenate([part.members for part in parts]), -1, 0), strict=True))
    has_tuned = ~np.isnan(members["tuned"][:, 0])
    members = {name: values for name, values in members.items() if not np.isnan(values).all()}
    for name, stand_in in (("tuned", "prior"), ("maximus", "raw")):
        if name in members:
            members[name] = np.where(np.isnan(members[name][:, :1]), members[stand_in], members[name])
    # While the station is silent, persistence keeps the last reading, so that it is scored on the same hours.
    current = np.concatenate([part.current for part in parts])
    last_reading = current[np.maximum.accumulate(np.where(np.isnan(current), 0, np.arange(len(current))))]
    persistence = np.broadcast_to(last_reading[:, None], temperature.raw.shape)
    forecasts = {"microcast": temperature.value, "raw": temperature.raw, "persistence": persistence} | members

    spans = [*(range(lead, lead + 1) for lead in (*FIRST_HOURS, 18, 24, 36, 48)), FIRST_HOURS, LATER_HOURS]
    errors = {
        leads: {name: mae(_at(leads, values), _at(leads, temperature.observed)) for name, values in forecasts.items()}
        for leads in spans
        if not np.isnan(_at(leads, temperature.observed)).all()
    }
    first_hours = _first_hours(temperature)
    scored = first_hours.hours > 0
    others = {name: score(_first_hours(each)) for name, each in windows.items() if each.hours.any()}
    shares = mean(temperature.stitched[scored]), mean(has_tuned[scored])
    return BacktestScores(int(scored.sum()), errors, score(first_hours), others, *shares)


def _at(leads: range, values: Floats) -> Floats:
    return values[:, leads.start - 1 : leads.stop - 1]


def _first_hours(windows: Windows) -> Windows:
    grids = windows.value, windows.low, windows.high, windows.raw, windows.observed
    return Windows(windows.origin, windows.stitched, *(_at(FIRST_HOURS, grid) for grid in grids))


def _joined(parts: Sequence[Windows]) -> Windows:
    return Windows(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Windows)))
