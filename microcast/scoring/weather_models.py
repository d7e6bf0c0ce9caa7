"""Each weather model's own error at the station, uncorrected, as of when its rows were available."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.runs import Runs
from microcast.core.series import Floats, Integers, Mask, hour_numbers, hour_stamps, to_stamp
from microcast.core.times import Span
from microcast.core.variables import HORIZON, WINDOW_HOURS
from microcast.scoring.metrics import mean
from microcast.store.companions import stored_companions
from microcast.store.database import Connection
from microcast.store.model_rows import load_model_rows
from microcast.store.scores import load_observed

_FIRST_HOURS = np.arange(1, WINDOW_HOURS + 1)
_DAY_TWO = np.arange(25, HORIZON + 1)


class ModelError(NamedTuple):
    """In °C, over the cases that the model shares with the reference, or over all of its own if it shares none.

    A case is an hour with an observation, as the model gave it at a whole hour some leads before.
    """

    hours: int
    """How many hours those cases are about."""
    mae: float
    bias: float
    """Positive when the model is too warm."""
    reference_mae: float
    """Over the same cases, so that the two compare fairly. NaN if they share none."""
    stitched: bool
    """Some of its values come from a stitched series, which is fresher than a live run."""


@dataclass(frozen=True)
class ModelScore:
    model: str
    first_hours: ModelError
    """Leads 1 to 12."""
    day_two: ModelError
    """Leads 25 to 48. Stitched rows say nothing of these, and are left out."""


def score_weather_models(db: Connection, settings: Settings, span: Span) -> list[ModelScore]:
    """The reference first, then each companion, for `backtest` and the report. A model without a case is left out."""
    observed = load_observed(db, *span)
    observed = observed.take(observed.time < to_stamp(span.end))
    hours, scores = hour_numbers(observed.time), []
    reference: list[Floats] = []
    for model in (settings.forecast.model, *stored_companions(db, settings.forecast, span)):
        runs = Runs(load_model_rows(db, model, *span, variables=["temperature_2m"]))
        first, stitched = _errors(runs, hours, observed["observed"], _FIRST_HOURS)
        later, hindsight = _errors(runs, hours, observed["observed"], _DAY_TWO)
        later[hindsight] = np.nan
        reference = reference or [first, later]
        score = ModelScore(model, _summary(first, reference[0], stitched), _summary(later, reference[1], hindsight))
        if score.first_hours.hours or score.day_two.hours:
            scores.append(score)
    return scores


def _errors(runs: Runs, hours: Integers, observed: Floats, leads: Integers) -> tuple[Floats, Mask]:
    """(hours, leads) of model minus station, and of whether the row belongs to no run."""
    rows = runs.newest(hours[:, None], hour_stamps(hours[:, None] - leads))
    return runs.column("temperature_2m")[rows] - observed[:, None], np.isnat(runs.available_at)[rows]


def _summary(errors: Floats, reference: Floats, stitched: Mask) -> ModelError:
    cases = ~np.isnan(errors)
    if (shared := cases & ~np.isnan(reference)).any():
        cases = shared
    own = errors[cases]
    hours = int(cases.any(axis=1).sum())
    return ModelError(hours, mean(abs(own)), mean(own), mean(abs(reference[cases])), bool(stitched[cases].any()))
