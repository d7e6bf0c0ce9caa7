"""The cheap methods that a network has to beat."""

from collections.abc import Callable

import numpy as np

from microcast.core.series import Floats, Stamps
from microcast.outlook.calendar import yearly_waves
from microcast.scoring.metrics import mean

_PENALTIES = np.logspace(0, 5, 21)
_HARMONICS = 3


def fit_climatology(dates: Stamps, values: Floats) -> Callable[[Stamps], Floats]:
    """The usual value on any date, as a smooth yearly cycle."""

    def terms(dates: Stamps) -> Floats:
        return np.insert(yearly_waves(dates, _HARMONICS), 0, 1, axis=-1)

    known = ~np.isnan(values)
    design = terms(dates[known])
    # Without a penalty, the faster harmonics would swing widely in a season that a short record lacks.
    penalty = np.diag([0, *np.tile(30.0 * np.arange(_HARMONICS) ** 2, 2)]) + 1e-6 * np.eye(design.shape[1])
    weights = np.linalg.solve(design.T @ design + penalty, design.T @ values[known])
    return lambda dates: terms(dates) @ weights


def standardised(values: Floats, like: Floats) -> Floats:
    """Z-scores of each column by those of `like`, with 0 for what is missing or never varied."""
    centre = mean(like, axis=0)
    spread = np.sqrt(mean((like - centre) ** 2, axis=0))
    scores: Floats = (values - centre) / np.where(spread > 1e-4, spread, np.nan)
    return np.nan_to_num(scores)


def with_seasons(features: Floats, seasonal: Floats, dates: Stamps) -> Floats:
    """Adds the season and its products with `seasonal`: a clear sky warms in summer and cools in winter."""
    waves = yearly_waves(dates)
    return np.hstack([features, waves, seasonal * waves[:, :1], seasonal * waves[:, 1:]])


def ridge(known: Floats, targets: Floats, wanted: Floats) -> Floats:
    """Each output's regression on the features, with the penalty that has the least leave-one-out error."""
    u, s, vt = np.linalg.svd(standardised(known, known), full_matrices=False)
    centre = targets.mean(axis=0)
    projected = u.T @ (targets - centre)
    kept = s**2 / (s**2 + _PENALTIES[:, None])
    residuals = targets - centre - u @ (kept[:, :, None] * projected)
    left_out = residuals / (1 - 1 / len(u) - kept @ (u**2).T)[:, :, None]
    penalty = _PENALTIES[np.square(left_out).mean(axis=1).argmin(axis=0)]
    weights = vt.T @ (projected * s[:, None] / (s[:, None] ** 2 + penalty))
    return np.asarray(standardised(wanted, known) @ weights + centre)
