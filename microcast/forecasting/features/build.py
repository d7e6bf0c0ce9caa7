"""From what was known at each issue to the arrays that the members read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microcast.core.series import Floats, Integers, Mask
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.habits import Habits
from microcast.forecasting.features.inputs import NOW, PAST_HOURS, Inputs
from microcast.forecasting.features.model_features import change, filled, situation, trailing_mean

DECAY_PER_HOUR = 0.8
_LEAD = np.arange(1, WINDOW_HOURS + 1, dtype=np.float32)
_FADING = DECAY_PER_HOUR**_LEAD
_PRESENT_FEATURES = 18
"""The last of the future's features: what the station senses now, and the mean of its last six hours."""

MODEL_VARIABLES_USED = (
    "temperature_2m",
    "relative_humidity_2m",
    "cloud_cover",
    "shortwave_radiation",
    "wind_speed_10m",
    "wind_direction_10m",
    "precipitation",
    "surface_pressure",
)


@dataclass(frozen=True)
class Features:
    """All on fixed scales, so there is no scaler to fit or to leak. An error is station minus model, in °C."""

    past: Floats
    """(issues, 24, features)"""
    future: Floats
    """(issues, 12, features)"""
    corrections: Floats
    """(issues, 12, candidates) of errors that may be expected. The first two are `decay` and `habitual`."""
    uninformed: Mask
    """Issues before which no reading had ever been set against the model."""

    @property
    def decay(self) -> Floats:
        return self.corrections[..., 0]

    @property
    def habitual(self) -> Floats:
        """Like the decay correction, but starting from the error that is usual in this weather."""
        return self.corrections[..., 1]

    @property
    def arrays(self) -> list[Floats]:
        """What the networks are called with."""
        return [self.past, self.future, self.corrections]

    def linear(self, leads: slice) -> Floats:
        """(issues, leads, features) for a regression, which cannot learn by itself that the present fades."""
        coming, present = np.split(self.future[:, leads], [-_PRESENT_FEATURES], axis=-1)
        return np.concatenate([coming, present * _FADING[leads, None], self.corrections[:, leads]], axis=-1)

    def take(self, issues: Mask | Integers | slice) -> "Features":
        return Features(self.past[issues], self.future[issues], self.corrections[issues], self.uninformed[issues])


def build_features(inputs: Inputs, habits: Habits) -> Features:
    weather = situation(inputs)
    expected = habits.expect(inputs, weather)
    past, future = np.s_[:, :PAST_HOURS], np.s_[:, PAST_HOURS:]
    error = inputs.temperature - inputs.raw[past]
    surprise = error - expected["expected_usual"][past]
    age = inputs.hours_since_run
    shared = [
        *weather.values(),
        *(values / 1.5 for values in expected.values()),
        np.log1p(filled(age).clip(0, 48)) / 2,
        # The model's values jump where one run hands over to the next.
        filled(np.diff(age, axis=1, prepend=np.float32(np.nan)), 1) < 0.9,
    ]

    humidity = (inputs.station("humidity") - inputs.model("relative_humidity_2m")[past]) / 12
    wind = np.log((inputs.station("wind_speed") + 0.5).clip(0.5) / (inputs.model("wind_speed_10m")[past] + 0.5))
    sunshine = (inputs.station("solar_radiation") - inputs.model("shortwave_radiation")[past]) / 150
    breeze, direction = np.tanh(inputs.station("wind_speed")), np.radians(inputs.station("wind_direction"))
    pressure = change(inputs.station("pressure") - inputs.model("surface_pressure")[past])
    sensed = [
        *(filled(error) / 1.5, change(error), change(inputs.temperature) / 1.2, 3 * trailing_mean(pressure, 4)),
        *map(filled, (breeze * np.sin(direction), breeze * np.cos(direction), humidity, wind, sunshine)),
    ]
    measured = [*sensed, filled(surprise), ~np.isnan(error), ~np.isnan(humidity)]

    bias = expected["bias_usual"]
    yesterday = np.s_[:, :WINDOW_HOURS]
    latest, latest_surprise = _latest(error - bias[past]), _latest(surprise)
    recent, daily = (filled(trailing_mean(surprise, hours)[:, NOW:]) for hours in (3, 24))
    revised = weather["revision"]
    corrections = [
        bias[future] + latest * _FADING,
        expected["expected_usual"][future] + 0.9 * latest_surprise * _FADING,
        *(expected[name][future] for name in ("bias_recent", "bias_usual", "expected_recent", "expected_usual")),
        *(latest * _FADING, latest_surprise * _FADING, recent * _FADING, daily, filled(surprise)[yesterday]),
        weather["older_revisions"][future],
        *(revised[future], revised[:, NOW:PAST_HOURS] * _FADING, weather["rise"][future], weather["above_3h"][future]),
    ]
    ahead = [
        _LEAD / 6 - 1,
        _FADING,
        latest_surprise,
        daily,
        filled(surprise)[yesterday],
        filled(inputs.raw[future] - inputs.raw[yesterday]) / 3,
        filled(inputs.raw[future] - inputs.raw[:, NOW:PAST_HOURS]) / 5,
        # Tuning changes only how the coming hours are read, so the station's present has to stand among them.
        *(values[:, NOW:] for values in sensed),
        *(values[:, -6:].mean(axis=1, keepdims=True) for values in sensed),
    ]
    return Features(
        _stack([values[past] for values in shared] + measured).clip(-6, 6),
        _stack([values[future] for values in shared] + ahead).clip(-6, 6),
        _stack(corrections),
        (expected["experience"][:, 0] == 0) & np.isnan(error).all(axis=1),
    )


def _latest(errors: Floats) -> Floats:
    """(issues, 1) of the last known value, faded by its age; 0 if the station was silent throughout."""
    age = np.argmax(~np.isnan(errors[:, ::-1]), axis=1, keepdims=True)
    return filled(np.take_along_axis(errors, NOW - age, axis=1) * DECAY_PER_HOUR**age)


def _stack(columns: Sequence[Floats | Mask]) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
