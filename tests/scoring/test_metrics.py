import math

import numpy as np
import pytest

from microcast.scoring import metrics
from microcast.scoring.bootstrap import gain_interval


def hours(number):
    return np.datetime64("2026-01-01T00", "s") + np.arange(number) * np.timedelta64(1, "h")


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_metrics_agree_with_the_scores_library(axis):
    import scores.continuous
    import xarray

    random = np.random.default_rng(0)
    observed = random.normal(8, 5, (40, 12))
    forecast = observed + random.normal(0.4, 1.5, observed.shape)
    forecast[random.random(observed.shape) < 0.1] = np.nan
    observed[random.random(observed.shape) < 0.1] = np.nan
    pair = [
        xarray.DataArray(np.where(np.isnan(forecast + observed), np.nan, values)) for values in (forecast, observed)
    ]
    oracles = {
        metrics.mae: scores.continuous.mae,
        metrics.mse: scores.continuous.mse,
        metrics.rmse: scores.continuous.rmse,
        metrics.bias: scores.continuous.additive_bias,
        metrics.pearson: scores.continuous.correlation.pearsonr,
        metrics.r_squared: scores.continuous.nse,
    }
    for metric, oracle in oracles.items():
        expected = oracle(*pair, reduce_dims="all" if axis is None else [f"dim_{axis}"])
        np.testing.assert_allclose(metric(forecast, observed, axis=axis), expected, rtol=1e-10)


@pytest.mark.filterwarnings("error")
def test_undefined_scores_are_nan():
    assert math.isnan(metrics.mae([np.nan], [1.0]))
    assert math.isnan(metrics.rmse([], []))
    assert math.isnan(metrics.pearson([1.0], [2.0]))
    # The mean of these is not exactly 0.1, which a naive formula takes for variance.
    assert math.isnan(metrics.pearson([0.1] * 12, range(12)))
    assert math.isnan(metrics.r_squared(range(12), [0.1] * 12))


def test_the_interval_holds_the_truth_although_errors_persist():
    random = np.random.default_rng(0)
    errors = random.normal(size=(200, 2, 300))
    for hour in range(1, 200):
        errors[hour] += 0.9 * errors[hour - 1]
    gains = [gain_interval(0.7 * ours, theirs, hours(168)) for ours, theirs in errors[32:].transpose(2, 1, 0)]
    assert 0.91 <= np.mean([gain.low <= 0.3 <= gain.high for gain in gains]) <= 0.99


def test_overlapping_forecasts_do_not_narrow_the_interval():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 168))
    repeated = (np.repeat(values, 12) for values in (ours, theirs, hours(168)))
    assert gain_interval(*repeated) == pytest.approx(gain_interval(ours, theirs, hours(168)))


def test_a_few_days_give_a_gain_but_no_win():
    gain = gain_interval(np.full(96, 0.5), np.full(96, -2.0), hours(96))
    assert gain.gain == 0.75
    assert not gain.is_win
    assert not gain.is_loss


@pytest.mark.parametrize("length", [169, 193, 24 * 27 + 1])
def test_one_more_hour_hardly_moves_the_interval(length):
    ours, theirs = np.random.default_rng(1).normal(size=(2, length))
    shorter, longer = (gain_interval(ours[:n] / 2, theirs[:n], hours(n)) for n in (length - 1, length))
    assert longer == pytest.approx(shorter, abs=0.06)
