"""From the weather models' days to the station's.

Everything walks forward: each issue's row rests only on outcomes that were known at that issue. The same arrays
thus give today's outlook, in their last row, and an honest record of how the method has done.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microcast.core.series import Floats, Mask
from microcast.outlook.model_days import HIGH, LEADS, LOW, NEAR_LEADS, Issues, ModelDays
from microcast.scoring.metrics import mean, ratio

USUAL_SKILL = 1 / (1 + (np.arange(LEADS) / 9) ** 3.3)
"""The share of a global model's departure from normal that comes true, by days ahead, until a station shows its own."""

# Half-lives in days: an offset follows the season, and what needs more days is learned more slowly.
_OFFSET_DAYS, _BAND_DAYS, _SLOW_DAYS = 14, 60, 240
# How many days of outcomes each starting value counts for.
_OFFSET_DOUBT, _WEIGHT_DOUBT, _RIDGE_DOUBT, _SKILL_DOUBT, _BAND_DOUBT = 0.5, 10, 30, 20, 12
# In °C: a model's error at the station on the first day, and how far days usually lie from normal.
_FIRST_DAY_ERROR, _USUAL_DEPARTURE = 1.7, 3.7
_LARGEST_OFFSET = 10
_MARGIN_PER_MISS = 1.606
"""Of normally distributed errors, 80 % lie within this many times their mean size."""


@dataclass(frozen=True)
class Corrected:
    """Each is (issues, LEADS, 3), in °C."""

    temperature: Floats
    """NaN where no model reached."""
    margin: Floats
    """Half the width of the 80 % band."""


def correct(issues: Issues, models: Sequence[ModelDays], normal: Floats) -> Corrected:
    """`normal` is (issues, LEADS, 3). Where it is NaN, the level of the weeks around the issue stands in."""
    members = np.stack([model.ahead + offset(issues, model)[:, None] for model in models], axis=-1)
    consensus = _consensus(issues, members)
    consensus[:, :NEAR_LEADS] += _by_the_weather(issues, models, members, consensus)
    anchor = np.where(np.isnan(normal), _level(issues, consensus)[:, None], normal)
    temperature = anchor + _skill(issues, consensus - anchor, issues.outcomes - anchor) * (consensus - anchor)
    # Past a long forecast's end there is only the anchor.
    is_long = np.isfinite(consensus[:, NEAR_LEADS:]).any(axis=(1, 2), keepdims=True)
    temperature = np.where(np.isnan(temperature) & is_long, anchor, temperature)
    return Corrected(temperature, _margins(issues, temperature))


def offset(issues: Issues, model: ModelDays) -> Floats:
    """(issues, 3): how much warmer than the model the station has lately been."""
    errors = (issues.latest - model.latest).clip(-_LARGEST_OFFSET, _LARGEST_OFFSET)
    return _running_sum(errors, _OFFSET_DAYS) / (_running_sum(np.isfinite(errors), _OFFSET_DAYS) + _OFFSET_DOUBT)


def _running_sum(values: Floats | Mask, half_life: float) -> Floats:
    """Along the issues, with older ones counting for less, and NaN for nothing."""
    sums: Floats = np.nan_to_num(values.astype(float))
    kept = 0.5 ** (1 / half_life)
    for row in range(1, len(sums)):
        sums[row] += kept * sums[row - 1]
    return sums


def _learned(issues: Issues, values: Floats | Mask, half_life: float) -> Floats:
    """The running sum of (issues, leads, 3, ...), in which each value counts only once its outcome is known."""
    sums = _running_sum(values, half_life)
    leads = np.arange(values.shape[1])[:, None]
    rows = np.arange(len(issues))[:, None, None] - np.maximum(leads + ~issues.is_over, 1)
    known: Floats = sums[rows.clip(0), leads, np.arange(3)]
    known[rows < 0] = 0
    return known


def _learned_mean(issues: Issues, values: Floats, half_life: float, start: Floats | float, doubt: float) -> Floats:
    counts = _learned(issues, np.isfinite(values), half_life)
    return np.asarray((_learned(issues, values, half_life) + doubt * start) / (counts + doubt))


def _consensus(issues: Issues, members: Floats) -> Floats:
    """The mean of the models that reach each day, weighted by the inverse square of their mean squared errors."""
    squares = (members - issues.outcomes[..., None]) ** 2
    weights = np.isfinite(members) / _learned_mean(issues, squares, _BAND_DAYS, _FIRST_DAY_ERROR**2, _WEIGHT_DOUBT) ** 2
    return np.asarray(ratio((weights * np.nan_to_num(members)).sum(axis=-1), weights.sum(axis=-1)))


def _by_the_weather(issues: Issues, models: Sequence[ModelDays], members: Floats, consensus: Floats) -> Floats:
    """A ridge regression of the first days' remaining error. Clear, calm days differ from the models in their own way.

    Each input is scaled to vary by about 1, and is 0 on a usual day and where it is missing.
    """

    def unusual(values: Floats) -> Floats:
        recent = ratio(_running_sum(values, _OFFSET_DAYS), _running_sum(np.isfinite(values), _OFFSET_DAYS))
        return np.asarray(values - recent)

    near = consensus[:, :NEAR_LEADS]
    cloud, wind, rain = np.moveaxis(mean([model.weather for model in models], axis=0), -1, 0)
    errors = mean([issues.latest - model.latest - offset(issues, model) for model in models], axis=0)
    of_the_day = [
        unusual(cloud) / 30,
        unusual(wind),
        unusual(np.log1p(24 * rain.clip(0))),
        unusual(near[..., HIGH] - near[..., LOW]) / 2,
    ]
    of_the_issue = [unusual(mean([model.surprise for model in models], axis=0)), *errors.T]
    columns = [
        *np.moveaxis(members[:, :NEAR_LEADS] - near[..., None], -1, 0),
        (near - issues.latest[:, None]) / 2,
        unusual(near) / 3,
        *(values[:, :, None] for values in of_the_day),
        *(values[:, None, None] for values in of_the_issue),
        np.ones(1),
    ]
    inputs = np.nan_to_num(np.stack(np.broadcast_arrays(*columns), axis=-1)).clip(-4, 4)
    misses = issues.outcomes[:, :NEAR_LEADS] - near
    # A large miss counts for less, so that a day of faulty readings teaches little.
    weighted = inputs * (1 / np.maximum(np.abs(misses) / _FIRST_DAY_ERROR, 1))[..., None]
    squares = _learned(issues, weighted[..., :, None] * inputs[..., None, :], _SLOW_DAYS)
    products = _learned(issues, weighted * misses[..., None], _SLOW_DAYS)
    weights = np.linalg.solve(squares + _RIDGE_DOUBT * np.eye(len(columns)), products[..., None])[..., 0]
    return np.asarray((inputs * weights).sum(axis=-1))


def _level(issues: Issues, consensus: Floats) -> Floats:
    """(issues, 3): the mean of the days ahead and of the last weeks' readings."""
    sums, counts = (_running_sum(each, _OFFSET_DAYS / 2) for each in (issues.latest, np.isfinite(issues.latest)))
    return np.asarray(ratio(sums + np.nansum(consensus, axis=1), counts + np.isfinite(consensus).sum(axis=1)))


def _skill(issues: Issues, foretold: Floats, came: Floats) -> Floats:
    """The slope of the departures that came on those that were foretold.

    A year holds few spells of weather, so the three figures and neighbouring leads share what they show.
    """
    usual = USUAL_SKILL[:, None]
    gaps = np.arange(LEADS)[:, None] - np.arange(LEADS)
    sharing = np.exp(-0.5 * (gaps / (0.3 + np.arange(LEADS)[:, None] / 8)) ** 2)
    beyond_usual, squares = (
        _learned(issues, each, _SLOW_DAYS).mean(axis=2) @ sharing.T
        for each in (foretold * (came - usual * foretold), np.where(np.isnan(came), np.nan, foretold**2))
    )
    return np.asarray(usual + (beyond_usual / (squares + _SKILL_DOUBT * _USUAL_DEPARTURE**2))[..., None]).clip(0, 1)


def _margins(issues: Issues, temperature: Floats) -> Floats:
    spread = np.hypot(_FIRST_DAY_ERROR, _USUAL_DEPARTURE * np.sqrt(1 - USUAL_SKILL**2))[:, None]
    misses = np.abs(temperature - issues.outcomes)
    return _MARGIN_PER_MISS * _learned_mean(issues, misses, _BAND_DAYS, np.sqrt(2 / np.pi) * spread, _BAND_DOUBT)
