"""Sums over the days before an issue, in which recent days count most.

Each sum ends after a fixed number of days, so a forecast is the same however much older history was loaded.
"""

import numpy as np

from microcast.series import Floats


def sum_of_days_before(daily: Floats, half_life: float, days: int) -> Floats:
    """Row d sums rows d-1 to d-`days` of `daily`, the weight halving every `half_life` rows from 1 for row d-1."""
    age = np.arange(len(daily))[:, None] - np.arange(len(daily)) - 1
    weights = np.where((age >= 0) & (age < days), 0.5 ** (np.abs(age) / half_life), 0)
    return np.asarray(np.tensordot(weights, daily, 1))
