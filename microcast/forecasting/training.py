"""Fitting networks to a station, and deciding whether they replace the ones that serve."""

from dataclasses import dataclass, replace

import numpy as np

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError
from microcast.core.series import ONE_HOUR, Floats, Series, from_stamp, to_stamp
from microcast.core.times import HOUR
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.build import Features, build_features
from microcast.forecasting.features.habits import learn_habits
from microcast.forecasting.features.inputs import PAST_HOURS, SETTLING_HOURS, History, Inputs, build_inputs, outcomes
from microcast.forecasting.forecaster import RECORD
from microcast.forecasting.members.fine_tuning import tune_prior
from microcast.forecasting.members.lstm import Ensemble
from microcast.forecasting.members.maximus import Maximus, train_maximus
from microcast.forecasting.members.networks import Networks, Trained, prior
from microcast.forecasting.recency import OUTCOME_HOURS
from microcast.forecasting.registry import FEWEST_HOURS, HELD_OUT_HOURS
from microcast.learning.fitting import Examples, predict
from microcast.scoring.metrics import mae


@dataclass(frozen=True)
class Trial:
    """A new network against the one that served, on hours that neither had seen. Errors are MAE in °C."""

    member: str
    candidate_error: float
    serving_error: float

    @property
    def adopted(self) -> bool:
        """Also when nothing served before, which makes `serving_error` NaN."""
        return not self.candidate_error > self.serving_error and not np.isnan(self.candidate_error)


@dataclass(frozen=True)
class Retraining:
    networks: Networks
    trials: list[Trial]
    hours: int
    """How many the new networks learned from."""


def retrain(history: History, serving: Networks, settings: Settings, reanalysis: Series | None = None) -> Retraining:
    """`history` ends at the time of training. Its last week is kept from the new networks, to judge them by."""
    inputs = build_inputs(history, history.station.time[:-OUTCOME_HOURS])
    errors = outcomes(history, inputs) - inputs.raw[:, PAST_HOURS:]
    usable = inputs.complete & ~np.isnan(errors[:, 0])
    if usable.sum() < FEWEST_HOURS:
        raise NotEnoughDataError(
            f"Training needs {FEWEST_HOURS // 24} days of readings with the weather model beside them, "
            f"and there are {usable.sum() // 24}.",
            "The forecast works without it meanwhile. `microcast import` and `microcast backfill` add history.",
        )
    inputs, errors = inputs.take(usable), errors[usable]
    features = build_features(inputs, learn_habits(history))
    until = inputs.issued_at[-HELD_OUT_HOURS]
    learning = slice(int(np.searchsorted(inputs.issued_at, until - OUTCOME_HOURS * ONE_HOUR, side="right")))
    candidates: dict[str, Ensemble | Maximus] = {
        "tuned": tune_prior(Examples(features.take(learning).arrays, errors[learning]), settings.training)
    }
    # One that learned from reanalysis would come out the same again.
    if settings.uses_maximus and not ("maximus" in serving and serving["maximus"].network.on_reanalysis):
        seen = history.until(until - SETTLING_HOURS * ONE_HOUR)
        candidates["maximus"] = train_maximus(settings.maximus, seen, reanalysis)

    networks, trials = dict(serving), []
    held_out = slice(-HELD_OUT_HOURS, None)
    for member, network in candidates.items():
        candidate, old = Trained(network, from_stamp(until)), serving.get(member)
        trials.append(_judge(member, candidate, old, inputs.take(held_out), features.take(held_out), errors[held_out]))
        if trials[-1].adopted:
            networks[member] = replace(candidate, record=_record(old, until, inputs, features)) if old else candidate
    return Retraining(networks, trials, learning.stop)


def _judge(member: str, new: Trained, old: Trained | None, inputs: Inputs, features: Features, errors: Floats) -> Trial:
    after = new.corrections(inputs, features)
    before = old.corrections(inputs, features) if old else np.full_like(after, np.nan)
    if old:
        # After readings were removed, the old network may have been trained on some of these hours.
        errors = np.where((inputs.issued_at >= to_stamp(old.until))[:, None], errors, np.nan)
    if member == "tuned":
        # It never serves without the prior, so it is judged by what the two make together.
        starter = predict(prior(), features.arrays)[..., 0]
        after, before = (after + starter) / 2, (before + starter) / 2 if old else starter
    return Trial(member, mae(after, errors), mae(before, errors))


def _record(old: Trained, until: np.datetime64, inputs: Inputs, features: Features) -> Floats:
    record = np.full((RECORD // HOUR, WINDOW_HOURS), np.nan, np.float32)
    hours = (inputs.issued_at - until) // ONE_HOUR
    kept = (hours < 0) & (hours >= -len(record))
    record[hours[kept]] = old.corrections(inputs.take(kept), features.take(kept))
    return record
