"""A robust ridge regression on what the habits leave of the error, fitted anew each day.

For each group of leads, β minimises Σ w · (miss - β·x)² + PENALTY_DAYS · |β|², where the sum counts days. The weight w
is 1 / max(|miss|, HUBER), so that large misses count as they do in an absolute error.
"""

import numpy as np

from microcast.core.series import Floats, filled
from microcast.core.variables import HORIZON, WINDOW_HOURS
from microcast.forecasting.features.build import Features
from microcast.forecasting.features.inputs import COMING
from microcast.forecasting.lessons import GroupedCases, Lessons, Memory

MEMORY = Memory(half_life=90, days=150)
PENALTY_DAYS = 4.0
HUBER = 0.7

LAST_LEADS = (2, 6, 12, 24, 48)
"""Neighbouring leads share a regression, which then has several times the data."""

# Beyond the first hours one lead in three is learned from and counts threefold, since each hour is met at many leads.
_TAUGHT = np.r_[:WINDOW_HOURS, WINDOW_HOURS + 1 : HORIZON : 3]
_STANDS_FOR = np.where(_TAUGHT < WINDOW_HOURS, 1, 3).astype(np.float32)


def learn_ridge(lessons: Lessons, features: Features, errors: Floats) -> None:
    misses = (errors - features.habitual)[:, _TAUGHT]
    columns = np.concatenate([*features.linear(_TAUGHT), filled(misses)[..., None]], axis=-1)
    inputs = features.inputs
    cases = GroupedCases.by_lead(inputs.origins, _TAUGHT + 1, inputs.stitched[COMING][:, _TAUGHT], LAST_LEADS)
    weights = _STANDS_FOR / np.maximum(np.abs(misses), HUBER)
    groups = cases.products(lessons, columns, weights, MEMORY)
    lessons.tables[f"{features.variable.name}.ridge"] = np.stack([solve(each, PENALTY_DAYS) for each in groups], axis=1)


def solve(products: Floats, penalty: float) -> Floats:
    """(days, n - 1) of coefficients from (days, n, n) of products, whose last column is the target's."""
    gram, moment = products[:, :-1, :-1], products[:, :-1, -1:]
    if not moment.any():
        return moment[..., 0]
    return np.linalg.solve(gram + penalty * np.eye(gram.shape[1], dtype=np.float32), moment)[..., 0]


def ridge_corrections(lessons: Lessons, features: Features) -> Floats:
    """(issues, leads). With little history they stay near the station's habits."""
    cases, corrections = features.inputs.cases(LAST_LEADS), features.habitual.copy()
    of_the_day = lessons.on(f"{features.variable.name}.ridge", cases.issue_day[:, 0])
    for group in np.unique(cases.group):
        leads = np.flatnonzero((cases.group == group).any(axis=0))
        span = slice(leads[0], leads[-1] + 1)
        products = np.concatenate(features.linear(span), axis=-1) @ of_the_day[:, group, :, None]
        corrections[:, span] += products[..., 0] * (cases.group[:, span] == group)
    return corrections
