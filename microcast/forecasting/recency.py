"""Sums over the days before an issue, in which recent days count most.

Each sum ends after a fixed number of days, so a forecast is the same however much older history was loaded.
"""

from datetime import timedelta

import numpy as np

from microcast.core.series import ONE_HOUR, Floats, Integers, Stamps
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.inputs import SETTLING_HOURS

OUTCOME_HOURS = WINDOW_HOURS + SETTLING_HOURS
"""All that followed an issue is known this long after it."""


def sum_of_days_before(daily: Floats, half_life: float, days: int) -> Floats:
    """Row d sums rows d-1 to d-`days` of `daily`, the weight halving every `half_life` rows from 1 for row d-1."""
    age = np.arange(len(daily))[:, None] - np.arange(len(daily)) - 1
    weights = np.where((age >= 0) & (age < days), 0.5 ** (np.abs(age) / half_life), 0)
    return np.asarray(np.tensordot(weights, daily, 1))


def hourly_issues(first: np.datetime64, last: np.datetime64) -> Stamps:
    """Every hour from before `first` to `last`, which alone may be off the hour, in step with `by_day`."""
    start = first.astype("datetime64[D]") - (OUTCOME_HOURS - 1) * ONE_HOUR
    issues: Stamps = start + np.arange((last - start) // ONE_HOUR + 1) * ONE_HOUR
    issues[-1] = last
    return issues


def by_day(values: Floats) -> Floats:
    """(days, 24, ...) from a row for each of `hourly_issues`. A day's outcomes are all known by a midnight UTC."""
    days = -(-len(values) // 24)
    padding = np.full((24 * days - len(values), *values.shape[1:]), np.nan, values.dtype)
    return np.concatenate([values, padding]).reshape(days, 24, *values.shape[1:])


def days_known(issues: int) -> Integers:
    """For each of `hourly_issues`, how many rows of `by_day` had run their course."""
    return np.maximum(np.arange(issues) - (OUTCOME_HOURS - 1), 0) // 24


def reach(days: int) -> timedelta:
    """How far before an issue a sum over this many days may look."""
    return timedelta(days=days + 2)
