"""The chance that any hour of a forecast passes a threshold, from its band."""

from functools import cache

import numpy as np

from microcast.core.forecast import Forecast
from microcast.core.series import Floats
from microcast.core.variables import WINDOW_HOURS

_PATHS = 1000
_PERSISTENCE = 0.85
"""The correlation of a forecast's misses from one hour to the next."""


@cache
def _paths() -> Floats:
    """(paths, leads) of possible misses, in units of the band's half-width. Each hour's are logistic."""
    correlation = _PERSISTENCE ** np.abs(np.arange(WINDOW_HOURS)[:, None] - np.arange(WINDOW_HOURS))
    normal = np.random.default_rng(0).standard_normal((_PATHS, WINDOW_HOURS)) @ np.linalg.cholesky(correlation).T
    shares = (normal.argsort(axis=0).argsort(axis=0) + 0.5) / _PATHS
    return np.asarray(np.log(shares / (1 - shares)) / np.log(9))


def chance_of_dipping(temperature: Floats, low: Floats, high: Floats, celsius: float) -> float:
    """For one forecast's hours."""
    distance = celsius - temperature
    limit = distance / np.maximum(np.where(distance < 0, temperature - low, high - temperature), 0.01)
    return float((_paths()[:, : len(limit)] < limit).any(axis=1).mean())


def chance_below(forecast: Forecast, celsius: float) -> float:
    temperature, low, high = _band(forecast)
    return chance_of_dipping(temperature, low, high, celsius)


def chance_above(forecast: Forecast, celsius: float) -> float:
    temperature, low, high = -_band(forecast)
    return chance_of_dipping(temperature, high, low, -celsius)


def _band(forecast: Forecast) -> Floats:
    return np.array([(hour.temperature, hour.low, hour.high) for hour in forecast.hours]).reshape(-1, 3).T
