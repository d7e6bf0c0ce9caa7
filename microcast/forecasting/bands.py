"""The 80 % band. The pretrained network says how wide it is in this situation, and recent misses calibrate that.

Both half-widths are multiplied by a stretch: the smallest that would have held 80 % of the recent cases of the group.
"""

from typing import NamedTuple

import numpy as np

from microcast.core.forecast import COVERAGE
from microcast.core.series import Floats, Integers
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.lessons import GroupedCases, Lessons, Memory

LAST_LEADS = (1, 3, 6, 12, 18, 24, 36, 48)

STARTING_STRETCH = 1.1
"""Real stations are less predictable than the simulated ones from which the network took its widths."""

_STRETCHES = np.geomspace(0.1, 10, 81)


class Band(NamedTuple):
    """Arrays of one shape: a median, and how far the band reaches below and above it."""

    value: Floats
    below: Floats
    above: Floats

    @property
    def low(self) -> Floats:
        return self.value - self.below

    @property
    def high(self) -> Floats:
        return self.value + self.above

    @property
    def half_width(self) -> Floats:
        return (self.below + self.above) / 2


def from_quantiles(value: Floats, quantiles: Floats, silent_hours: Integers) -> Band:
    """After hours of silence, each of the first leads is as unsure as one that much further on."""
    leads = np.arange(value.shape[1])
    further = np.maximum(leads, np.minimum(leads + silent_hours[:, None], WINDOW_HOURS - 1))
    widths = quantiles[..., 0] - quantiles[..., 1], quantiles[..., 2] - quantiles[..., 0]
    return Band(value, *(np.maximum(each, np.take_along_axis(each, further, axis=1)) for each in widths))


class Calibration(NamedTuple):
    memory: Memory
    starting_days: float
    """The starting stretch counts as this many days of cases."""

    def learn(self, lessons: Lessons, name: str, cases: GroupedCases, band: Band, outcomes: Floats) -> None:
        misses = outcomes - band.value
        needed = np.where(misses < 0, -misses / band.below, misses / band.above)
        held = cases.histogram(lessons, needed, _STRETCHES, self.memory).cumsum(axis=-1)
        # Until there is a record, misses are taken to be logistic, with 80 % inside the starting stretch.
        assumed = np.tanh(np.arctanh(COVERAGE) * _STRETCHES / STARTING_STRETCH)
        coverage = (held[..., :-1] + self.starting_days * assumed) / (held[..., -1:] + self.starting_days)
        stretch = np.apply_along_axis(lambda shares: np.interp(COVERAGE, shares, _STRETCHES), -1, coverage)
        lessons.tables[f"{name}.stretch"] = stretch.astype(np.float32)


HOURLY = Calibration(Memory(half_life=15, days=45), starting_days=1.5)


def calibrated(lessons: Lessons, name: str, cases: GroupedCases, band: Band) -> Band:
    stretch = cases.lookup(lessons, f"{name}.stretch")
    return Band(band.value, stretch * band.below, stretch * band.above)
