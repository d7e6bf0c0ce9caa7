"""Fitting networks to a station, and deciding whether they replace the ones that serve."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Floats, Integers, Series, from_stamp, hour_numbers, hour_stamp, hour_stamps, in_parts
from microcast.core.variables import TEMPERATURE, WINDOW_HOURS, Variable
from microcast.forecasting.features.build import Features, SharedFeatures
from microcast.forecasting.features.habits import learn_habits
from microcast.forecasting.features.inputs import History, build_inputs
from microcast.forecasting.forecaster import RECORD_DAYS
from microcast.forecasting.lessons import SETTLING_HOURS, is_teaching_hour
from microcast.forecasting.members.corrections import trained_corrections
from microcast.forecasting.members.fine_tuning import fine_tune, sample_cells
from microcast.forecasting.members.maximus import export_maximus, train_maximus
from microcast.forecasting.members.networks import Networks, Trained, run_pretrained
from microcast.forecasting.registry import FEWEST_HOURS, HELD_OUT_HOURS
from microcast.learning.fitting import Examples, joined
from microcast.scoring.metrics import mae

USUAL_ISSUES = 3500
"""Training reads every teaching issue, and others until there are this many."""

_TOLERANCE = 1.03
"""One week cannot tell a smaller difference from luck, and the new network has learned from more."""

_ISSUES_AT_ONCE = 256
_LEAST_CELLS = 1000


@dataclass(frozen=True)
class Trial:
    """A new network against what served, on hours that neither had seen. Errors are MAE in the learned units."""

    member: str
    variable: Variable
    candidate_error: float
    serving_error: float

    @property
    def adopted(self) -> bool:
        """Also when nothing served before, which makes `serving_error` NaN."""
        return not self.candidate_error > _TOLERANCE * self.serving_error and not np.isnan(self.candidate_error)


@dataclass(frozen=True)
class Retraining:
    networks: Networks
    trials: list[Trial]
    hours: int
    """How many the new networks learned from."""


@dataclass
class _Material:
    """What one variable's training needs, gathered a few issues at a time to spare memory."""

    cells: list[Examples] = field(default_factory=list)
    record_hours: list[Integers] = field(default_factory=list)
    records: dict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))


def usable_hours(history: History) -> Integers:
    """The issues whose first 12 hours are over and covered by the weather models, with a reading at the first."""
    inputs = build_inputs(history, history.station.time[: -WINDOW_HOURS - SETTLING_HOURS], WINDOW_HOURS)
    hours = inputs.origins[inputs.reached[:, 0] & ~np.isnan(inputs.outcomes(TEMPERATURE.outcome)[:, 0])]
    if len(hours) < FEWEST_HOURS:
        raise NotEnoughDataError(
            f"Training needs {FEWEST_HOURS // 24} days of readings with the weather model beside them, "
            f"and there are {len(hours) // 24}.",
            "The forecast works without it meanwhile. `microcast import` and `microcast backfill` add history.",
        )
    return hours


def settled_errors(features: Features, until: int) -> Floats:
    """The errors that followed, as far as they were known at the hour `until`."""
    known = features.inputs.origins[:, None] + features.inputs.leads + SETTLING_HOURS <= until
    return np.where(known & features.informed[:, None], features.outcome_errors(), np.float32(np.nan))


def retrain(history: History, serving: Networks, settings: Settings, reanalysis: Series | None = None) -> Retraining:
    """`history` ends at the time of training. Its last week is kept from the new networks, to judge them by."""
    history = history.in_hindsight()
    hours, now = usable_hours(history), int(hour_numbers(history.station.time[-1]))
    earlier, held_out = hours[:-HELD_OUT_HOURS], hours[-HELD_OUT_HOURS:]
    until = int(held_out[0])
    lessons = learn_habits(history, now // 24)
    models = tuple(model for model, runs in history.models.items() if runs.began_by(hour_stamp(until)))

    materials: dict[Variable, _Material] = defaultdict(_Material)
    for seed, some in enumerate(in_parts(_choose(earlier), _ISSUES_AT_ONCE)):
        for features in SharedFeatures(build_inputs(history, hour_stamps(some)), lessons).each_measured():
            material, (_, contexts) = materials[features.variable], run_pretrained(features)
            material.cells.append(sample_cells(features, contexts, settled_errors(features, until), models, seed))
            recorded = is_teaching_hour(some) & (some >= until - 24 * RECORD_DAYS)
            material.record_hours.append(some[recorded])
            for (member, name), old in serving.items():
                if name == features.variable.name:
                    material.records[member].append(
                        trained_corrections(old, features.take(recorded), contexts[recorded])
                    )

    cells_per_day = sum(map(len, materials[TEMPERATURE].cells)) * 24 / len(earlier)

    def fine_tuned(variable: Variable) -> Trained | None:
        cells = joined(materials[variable].cells)
        materials[variable].cells.clear()
        if len(cells) < _LEAST_CELLS:
            return None
        graph = fine_tune(cells, len(cells) / cells_per_day, settings.training)
        return Trained(graph, from_stamp(hour_stamp(until)), models)

    # A thread for each variable uses the free cores, and none of them ever waits for another.
    with ThreadPoolExecutor() as pool:
        tuned = dict(zip(materials, pool.map(fine_tuned, materials), strict=True))
    candidates = {("tuned", variable.name): trained for variable, trained in tuned.items() if trained}
    maximus = serving.get(("maximus", TEMPERATURE.name))
    # One that learned from reanalysis would come out the same again.
    if settings.uses_maximus and not (maximus and maximus.on_reanalysis):
        network = train_maximus(settings.maximus, history.until(hour_stamp(until - SETTLING_HOURS)), reanalysis)
        candidates["maximus", TEMPERATURE.name] = export_maximus(network, from_stamp(hour_stamp(until)))

    networks, trials = dict(serving), []
    for features in SharedFeatures(build_inputs(history, hour_stamps(held_out)), lessons).each_measured():
        material = materials[features.variable]
        for (member, name), candidate in candidates.items():
            if name != features.variable.name:
                continue
            trials.append(_judge(member, candidate, serving.get((member, name)), features, now))
            if trials[-1].adopted:
                record_hours = np.concatenate(material.record_hours)
                if member in material.records and len(record_hours):
                    record = np.concatenate(material.records[member])
                    candidate = replace(candidate, record_hours=record_hours, record=record)
                networks[member, name] = candidate
    return Retraining(networks, trials, len(earlier))


def _choose(hours: Integers) -> Integers:
    teaching = is_teaching_hour(hours)
    others = np.random.default_rng(0).permutation(hours[~teaching])[: max(USUAL_ISSUES - int(teaching.sum()), 0)]
    return np.sort(np.concatenate([hours[teaching], others]))


def _judge(member: str, new: Trained, old: Trained | None, features: Features, now: int) -> Trial:
    quantiles, contexts = run_pretrained(features)
    errors, pretrained = settled_errors(features, now), quantiles[..., 0]
    after = trained_corrections(new, features, contexts)
    before = trained_corrections(old, features, contexts) if old else np.full_like(after, np.nan)
    if old:
        # After readings were removed, the old network may have been trained on some of these hours.
        errors[old.has_seen(features.inputs.origins)] = np.nan
    if member == "tuned":
        # It never serves without the pretrained network, so it is judged by what the two make together.
        after, before = (after + pretrained) / 2, (before + pretrained) / 2 if old else pretrained
    return Trial(member, features.variable, mae(after, errors), mae(before, errors))
