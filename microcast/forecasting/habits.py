"""How the weather model has habitually been wrong at this station, learned anew each day from the days before.

The networks read only 24 hours. These summaries are their longer memory, and they need no training run.
"""

from dataclasses import dataclass

import numpy as np

from microcast.forecasting.inputs import NOW, PAST_HOURS, SETTLING_HOURS, History, Inputs, build_inputs
from microcast.forecasting.recency import sum_of_days_before
from microcast.forecasting.situation import filled, situation
from microcast.forecasting.windows import windows
from microcast.series import ONE_HOUR, Floats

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
        *(0.5 * weather["wet"], weather["brightness"] * night, 0.5 * weather["dimming"]),
    ]
    return np.stack(columns, axis=-1)


@dataclass(frozen=True)
class Habits:
    _first_hour: int
    """The position in the history at which day 0 begins. Days end early enough to be settled by midnight UTC."""
    _biases: dict[str, Floats]
    _coefficients: dict[str, Floats]
    _experience: Floats
    _typical_error: Floats
    _usual_temperature: Floats

    def expect(self, inputs: Inputs, weather: dict[str, Floats]) -> dict[str, Floats]:
        """Each (issues, 36): the error to be expected in that hour, and how much there is to go on."""
        hours = inputs.origins - self._first_hour
        day = (hours - SETTLING_HOURS + 1) // 24
        predictors = _predictors(weather)
        expected = {
            name: windows(bias, hours, -NOW, inputs.hours.shape[1] - PAST_HOURS) for name, bias in self._biases.items()
        }
        for name, coefficients in self._coefficients.items():
            expected[name] = (predictors @ coefficients[day, :, None])[..., 0]
        for name, daily in (("experience", self._experience), ("typical_error", self._typical_error)):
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
    seen = ~np.isnan(by_hour)
    biases = {}
    for name, half_life in HOUR_OF_DAY_HALF_LIVES.items():
        total, count = (sum_of_days_before(daily, half_life, MEMORY_DAYS) for daily in (filled(by_hour), seen * 1.0))
        biases[name] = (total / (count + 0.5)).ravel()

    coefficients = {name: _regress(predictors, errors, *recipe) for name, recipe in REGRESSIONS.items()}
    surprise = filled(np.abs(by_hour - biases["bias_usual"].reshape(days, 24))).sum(axis=1)
    hours_seen = sum_of_days_before(seen.sum(axis=1) * 1.0, 14, MEMORY_DAYS)
    typical = (sum_of_days_before(surprise, 14, MEMORY_DAYS) + 12) / (hours_seen + 12)
    modelled = np.where(seen, inputs.raw[:, cells][:, 1:].reshape(days, 24), 0).sum(axis=1)
    usual = sum_of_days_before(modelled, 14, MEMORY_DAYS) / np.where(hours_seen > 0, hours_seen, np.nan)
    return Habits(int(inputs.origins[0]) + 1, biases, coefficients, np.log1p(hours_seen / 24) / 2, typical, usual)


def _regress(predictors: Floats, errors: Floats, half_life: float, penalty: float, persistence: float) -> Floats:
    """A row of coefficients for each day."""
    news = (errors[:, 1:] - persistence * errors[:, :-1]).reshape(-1, 24, 1)
    design = (predictors[:, 1:] - persistence * predictors[:, :-1]).reshape(len(news), 24, -1)
    # A wild hour counts for less, as under a Huber loss.
    weighted = (design * filled(1 / np.maximum(np.abs(news) / 1.5, 1))).transpose(0, 2, 1)
    gram, moment = (sum_of_days_before(weighted @ side, half_life, MEMORY_DAYS) for side in (design, filled(news)))
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[1]), moment)[..., 0].astype(np.float32)
