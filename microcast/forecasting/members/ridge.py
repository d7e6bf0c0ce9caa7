"""A robust ridge regression on the model's error, fitted anew each day."""

import numpy as np

from microcast.core.series import Floats
from microcast.forecasting.features.build import Features
from microcast.forecasting.features.model_features import filled
from microcast.forecasting.recency import by_day, days_known, sum_of_days_before

MEMORY_DAYS = 180
HALF_LIFE_DAYS = 90
PENALTY_HOURS = 100.0
HUBER_CELSIUS = 0.7

# Neighbouring leads share a regression, which then has several times the data.
LEAD_GROUPS = (slice(0, 2), slice(2, 6), slice(6, 12))


def ridge_corrections(features: Features, errors: Floats) -> Floats:
    """(issues, 12), each from the errors known at its issue. With few of those it stays near the station's habits."""
    corrections = features.habitual.copy()
    day = days_known(len(errors))
    for leads in LEAD_GROUPS:
        design = features.linear(leads)
        daily = filled(by_day(design)).reshape(-1, 24 * design.shape[1], design.shape[2])
        misses = by_day((errors - features.habitual)[:, leads]).reshape(len(daily), -1, 1)
        weighted = (daily * filled(1 / np.maximum(np.abs(misses), HUBER_CELSIUS))).transpose(0, 2, 1)
        gram, moment = (
            sum_of_days_before(weighted @ side, HALF_LIFE_DAYS, MEMORY_DAYS) for side in (daily, filled(misses))
        )
        penalty = PENALTY_HOURS * design.shape[1] * np.eye(design.shape[-1])
        coefficients = np.linalg.solve(gram + penalty, moment).astype(np.float32)
        corrections[:, leads] += (design @ coefficients[day])[..., 0]
    return corrections
