"""How the weather model has habitually been wrong at this station, learned anew each day from the days before.

The networks read only 24 hours. These summaries are their longer memory, and they need no training run.
"""

from dataclasses import dataclass

import numpy as np

from microcast.core.series import ONE_HOUR, Floats, windows
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.inputs import NOW, PAST_HOURS, SETTLING_HOURS, History, Inputs, build_inputs
from microcast.forecasting.features.model_features import filled, situation
from microcast.forecasting.recency import sum_of_days_before

MEMORY_DAYS = 90
HOUR_OF_DAY_HALF_LIVES = {"bias_recent": 3, "bias_usual": 14}
# Half-life in days, ridge penalty, and persistence. Errors last for hours: taking that share of the hour before off
# each side of the regression keeps one bad day from counting 24 times.
REGRESSIONS = {"expected_recent": (8, 8.0, 0.75), "expected_usual": (45, 5.0, 0.5)}

_STRIDE = 6


def _predictors(weather: dict[str, Floats]) -> Floats:
    sin, cos, night, daylight = weather["sin"], weather["cos"], weather["night"], weather["daylight"]
    clear, calm, warmth = weather["clear"], weather["calm"], weather["above_day"]
    sunny = daylight + weather["dimming"] * 0.6 + 0.3 * clear * daylight
    columns = [
        *(4 * np.ones_like(sin), sin, cos, 2 * sin * cos, cos * cos - sin * sin),
        *(0.6 * sin * (4 * cos * cos - 1), 0.6 * cos * (4 * cos * cos - 3), night, sunny, sunny * sin),
        *(weather["rise"], 0.5 * weather["next_rise"], 1.5 * weather["above_3h"], 1.5 * warmth, warmth * night),
        *(0.5 * clear, 0.7 * clear * night, 0.7 * calm, 0.7 * calm * night, 0.5 * calm * sunny),
        *(0.6 * weather["east"], 0.6 * weather["north"], 0.5 * weather["east"] * warmth),
        *(0.5 * weather["north"] * warmth, weather["damp"], 0.7 * weather["damp"] * night),
        *(weather["wet"], 1.5 * weather["brightness"], weather["brightness"] * night, 0.5 * weather["dimming"]),
        *(0.7 * weather["lasting_east"], 0.7 * weather["lasting_north"], 0.7 * weather["lasting_calm"] * night),
        0.6 * weather["lasting_clear"] * night,
    ]
    return np.stack(columns, axis=-1)


@dataclass(frozen=True)
class Habits:
    """Each array has a row for each day, which rests on the days before it."""

    _first_hour: int
    """The position in the history at which day 0 begins. Days end early enough to be settled by midnight UTC."""
    _biases: dict[str, Floats]
    _coefficients: dict[str, Floats]
    _track_record: dict[str, Floats]
    _usual_temperature: Floats

    def expect(self, inputs: Inputs, weather: dict[str, Floats]) -> dict[str, Floats]:
        """Each (issues, 36): the error to be expected in that hour, and how far such expectations have held."""
        hours = inputs.origins - self._first_hour
        day = (hours - SETTLING_HOURS + 1) // 24
        predictors = _predictors(weather)
        expected = {name: windows(bias.ravel(), hours, -NOW, WINDOW_HOURS) for name, bias in self._biases.items()}
        for name, coefficients in self._coefficients.items():
            expected[name] = (predictors @ coefficients[day, :, None])[..., 0]
        for name, daily in self._track_record.items():
            expected[name] = np.broadcast_to(daily[day, None], inputs.hours.shape)
        # Soil and water are still near the temperature of the past weeks.
        expected["unseasonal"] = (inputs.raw - self._usual_temperature[day, None]) / 3
        return {name: filled(values).astype(np.float32) for name, values in expected.items()}


def learn_habits(history: History) -> Habits:
    first = history.station.time[0].astype("datetime64[D]") - (24 + SETTLING_HOURS) * ONE_HOUR
    days = len(history.station) // 24 + 4
    inputs = build_inputs(history, first + np.arange(0, 24 * days, _STRIDE) * ONE_HOUR)
    cells = slice(NOW, PAST_HOURS + _STRIDE)
    errors = windows(history.station["observed"], inputs.origins, 0, _STRIDE) - inputs.raw[:, cells]
    predictors = _predictors({name: values[:, cells] for name, values in situation(inputs).items()})

    by_hour = errors[:, 1:].reshape(days, 24)
    biases = {name: _mean(by_hour, half_life, hours_of=(0, 0.5)) for name, half_life in HOUR_OF_DAY_HALF_LIVES.items()}
    coefficients = {name: _regress(predictors, errors, *recipe) for name, recipe in REGRESSIONS.items()}
    expected = (predictors[:, 1:].reshape(days, 24, -1) @ coefficients["expected_usual"][..., None])[..., 0]
    modelled = (inputs.raw[:, cells] + 0 * errors)[:, 1:].reshape(days, 24)
    usual = _mean(modelled[:, None], 14, hours_of=(0, 0))[:, 0]
    return Habits(int(inputs.origins[0]) + 1, biases, coefficients, _track_record(by_hour, expected), usual)


def _track_record(errors: Floats, expected: Floats) -> dict[str, Floats]:
    """How large the errors are, how much of them was foreseen, and how long a surprise lasts."""

    def typical(values: Floats, assumed: float) -> Floats:
        return _mean(values[:, None], 21, hours_of=(assumed, 24))[:, 0]

    surprise = (errors - expected).clip(-4, 4)
    variance = typical(surprise**2, 1)
    hours = sum_of_days_before((~np.isnan(errors)).sum(axis=1) * 1.0, 30, MEMORY_DAYS)
    record = {
        "experience": np.log1p(hours / 24) / 2,
        "error_size": 2 * np.log(typical(np.abs(errors), 1)),
        "surprise_size": 3 * np.log(typical(np.abs(surprise), 0.8)),
        "reliability": 4 * typical(surprise * expected, 0) / typical(expected**2, 1),
    }
    for lag, assumed in ((1, 0.8), (3, 0.5), (9, 0.2), (24, 0.1)):
        earlier = np.append(np.full(lag, np.nan), surprise.ravel()[:-lag]).reshape(surprise.shape)
        record[f"persistence_{lag}h"] = 8 * (typical(surprise * earlier, assumed) / variance - assumed)
    return record


def _mean(daily: Floats, half_life: float, *, hours_of: tuple[float, float]) -> Floats:
    """Over the days before, and over a third axis if there is one, as if there had also been some hours of a value."""
    value, hours = hours_of
    total, count = (
        sum_of_days_before(part.reshape(*daily.shape[:2], -1).sum(axis=2), half_life, MEMORY_DAYS)
        for part in (filled(daily), ~np.isnan(daily))
    )
    return np.asarray((total + value * hours) / np.where(count + hours > 0, count + hours, np.nan))


def _regress(predictors: Floats, errors: Floats, half_life: float, penalty: float, persistence: float) -> Floats:
    """A row of coefficients for each day."""
    news = (errors[:, 1:] - persistence * errors[:, :-1]).reshape(-1, 24, 1)
    design = (predictors[:, 1:] - persistence * predictors[:, :-1]).reshape(len(news), 24, -1)
    # A wild hour counts for less, as under a Huber loss.
    weighted = (design * filled(1 / np.maximum(np.abs(news) / 1.5, 1))).transpose(0, 2, 1)
    gram, moment = (sum_of_days_before(weighted @ side, half_life, MEMORY_DAYS) for side in (design, filled(news)))
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[1]), moment)[..., 0].astype(np.float32)
