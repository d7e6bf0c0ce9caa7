"""The 80 % band: the networks say how wide it is in this situation, and recent misses calibrate that."""

import numpy as np

from microcast.core.series import Floats, Integers
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.recency import by_day, days_known, sum_of_days_before

COVERAGE = 0.8
MEMORY_DAYS = 45
HALF_LIFE_DAYS = 15

STARTING_STRETCH = 1.15
"""Real stations are less predictable than the simulated ones from which the prior took its widths."""
STARTING_HOURS = 36.0

_STRETCHES = np.geomspace(0.1, 10, 81)


def half_widths(quantiles: Floats, silent_hours: Integers) -> tuple[Floats, Floats]:
    """Below and above the median. After hours of silence, each lead is as unsure as one that much further on."""
    further = np.minimum(np.arange(WINDOW_HOURS) + silent_hours[:, None], WINDOW_HOURS - 1)
    below, above = (
        np.maximum(widths, np.take_along_axis(widths, further, axis=1))
        for widths in (quantiles[..., 0] - quantiles[..., 1], quantiles[..., 2] - quantiles[..., 0])
    )
    return below, above


def calibrate(misses: Floats, below: Floats, above: Floats) -> Floats:
    """(issues, 12) of the factor on the half-widths that would have held 80 % of the recent misses at that lead."""
    needed = by_day(np.where(misses < 0, -misses / below, misses / above))
    held = sum_of_days_before((needed[..., None] <= _STRETCHES).sum(axis=1) * 1.0, HALF_LIFE_DAYS, MEMORY_DAYS)
    hours = sum_of_days_before((~np.isnan(needed)).sum(axis=1) * 1.0, HALF_LIFE_DAYS, MEMORY_DAYS)[..., None]
    # Until there is a record, misses are taken to be logistic, with 80 % inside the starting stretch.
    assumed = np.tanh(np.arctanh(COVERAGE) * _STRETCHES / STARTING_STRETCH)
    coverage = (held + STARTING_HOURS * assumed) / (hours + STARTING_HOURS)
    stretch = np.apply_along_axis(lambda shares: np.interp(COVERAGE, shares, _STRETCHES), -1, coverage)
    return np.asarray(stretch[days_known(len(misses))])
