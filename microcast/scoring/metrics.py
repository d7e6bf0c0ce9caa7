"""Pure functions of (forecast, observed).

A pair in which either value is NaN is left out, and a score that is undefined is NaN. Without `axis` each gives a
float; with it, an array.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from microcast.core.series import Floats

# Below this a series is constant but for rounding, which would otherwise pass for a correlation.
_LEAST_VARIANCE = 1e-10


def mean(values: ArrayLike, *, axis: int | None = None) -> Any:
    """Average the values that are not NaN. Unlike `np.nanmean`, it does not warn when there are none."""
    values = np.asarray(values, float)
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis), known.sum(axis))


def ratio(numerator: Any, denominator: Any, *, least: float = 0) -> Any:
    """Divide, giving NaN unless the denominator is above `least`."""
    result = numerator / np.where(denominator > least, denominator, np.nan)
    return result if np.ndim(result) else float(result)


def bias(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """mean(forecast - observed): positive when the forecast is too warm."""
    return mean(np.subtract(forecast, observed), axis=axis)


def mae(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """mean(|forecast - observed|)"""
    return mean(np.abs(np.subtract(forecast, observed)), axis=axis)


def mse(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """mean((forecast - observed)²)"""
    return mean(np.square(np.subtract(forecast, observed)), axis=axis)


def rmse(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """√MSE"""
    return mse(forecast, observed, axis=axis) ** 0.5


def pearson(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """cov(forecast, observed) / (sd(forecast) · sd(observed)), undefined when either is constant."""
    x, y = _anomalies(forecast, observed, axis), _anomalies(observed, forecast, axis)
    x_variance, y_variance = mean(x * x, axis=axis), mean(y * y, axis=axis)
    both_vary = np.minimum(x_variance, y_variance) > _LEAST_VARIANCE
    r = ratio(mean(x * y, axis=axis), np.sqrt(x_variance * y_variance) * both_vary)
    return r.clip(-1, 1) if np.ndim(r) else float(np.clip(r, -1, 1))


def r_squared(forecast: ArrayLike, observed: ArrayLike, *, axis: int | None = None) -> Any:
    """1 - MSE / var(observed): the share of the variance explained, negative when the mean would have done better."""
    variance = mean(_anomalies(observed, forecast, axis) ** 2, axis=axis)
    return 1 - ratio(mse(forecast, observed, axis=axis), variance, least=_LEAST_VARIANCE)


def _anomalies(values: ArrayLike, partner: ArrayLike, axis: int | None) -> Floats:
    paired = np.where(np.isnan(partner), np.nan, values)
    centre = mean(paired, axis=axis)
    anomalies: Floats = paired - (centre if axis is None else np.expand_dims(centre, axis))
    return anomalies
