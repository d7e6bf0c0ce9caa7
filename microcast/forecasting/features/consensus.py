"""Several weather models as one, which is what the members correct.

With one model, the consensus is that model. With more, a cell's value is Σ w_m · (x_m - o_m) / Σ w_m over the models
that cover it. The weight w_m comes from the model's record at this station. The offset o_m is how far it usually lies
from the others at that time of day, so that the consensus does not jump when a model is late or its run ends.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from microcast.core.series import ONE_HOUR, Floats, filled, hour_stamps
from microcast.core.variables import TEMPERATURE, Variable
from microcast.forecasting.features.inputs import Inputs, to_learned
from microcast.forecasting.lessons import Lessons, Memory, place_in_day, sum_of_days_before

MEMORY = Memory(half_life=15, days=30)

SHARPNESS = 4
"""A weight is the typical error to the minus this power. Models share much of their error, so 2 would be too even."""

UNPROVEN = 1.15
"""A model without a record is taken to have this many times the best one's error, as if seen for a day."""

OUTLIER = 6.0
"""A value this far from the reference's has half its weight, and one twice as far has almost none."""

JITTER = 1.6
"""A model whose gap to the reference changes by this many °C an hour has half its weight. Real ones stay below."""

HEEDED_FROM = 0.15
"""Below this part of the largest share, a model's departures fade too, or the regressions would fit its noise."""


def learn_consensus(lessons: Lessons, variable: Variable, errors: Floats) -> None:
    """`errors` is (days, 24, models), of the station minus each model's newest run."""
    # The change since the same hour yesterday leaves out the errors that repeat, which the habits remove anyway.
    changes = np.abs(np.diff(errors, axis=0, prepend=np.nan))
    total, hours = (sum_of_days_before(part.sum(axis=1), MEMORY) for part in (filled(changes), ~np.isnan(changes)))
    best = np.where(hours > 0, total / hours.clip(1e-9), np.inf).min(axis=1, keepdims=True)
    weights = ((total + 24 * UNPROVEN * np.where(np.isinf(best), 1, best + 0.01)) / (hours + 24)) ** -SHARPNESS

    total, days = (sum_of_days_before(part, MEMORY) for part in (filled(errors), ~np.isnan(errors)))
    bias, trust = total / days.clip(1e-9), days / (days + 1) * (hours[:, None] > 0)
    shares = weights[:, None] * trust
    common = (shares * bias).sum(axis=2, keepdims=True) / shares.sum(axis=2, keepdims=True).clip(1e-30)
    lessons.tables[f"{variable.name}.model_weights"] = weights.astype(np.float32)
    lessons.tables[f"{variable.name}.model_offsets"] = (trust * (common - bias)).astype(np.float32)


@dataclass(frozen=True)
class Consensus:
    """Of one variable, in its learned units. Arrays are (issues, hours), or (models, issues, hours)."""

    inputs: Inputs
    variable: Variable
    shares: Floats
    """Each model's part in each cell. They sum to 1 where any model has a value."""
    value: Floats
    departures: Floats
    """Each model, less its offset, minus the consensus; 0 where it is absent."""

    @cached_property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt((self.shares * self.departures**2).sum(axis=0)))

    def mean(self, values: Floats) -> Floats:
        """Of any other quantity with the same shares, among the models that have it."""
        if len(values) == 1:
            return np.asarray(values[0])
        shares = self.shares * ~np.isnan(values)
        total = shares.sum(axis=0)
        return np.asarray((shares * filled(values)).sum(axis=0) / np.where(total > 0, total, np.nan))

    def hours_since_run(self) -> Floats:
        """From the arrival of each hour's runs to that hour; NaN for stitched rows."""
        return self.mean(((hour_stamps(self.inputs.hours) - self.inputs.available_at) / ONE_HOUR).astype(np.float32))

    def revisions(self, runs: int) -> list[Floats]:
        """How far the models have moved since each of this many runs before, newest first."""
        inputs, variable = self.inputs, self.variable
        newest, moves = to_learned(variable, inputs.models(variable.model_name)), []
        for _ in range(runs):
            inputs = inputs.earlier()
            moves.append(self.mean((newest - to_learned(variable, inputs.models(variable.model_name))).clip(-4, 4)))
        return moves


def build_consensus(inputs: Inputs, variable: Variable, lessons: Lessons) -> Consensus:
    offsets = lessons.on(f"{variable.name}.model_offsets", inputs.days, place_in_day(inputs.hours))
    values = to_learned(variable, inputs.models(variable.model_name)) - np.moveaxis(offsets, -1, 0)
    weights = np.moveaxis(lessons.on(f"{variable.name}.model_weights", inputs.days), -1, 0) * ~np.isnan(values)
    temperatures, apart = inputs.models(TEMPERATURE.model_name), filled(values - values[0])
    jitter = np.abs(filled(np.diff(temperatures - temperatures[0], axis=-1))).mean(axis=-1, keepdims=True)
    weights /= (1 + np.square(np.square(apart / OUTLIER))) * (1 + (jitter / JITTER) ** 10)
    total = weights.sum(axis=0)
    shares = weights / np.where(total > 0, total, 1)
    value = np.where(total > 0, (shares * filled(values)).sum(axis=0), np.float32(np.nan))
    heeded = np.minimum(shares / np.maximum(HEEDED_FROM * shares.max(axis=0), 1e-9), 1)
    return Consensus(inputs, variable, shares, value, heeded * filled(values - value).clip(-OUTLIER, OUTLIER))
