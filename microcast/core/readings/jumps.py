"""Values that a sensor reached by a jump which no weather makes.

Such jumps cut the readings into levels. A jump either leaves the level at which the station has spent most of its
recent time, and is doubted, or returns to it. Only earlier readings decide which.
"""

from typing import NamedTuple

import numpy as np

from microcast.core.series import Floats, Integers, Mask

LONGEST_DOUBT_SECONDS = 24 * 3600
LOOK_BACK_SECONDS = 2 * LONGEST_DOUBT_SECONDS

# Anything can happen during a longer silence.
_LONGEST_GAP_HOURS = 12
# Looking no further keeps the work in proportion when a sensor flickers.
_MOST_LEVELS = 12
# The oldest level in sight may have begun long before its first reading, so its time counts this many times more.
_HEAD_START = 6
_FEWEST_DOUBTED = 3


class Steps(NamedTuple):
    """The largest real step is `at_once` + `per_root_hour` * √hours.

    A level beyond it is believed once a drift of `per_hour` would have made up the excess. So a foehn that
    barely breaks the limit is soon followed, and -40 °C in July is not.
    """

    at_once: float
    per_root_hour: float
    per_hour: float


def false_levels(seconds: Integers, values: Floats, steps: Steps) -> Mask:
    gap, step = np.diff(seconds, prepend=seconds[:1]) / 3600, np.diff(values, prepend=values[:1])
    limit = steps.at_once + steps.per_root_hour * np.sqrt(gap)
    jumped = (np.abs(step) > limit) & (gap <= _LONGEST_GAP_HOURS)
    if not jumped.any():
        return jumped
    jumps = np.flatnonzero(jumped)
    anchors, evidence = _last_trusted(seconds, step, jumps)

    rows = np.arange(jumps[0], len(values))
    level = np.cumsum(jumped[rows]) - 1
    jump, anchor = jumps[level], anchors[level]
    elapsed = seconds[rows] - seconds[jump]
    drift = (seconds[rows] - seconds[anchor]) / 3600 * steps.per_hour
    drift[(rows - jump < _FEWEST_DOUBTED) & (anchor == jump - 1)] = 0
    # Weather that carries a level further off does not prolong the doubt.
    distance = np.minimum(np.abs(values[rows] - values[anchor]), np.abs(values[jump] - values[anchor]))
    believed = (distance <= limit[jump] + drift) | (elapsed >= np.minimum(evidence[level], LONGEST_DOUBT_SECONDS))
    last_believed = np.maximum.accumulate(np.where(believed, rows, 0))
    return np.concatenate([jumped[: jumps[0]], last_believed < jump])


def _last_trusted(seconds: Integers, step: Floats, jumps: Integers) -> tuple[Integers, Integers]:
    """For each jump, the last row of the level to compare it with, and the seconds of readings that speak for that.

    The arrays have a row for each jump and a column for each earlier level, the latest first.
    """
    earlier = np.arange(len(jumps))[:, None] - np.arange(_MOST_LEVELS)
    horizon = seconds[jumps, None] - LOOK_BACK_SECONDS
    oldest = np.searchsorted(seconds, horizon)
    left = jumps[earlier.clip(0)]
    in_sight = (earlier >= 0) & (left > oldest)
    first, last = np.maximum(np.append(0, jumps)[earlier.clip(0)], oldest), left - 1
    span = seconds[last] - seconds[first]
    began = np.maximum(seconds[first] - np.where(first == oldest, _HEAD_START * span, 0), horizon)
    changes = np.cumsum(step != 0)
    flat = changes[last] == changes[first]
    # A value that never moves is more likely a code than the weather, and after a day it is no witness at all.
    duration = np.where(in_sight & ~(flat & (span >= LONGEST_DOUBT_SECONDS)), seconds[left] - began, 0)
    weight = duration * np.where(flat, 1, 100)

    # Adding up the jumps in between compares two levels without the weather that has passed since.
    apart = np.cumsum(step[left], axis=1)
    nearer = np.abs(apart) < np.abs(apart - apart[:, :1])
    for_return = weight * nearer
    returns = (2 * for_return.sum(axis=1) >= weight.sum(axis=1)) & for_return.any(axis=1)
    anchors = np.where(returns, last[np.arange(len(jumps)), for_return.argmax(axis=1)], jumps - 1)
    return anchors, (duration * (nearer == returns[:, None])).sum(axis=1)
