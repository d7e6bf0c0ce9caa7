"""Fitting networks to a station, and deciding whether they replace the ones that serve."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from microcast.config import Settings
from microcast.config.training import Training
from microcast.errors import NotEnoughDataError
from microcast.forecasting.features import build_features
from microcast.forecasting.fitting import Examples, Recipe, fit, predict
from microcast.forecasting.habits import learn_habits
from microcast.forecasting.inputs import PAST_HOURS, SETTLING_HOURS, History, build_inputs, outcomes
from microcast.forecasting.maximus import train_maximus
from microcast.forecasting.members import Network, Networks, Trained, maximus_corrections, prior, tuned_quantiles
from microcast.forecasting.network import Ensemble, quantile_loss
from microcast.forecasting.recency import OUTCOME_HOURS
from microcast.forecasting.registry import FEWEST_HOURS, HELD_OUT_HOURS
from microcast.scoring.metrics import mae
from microcast.series import ONE_HOUR, Floats, Series, from_stamp

FULL_EFFORT_HOURS = 24 * 240
"""With less history there are fewer and smaller steps, so that the prior is not tuned away by one spell of weather."""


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
    judging = slice(-HELD_OUT_HOURS, None)
    until = inputs.issued_at[judging][0]
    learning = slice(int(np.searchsorted(inputs.issued_at, until - OUTCOME_HOURS * ONE_HOUR, side="right")))
    held_inputs, held_features, held_errors = inputs.take(judging), features.take(judging), errors[judging]

    starter = predict(prior(), held_features.arrays)[..., 0]

    def beside_prior(trained: Trained[Ensemble] | None) -> Floats:
        """The tuned network never serves without the prior, so it is judged by what the two make together."""
        return (starter + tuned_quantiles(trained, held_inputs, held_features)[..., 0]) / 2 if trained else starter

    trials: list[Trial] = []

    def better(
        member: str, new: Network, old: Trained[Network] | None, correct: Callable[[Trained[Network] | None], Floats]
    ) -> Trained[Network] | None:
        candidate, before = Trained(new, from_stamp(until)), correct(old)
        # After old readings were removed, the serving network may have seen some of these hours.
        unseen = np.where(np.isnan(before), np.nan, held_errors) if old else held_errors
        trials.append(Trial(member, mae(correct(candidate), unseen), mae(before, unseen)))
        return candidate if trials[-1].adopted else old

    tuned = tune_prior(Examples(features.take(learning).arrays, errors[learning]), settings.training)
    networks = replace(serving, tuned=better("tuned", tuned, serving.tuned, beside_prior))

    # One that learned from reanalysis would come out the same again.
    if settings.uses_maximus and not (serving.maximus and serving.maximus.network.on_reanalysis):
        maximus = train_maximus(settings.maximus, history.until(until - SETTLING_HOURS * ONE_HOUR), reanalysis)
        chosen = better(
            "maximus",
            maximus,
            serving.maximus,
            lambda trained: maximus_corrections(trained, held_inputs) if trained else held_errors * np.nan,
        )
        networks = replace(networks, maximus=chosen)
    return Retraining(networks, trials, int(usable.sum()))


def tune_prior(examples: Examples, settings: Training) -> Ensemble:
    effort = min(1, len(examples) / FULL_EFFORT_HOURS)
    ensemble = copy.deepcopy(prior())
    for seed, network in enumerate(ensemble.networks):
        network.input_noise = settings.input_noise
        recipe = Recipe(
            steps_per_epoch=max(20, round(settings.steps * effort**0.5)),
            learning_rate=settings.learning_rate * effort**0.5,
            weight_decay=0.05,
            optimiser="adamw",
            schedule="one_cycle",
            seed=seed,
        )
        fit(network, examples, recipe, loss=quantile_loss)
    return ensemble
