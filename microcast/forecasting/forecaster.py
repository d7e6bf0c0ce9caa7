"""From a history to forecasts. The daemon asks for one hour and the backtest for many, through this one path.

Nothing is carried from one call to the next: the ridge, the weights and the band are worked out again from the
record, each for an issue from what was known by then.
"""

from dataclasses import dataclass

import numpy as np

from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.series import ONE_HOUR, Floats, Mask, Stamps, from_stamp
from microcast.core.times import HOUR, floor_hour
from microcast.forecasting import bands, blend
from microcast.forecasting.features import habits
from microcast.forecasting.features.build import build_features
from microcast.forecasting.features.inputs import PAST_HOURS, History, build_inputs, outcomes
from microcast.forecasting.members import ridge
from microcast.forecasting.members.networks import Networks, prior
from microcast.forecasting.probability import chance_of_dipping
from microcast.forecasting.recency import hourly_issues, reach
from microcast.learning.fitting import predict

RECORD = reach(bands.MEMORY_DAYS) + reach(blend.MEMORY_DAYS)
"""How far back the members' own forecasts matter, to the weights and through them to the band."""
_FEATURES = RECORD + reach(ridge.MEMORY_DAYS)
LOOK_BACK = _FEATURES + reach(habits.MEMORY_DAYS + 2)
"""No forecast depends on anything older, but for what the networks have learned."""

SILENT_HOURS = 2


@dataclass(frozen=True)
class Batch:
    """Forecasts for consecutive hours, in °C: a row per issue and a column per lead."""

    issued_at: Stamps
    temperature: Floats
    low: Floats
    high: Floats
    members: dict[str, Floats]
    """Each member's own forecast. "raw" is the weather model's."""
    weights: Floats
    """(issues, members), averaged over the leads."""
    current: Floats
    """The station's temperature at each issue."""
    observed: Floats
    station_silent: Mask
    stitched: Mask

    def forecasts(self, weather_model: str, version: str) -> list[Forecast]:
        return [self._forecast(row, weather_model, version) for row in range(len(self.issued_at))]

    def _forecast(self, row: int, weather_model: str, version: str) -> Forecast:
        issued_at = from_stamp(self.issued_at[row])
        origin = floor_hour(issued_at)
        band = self.temperature[row], self.low[row], self.high[row]
        values = np.column_stack([*band, self.members["raw"][row]]).astype(float).round(2).tolist()
        shares = zip(self.members, self.weights[row].round(3).tolist(), strict=True)
        weights = {name: share for name, share in shares if share}
        return Forecast(
            origin,
            issued_at,
            weather_model,
            _method(weights),
            version,
            bool(self.station_silent[row]),
            bool(self.stitched[row]),
            chance_of_dipping(*band, 0.0),
            weights,
            tuple(ForecastHour(origin + lead * HOUR, *hour) for lead, hour in enumerate(values, 1)),
        )


def forecast_hours(
    history: History, networks: Networks, first: np.datetime64, last: np.datetime64, method: str = "blend"
) -> Batch:
    """An issue for each hour from `first` to `last` at which the weather model covered the coming 12."""
    start = min(first, max(first - np.timedelta64(_FEATURES), history.station.time[0]))
    inputs = build_inputs(history, hourly_issues(start, last))
    features = build_features(inputs, habits.learn_habits(history))
    raw, observed = inputs.raw[:, PAST_HOURS:], outcomes(history, inputs)
    errors = np.where(inputs.complete[:, None], observed - raw, np.nan)
    regressed = ridge.ridge_corrections(features, errors)

    # The networks are needed only for as far back as the weights and the band look. Whole days are left out.
    recent = slice(24 * max(0, int((first - np.timedelta64(RECORD) - start) // ONE_HOUR) // 24), None)
    inputs, features = inputs.take(recent), features.take(recent)
    raw, observed, errors = raw[recent], observed[recent], errors[recent]
    quantiles = predict(prior(), features.arrays)
    members = {"raw": np.zeros_like(raw), "decay": features.decay, "ridge": regressed[recent]}
    members["prior"] = quantiles[..., 0]
    members |= {name: trained.corrections(inputs, features) for name, trained in sorted(networks.items())}

    correction, weights = blend.blend(members, errors)
    alone = {"raw": features.uninformed}
    if method in members:
        alone[method] = ~np.isnan(members[method]).any(axis=1)
    for name, issues in alone.items():
        correction[issues], weights[issues] = members[name][issues], [member == name for member in members]

    below, above = bands.half_widths(quantiles, inputs.silent_hours)
    stretch = bands.calibrate(errors - correction, below, above)
    temperature = raw + correction
    wanted = inputs.complete & (inputs.issued_at >= first)
    return Batch(
        inputs.issued_at[wanted],
        temperature[wanted],
        (temperature - stretch * below)[wanted],
        (temperature + stretch * above)[wanted],
        {name: (raw + values)[wanted] for name, values in members.items()},
        weights[wanted].mean(axis=1),
        inputs.temperature[wanted, -1],
        observed[wanted],
        inputs.silent_hours[wanted] >= SILENT_HOURS,
        inputs.stitched[wanted],
    )


def _method(weights: dict[str, float]) -> str:
    if weights == {"raw": 1}:
        return "the weather model alone, with nothing yet to correct"
    if weights == {"maximus": 1}:
        return "Maximus as published"
    if "tuned" in weights:
        return "blend, with the LSTM tuned to this station"
    return "blend, with the starter LSTM"
