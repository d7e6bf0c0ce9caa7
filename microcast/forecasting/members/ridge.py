"""A robust ridge regression on what the habits leave of the error, fitted anew each day.

For each group of leads, β minimises Σ w · (miss - β·x)² + PENALTY_DAYS · |β|², where the sum counts days. The weight w
is 1 / max(|miss|, HUBER), so that large misses count as they do in an absolute error.
"""

import numpy as np

from microcast.core.series import Floats, filled
from microcast.forecasting.features.build import Features
from microcast.forecasting.lessons import Lessons, Memory

MEMORY = Memory(half_life=90, days=150)
PENALTY_DAYS = 4.0
HUBER = 0.7

LAST_LEADS = (2, 6, 12, 24, 48)
"""Neighbouring leads share a regression, which then has several times the data."""


def learn_ridge(lessons: Lessons, features: Features, errors: Floats) -> None:
    misses = errors - features.habitual
    columns = np.concatenate([features.linear(), filled(misses)[..., None]], axis=-1)
    weights = 1 / np.maximum(np.abs(misses), HUBER)
    groups = features.inputs.cases(LAST_LEADS).products(lessons, columns, weights, MEMORY)
    lessons.tables[f"{features.variable.name}.ridge"] = np.stack([solve(each, PENALTY_DAYS) for each in groups], axis=1)


def solve(products: Floats, penalty: float) -> Floats:
    """(days, n - 1) of coefficients from (days, n, n) of products, whose last column is the target's."""
    gram, moment = products[:, :-1, :-1], products[:, :-1, -1:]
    if not moment.any():
        return moment[..., 0]
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[1], dtype=np.float32), moment)[..., 0]


def ridge_corrections(lessons: Lessons, features: Features) -> Floats:
    """(issues, leads). With little history they stay near the station's habits."""
    coefficients = features.inputs.cases(LAST_LEADS).lookup(lessons, f"{features.variable.name}.ridge")
    return np.asarray(features.habitual + np.einsum("ilf,ilf->il", features.linear(), coefficients))
