"""How the weather models have habitually been wrong at this station, learned anew each day from the days before.

The networks read only 24 hours. These summaries are their longer memory, and they need no training run.
An error is the station minus the consensus, in the variable's learned units.
"""

from collections.abc import Mapping

import numpy as np

from microcast.core.series import Floats, filled, hour_stamps
from microcast.core.variables import VARIABLES
from microcast.forecasting.features.consensus import Consensus, build_consensus, learn_consensus
from microcast.forecasting.features.inputs import COMING, NOW, PAST, History, build_inputs, to_learned
from microcast.forecasting.features.model_features import model_features
from microcast.forecasting.lessons import (
    SETTLING_HOURS,
    Lessons,
    Memory,
    place_in_day,
    settling_day,
    sum_of_days_before,
)

MEMORY_DAYS = 90

BIASES = {"bias_recent": 3, "bias_usual": 14}
"""The mean error at each hour of day, and its half-life in days."""

REGRESSIONS = {"expected_recent": (8, 8.0, 0.75), "expected_usual": (45, 5.0, 0.5)}
"""The half-life in days, the ridge penalty and the persistence of each regression: see `_regress`."""

PERSISTENCE = {1: 0.8, 3: 0.5, 9: 0.2, 24: 0.1}
"""The correlation of surprises this many hours apart that is assumed until there is a record."""

TRACK_RECORD = ("experience", "error_size", "surprise_size", "reliability", *(f"lasts_{lag}h" for lag in PERSISTENCE))

_STRIDE = 6
"""Habits are learned from the first hours of an issue every this many hours."""


def _predictors(weather: Mapping[str, Floats], consensus: Consensus) -> Floats:
    """(issues, hours, predictors). A larger factor frees a predictor from more of the ridge penalty."""
    sin, cos, night, daylight = weather["sin"], weather["cos"], weather["night"], weather["daylight"]
    clear, calm, warmth = weather["clear"], weather["calm"], weather["above_day"]
    east, north, damp, windiness = weather["east"], weather["north"], weather["damp"], weather["windiness"]
    sunny = daylight + weather["dimming"] * 0.6 + 0.3 * clear * daylight
    columns = [
        *(4 * np.ones_like(sin), sin, cos, 2 * sin * cos, cos * cos - sin * sin),
        *(0.6 * sin * (4 * cos * cos - 1), 0.6 * cos * (4 * cos * cos - 3), night, sunny, sunny * sin),
        *(weather["rise"], 0.5 * weather["next_rise"], 1.5 * weather["above_3h"], 1.5 * warmth, warmth * night),
        *(0.5 * clear, 0.7 * clear * night, 0.7 * calm, 0.7 * calm * night, 0.5 * calm * sunny),
        *(0.6 * east, 0.6 * north, 0.5 * east * warmth, 0.5 * north * warmth, damp, 0.7 * damp * night),
        *(weather["wet"], 1.5 * weather["brightness"], weather["brightness"] * night, 0.5 * weather["dimming"]),
        *(0.7 * weather["lasting_east"], 0.7 * weather["lasting_north"], 0.7 * weather["lasting_calm"] * night),
        0.6 * weather["lasting_clear"] * night,
        *(0.5 * consensus.departures),
    ]
    # A garden's wind is a fraction of the model's that depends on direction, and hygrometers differ most near 100 %.
    columns += {
        "humidity": [2 * damp, damp * damp, weather["moistening"]],
        "wind_speed": [4 * windiness, windiness * night, windiness * east, windiness * north, 2 * east * north],
    }.get(consensus.variable.name, [])
    return np.stack(columns, axis=-1)


def expectations(consensus: Consensus, weather: Mapping[str, Floats], lessons: Lessons) -> dict[str, Floats]:
    """Each (issues, hours) or (issues, 1): the error to be expected, and how far such expectations have held."""
    inputs, variable = consensus.inputs, consensus.variable
    name, place = variable.name, place_in_day(inputs.hours)
    error = to_learned(variable, inputs.measured(variable)) - consensus.value[PAST]
    # A past hour is set against the bias from before its own day, which has not seen that hour.
    day = np.minimum(settling_day(inputs.hours), inputs.days)
    # The errors of the issue's own day are in no lesson yet. They update the bias at the same hours of later days.
    fresh = np.where(settling_day(inputs.hours[PAST]) >= inputs.days, error, np.nan)
    expected = {}
    for bias in BIASES:
        expected[bias] = lessons.on(f"{name}.{bias}", day, place)
        gain = lessons.on(f"{name}.{bias}_gain", day[PAST], place[PAST])
        expected[bias][COMING] += filled(gain * (fresh - expected[bias][PAST]))[:, (inputs.leads - 1) % 24]
    predictors = _predictors(weather, consensus)
    for regression in REGRESSIONS:
        coefficients = lessons.on(f"{name}.{regression}", inputs.days[:, 0])
        expected[regression] = (predictors @ coefficients[..., None])[..., 0]
    expected |= {measure: lessons.on(f"{name}.{measure}", inputs.days) for measure in TRACK_RECORD}
    # Soil and water are still near the temperature of the past weeks.
    expected["unseasonal"] = filled(consensus.value - lessons.on(f"{name}.usual", inputs.days)) / 3
    return expected


def learn_habits(history: History, last_day: int) -> Lessons:
    """The consensus and the habits of every variable, for each day from the history's first."""
    lessons = Lessons(min(history.first_hour // 24, last_day), last_day)
    days = len(lessons)
    origins = 24 * lessons.first_day - SETTLING_HOURS + np.arange(0, 24 * days, _STRIDE)
    inputs = build_inputs(history, hour_stamps(origins), leads=_STRIDE)
    # Each row begins with the hour of issue, which the regressions need as the hour before the first lead.
    outcomes = {variable: to_learned(variable, inputs.window(variable.outcome, 0, _STRIDE)) for variable in VARIABLES}
    for variable, outcome in outcomes.items():
        errors = outcome[:, 1:] - to_learned(variable, inputs.models(variable.model_name)[..., NOW + 1 :])
        learn_consensus(lessons, variable, np.moveaxis(errors, 0, -1).reshape(days, 24, -1))
    consensus = {variable.name: build_consensus(inputs, variable, lessons) for variable in VARIABLES}
    weather = model_features(consensus)

    for variable, outcome in outcomes.items():
        modelled = consensus[variable.name].value[:, NOW:]
        errors, predictors = outcome - modelled, _predictors(weather, consensus[variable.name])[:, NOW:]
        by_hour = errors[:, 1:].reshape(days, 24)
        tables = {regression: _regress(predictors, errors, *recipe) for regression, recipe in REGRESSIONS.items()}
        for bias, half_life in BIASES.items():
            total, count = (_sum(part, half_life) for part in (filled(by_hour), ~np.isnan(by_hour)))
            tables[bias] = total / (count + 0.5)
            tables[f"{bias}_gain"] = 1 / (count * 0.5 ** (1 / half_life) + 1.5)
        expected = (predictors[:, 1:].reshape(days, 24, -1) @ tables["expected_usual"][..., None])[..., 0]
        tables |= _track_record(by_hour, expected)
        tables["usual"] = _typical((modelled + 0 * errors)[:, 1:].reshape(days, 24), 14)
        lessons.tables.update({f"{variable.name}.{key}": table.astype(np.float32) for key, table in tables.items()})
    return lessons


def _track_record(errors: Floats, expected: Floats) -> dict[str, Floats]:
    """How large the errors are, how much of them was foreseen, and how long a surprise lasts. Both are (days, 24)."""
    surprise = (errors - expected).clip(-4, 4)
    variance = _typical(surprise**2, 21, 1)
    record = {
        "experience": np.log1p(_sum((~np.isnan(errors)).sum(axis=1) * 1.0, 30) / 24) / 2,
        "error_size": 2 * np.log(_typical(np.abs(errors), 21, 1)),
        "surprise_size": 3 * np.log(_typical(np.abs(surprise), 21, 0.8)),
        "reliability": 4 * _typical(surprise * expected, 21, 0) / _typical(expected**2, 21, 1),
    }
    for lag, assumed in PERSISTENCE.items():
        earlier = np.append(np.full(lag, np.nan), surprise.ravel()[:-lag]).reshape(surprise.shape)
        record[f"lasts_{lag}h"] = 8 * (_typical(surprise * earlier, 21, assumed) / variance - assumed)
    return record


def _sum(daily: Floats, half_life: float) -> Floats:
    return sum_of_days_before(daily, Memory(half_life, MEMORY_DAYS))


def _typical(values: Floats, half_life: float, assumed: float | None = None) -> Floats:
    """The mean of (days, 24) over the days before, as if there had also been one day of `assumed`."""
    total, hours = (_sum(part.sum(axis=1), half_life) for part in (filled(values), ~np.isnan(values)))
    if assumed is not None:
        total, hours = total + 24 * assumed, hours + 24
    return np.asarray(total / np.where(hours > 0, hours, np.nan))


def _regress(predictors: Floats, errors: Floats, half_life: float, penalty: float, persistence: float) -> Floats:
    """(days, predictors) of the β that minimises Σ w · (Δe - β·Δx)² + penalty · |β|² over the days before.

    Δ takes `persistence` times the hour before off each hour. Errors last for hours, and one bad day would otherwise
    count 24 times. The weight w is 1 up to a Δe of 1.5 and falls beyond, as under a Huber loss.
    """
    news = (errors[:, 1:] - persistence * errors[:, :-1]).reshape(-1, 24, 1)
    design = (predictors[:, 1:] - persistence * predictors[:, :-1]).reshape(len(news), 24, -1)
    weighted = (design * filled(1 / np.maximum(np.abs(news) / 1.5, 1))).transpose(0, 2, 1)
    gram, moment = (_sum(weighted @ side, half_life) for side in (design, filled(news)))
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[1]), moment)[..., 0]
