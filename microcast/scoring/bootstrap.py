"""How sure a gain is, given that forecasts overlap and that weather persists."""

import math
import random
from typing import NamedTuple

import numpy as np

from microcast.core.series import Floats, Integers, Stamps
from microcast.scoring.metrics import ratio

CONFIDENCE = 0.95
LEAST_DAYS = 5
_ENOUGH_BLOCKS = 14
_RESAMPLES = 2000


class Gain(NamedTuple):
    """1 - MAE / MAE of the reference, and its interval. The bounds are NaN when there are too few days."""

    gain: float
    low: float
    high: float

    @property
    def is_win(self) -> bool:
        return self.low > 0

    @property
    def is_loss(self) -> bool:
        return self.high < 0


def gain_interval(errors: Floats, reference_errors: Floats, times: Stamps) -> Gain:
    """The gain with its 95 % interval, by a studentised bootstrap of blocks of a day or more.

    `times` are the hours that the errors are about, so that all forecasts for one hour stay in one block. The
    arrays have one shape; errors may be signed, and a pair with a NaN is left out.
    """
    known = ~np.isnan(errors + reference_errors)
    if not known.any():
        return Gain(math.nan, math.nan, math.nan)
    seconds = times[known].astype("datetime64[s]").view(np.int64)
    hour = (seconds - seconds.min()) // 3600
    occupied = np.bincount(hour) > 0
    days = len(np.unique(np.flatnonzero(occupied) // 24))
    # Blocks are equally full, so that a stray hour makes none of its own. Long records get blocks of several days,
    # which hold a spell of weather together.
    blocks = min(days, max(_ENOUGH_BLOCKS, round(days ** (2 / 3))))
    block = ((np.cumsum(occupied) - 1) * blocks // occupied.sum())[hour]
    ours, theirs = (np.bincount(block, np.abs(values[known])).astype(float) for values in (errors, reference_errors))
    share, spread = (float(value[0]) for value in _ratio_and_standard_error(ours[None], theirs[None]))
    if days < LEAST_DAYS or math.isnan(share):
        return Gain(1 - share, math.nan, math.nan)

    # Plain percentiles of a week's seven blocks would be far too narrow, hence the t statistic.
    picks = _resamples(len(ours))
    shares, spreads = _ratio_and_standard_error(ours[picks], theirs[picks])
    t = np.nan_to_num(ratio(np.abs(shares - share), spreads, least=1e-12))
    margin = float(np.quantile(t, CONFIDENCE)) * spread
    return Gain(1 - share, 1 - share - margin, min(1 - share + margin, 1.0))


def _resamples(blocks: int) -> Integers:
    """The same draws at every call. They are not numpy's, whose generators would add 2 MB to the idle daemon."""
    draws = np.frombuffer(random.Random(0).randbytes(4 * _RESAMPLES * blocks), "<u4")
    return np.asarray(draws % blocks).reshape(_RESAMPLES, blocks)


def _ratio_and_standard_error(ours: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """Compute both for each row of block sums, the standard error by the delta method."""
    total = theirs.sum(axis=1)
    share = ratio(ours.sum(axis=1), total)
    return share, ratio(np.linalg.norm(ours - share[:, None] * theirs, axis=1), total)
