"""From a history to forecasts. The daemon asks for one hour and the backtest for many, through this one path.

`learn` works out what holds for a whole day: habits, ridge, weights and calibration, each from the days before.
`forecast` applies that to what was known at each issue.
"""

from typing import get_args

import numpy as np

from microcast.core.forecast import ExtremeKind
from microcast.core.physics import dew_point
from microcast.core.series import Floats, Stamps, hour_stamps
from microcast.core.variables import HUMIDITY, TEMPERATURE, VARIABLES
from microcast.forecasting import bands, blend, doubts, extremes
from microcast.forecasting.bands import Band, calibrated
from microcast.forecasting.batch import Batch
from microcast.forecasting.extremes import Extremes
from microcast.forecasting.features import consensus, habits
from microcast.forecasting.features.build import Features, SharedFeatures
from microcast.forecasting.features.inputs import History, build_inputs, from_learned, within_bounds
from microcast.forecasting.lessons import Lessons, teaching_hours
from microcast.forecasting.members import ridge
from microcast.forecasting.members.corrections import member_corrections
from microcast.forecasting.members.networks import Networks

_MARGIN_DAYS = 3
"""From an issue to the day on which its last outcome is settled, or from its first past hour to the issue."""

RECORD_DAYS = blend.MEMORY.days + extremes.MEMORY.days + extremes.CALIBRATION.memory.days + 3 * _MARGIN_DAYS
"""How far back the members' own forecasts matter: to the weights, to the nights' correction, and to their band."""
_TEACHING_DAYS = RECORD_DAYS + ridge.MEMORY.days + _MARGIN_DAYS
LOOK_BACK_DAYS = _TEACHING_DAYS + consensus.MEMORY.days + 2 * habits.MEMORY_DAYS + doubts.MEMORY_DAYS + 3 * _MARGIN_DAYS
"""No lesson depends on anything older, but for what the networks have learned."""


def learn(history: History, networks: Networks, first_day: int, last_day: int, method: str = "blend") -> Lessons:
    """All that the issues from `first_day` to `last_day` need."""
    lessons = habits.learn_habits(history, last_day)
    hours = teaching_hours(max(first_day - _TEACHING_DAYS, lessons.first_day - 1), last_day)
    shared = SharedFeatures(build_inputs(history, hour_stamps(hours)), lessons)
    # A variable that is not measured yet gets its starting values from one issue without an outcome.
    last_alone = SharedFeatures(shared.inputs.take(slice(-1, None)), lessons)
    lessons = lessons.since(first_day - RECORD_DAYS)
    recent = slice(int(np.searchsorted(hours, 24 * (first_day - RECORD_DAYS))), None)
    blended = {}
    for variable in VARIABLES:
        measured = variable == TEMPERATURE or shared.informed(variable).any()
        features = (shared if measured else last_alone).features(variable)
        errors = np.where(features.informed[:, None], features.outcome_errors(), np.float32(np.nan))
        ridge.learn_ridge(lessons, features, errors)
        if measured:
            features, errors = features.take(recent), errors[recent]
        corrections, quantiles = member_corrections(lessons, features, networks)
        blend.learn_weights(lessons, features, corrections, errors)
        band, _ = _blend(lessons, features, corrections, quantiles, method)
        cases = features.inputs.cases(bands.LAST_LEADS)
        bands.HOURLY.learn(lessons, variable.name, cases, band, features.consensus + errors)
        blended[variable] = band
        if variable == TEMPERATURE:
            inputs, temperature_cases = features.inputs, cases
        del features  # Free 100 MB before building the next variable's.

    outcomes = dew_point(inputs.outcomes(TEMPERATURE.outcome), inputs.outcomes(HUMIDITY.outcome))
    moisture = _dew_point(blended[TEMPERATURE], blended[HUMIDITY])
    bands.HOURLY.learn(lessons, "dew_point", temperature_cases, moisture, outcomes)
    for kind in get_args(ExtremeKind):
        Extremes(kind, inputs, blended[TEMPERATURE]).learn(lessons)
    return lessons.since(first_day - _MARGIN_DAYS)


def forecast(
    history: History, lessons: Lessons, networks: Networks, issued_at: Stamps, method: str = "blend"
) -> Batch | None:
    """For those of the issues at which the weather models covered the coming 12 hours. None if there are none."""
    inputs = build_inputs(history, issued_at)
    inputs = inputs.take(inputs.reached[:, 0])
    if not len(inputs):
        return None
    cases = inputs.cases(bands.LAST_LEADS)
    blended, estimates = {}, {}
    for features in SharedFeatures(inputs, lessons).each_measured():
        variable = features.variable
        corrections, quantiles = member_corrections(lessons, features, networks)
        blended[variable], weights = _blend(lessons, features, corrections, quantiles, method)
        band = calibrated(lessons, variable.name, cases, blended[variable])
        estimates[variable.name] = [from_learned(variable, each) for each in (band.value, band.low, band.high)]
        if variable == TEMPERATURE:
            members, shares = features.consensus[..., None] + corrections, weights
    if HUMIDITY in blended:
        band = calibrated(lessons, "dew_point", cases, _dew_point(blended[TEMPERATURE], blended[HUMIDITY]))
        edges = zip((band.value, band.low, band.high), estimates["temperature"], strict=True)
        estimates["dew_point"] = [np.minimum(moisture, temperature) for moisture, temperature in edges]
    periods = [Extremes(kind, inputs, blended[TEMPERATURE]) for kind in get_args(ExtremeKind)]
    return Batch(inputs, estimates, [(each, each.band(lessons)) for each in periods], members, shares)


def _blend(
    lessons: Lessons, features: Features, corrections: Floats, quantiles: Floats, method: str
) -> tuple[Band, Floats]:
    """The forecast in learned units with its band before calibration, and the members' weights."""
    weights = blend.weights_of(lessons, features, corrections)
    alone = {"raw": ~features.informed[:, None]} | ({method: np.True_} if method in blend.MEMBERS else {})
    for member, wanted in alone.items():
        place = blend.MEMBERS.index(member)
        weights[wanted & ~np.isnan(corrections[..., place])] = np.arange(len(blend.MEMBERS)) == place
    value = within_bounds(features.variable, features.consensus + blend.combine(weights, corrections))
    if features.variable != TEMPERATURE:
        value[~features.informed] = np.nan
    return bands.from_quantiles(value, quantiles, features.inputs.silent_hours), weights


def _dew_point(temperature: Band, humidity: Band) -> Band:
    """It follows from the other two, so the three always agree. Its band begins as if their misses were unrelated."""
    value, low, high = (
        dew_point(temperature.value, from_learned(HUMIDITY, each))
        for each in (humidity.value, humidity.low, humidity.high)
    )
    return Band(value, np.hypot(value - low, temperature.below) / 1.5, np.hypot(high - value, temperature.above) / 1.5)
