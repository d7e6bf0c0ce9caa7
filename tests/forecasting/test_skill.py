from dataclasses import replace

import numpy as np
import pytest

from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY
from microcast.forecasting import bands, blend
from microcast.forecasting.backtest import run_backtest
from microcast.forecasting.backtest_scores import score_backtest
from microcast.forecasting.forecaster import forecast_hours
from microcast.forecasting.members.networks import PRIOR_FILE, prior
from microcast.forecasting.probability import chance_of_dipping
from microcast.forecasting.training import retrain
from microcast.simulation.pretrain import train_prior
from tests.forecasting.conftest import START, valley_history


def error_ratio(scores):
    return scores.errors["microcast"][-1] / scores.errors["raw"][-1]


def last_fortnight(history, networks):
    return score_backtest([forecast_hours(history, networks, history.station.time[-336], history.station.time[-13])])


def test_it_learns_a_valley(valley, trained):
    scores = last_fortnight(valley, trained)
    assert error_ratio(scores) < 0.55
    assert 0.7 < scores.coverage < 0.9


@pytest.mark.parametrize(("noise", "seed"), [(0.2, 1), (0.8, 2)])
def test_an_unbeatable_weather_model_is_left_almost_alone(quick_settings, noise, seed):
    history = valley_history(75, seed=seed)
    time, rows = history.station.time, history.rows
    # Every run says the same, and the station differs from it by nothing but fresh noise.
    expected = np.interp(
        (rows.valid.time - time[0]).astype(float), (time - time[0]).astype(float), history.station["observed"]
    )
    rows = replace(rows, valid=Series(rows.valid.time, {**rows.valid.values, "temperature_2m": expected}))
    measured = history.station["observed"] + np.random.default_rng(seed).normal(0, noise, len(time))
    station = Series(time, {**history.station.values, "temperature": measured, "observed": measured})
    batches = list(run_backtest(replace(history, station=station, rows=rows), quick_settings, START, 30))
    assert error_ratio(score_backtest(batches)) <= 1.02


def test_temperatures_alone_and_gaps_are_enough(valley, trained):
    silent = np.random.default_rng(0).random(len(valley.station)) < 0.2
    silent[800:860] = True
    station = {name: np.where(silent, np.nan, valley.station[name]) for name in ("temperature", "observed")}
    model = Series(valley.rows.valid.time, {"temperature_2m": valley.rows.valid["temperature_2m"]})
    bare = replace(valley, station=Series(valley.station.time, station), rows=replace(valley.rows, valid=model))
    assert error_ratio(last_fortnight(bare, trained)) < 0.7


def test_the_band_holds_while_the_station_is_silent(valley):
    silent = np.arange(len(valley.station)) % 101 < 30
    gappy = {name: np.where(silent, np.nan, values) for name, values in valley.station.values.items()}
    whole, batch = (
        forecast_hours(history, {}, *valley.station.time[[240, -13]])
        for history in (valley, replace(valley, station=Series(valley.station.time, gappy)))
    )
    held = (batch.low <= whole.observed) & (whole.observed <= batch.high)
    assert held[batch.station_silent].mean(axis=0).min() > 0.68


def test_a_network_that_is_worse_on_the_held_out_week_is_not_adopted(valley, trained, quick_settings):
    reckless = quick_settings.training.model_copy(update={"learning_rate": 30.0, "steps": 20})
    result = retrain(valley, trained, quick_settings.model_copy(update={"training": reckless}))
    [trial] = result.trials
    assert trial.candidate_error > trial.serving_error
    assert result.networks["tuned"] is trained["tuned"]


def test_a_successor_keeps_the_record_of_its_forerunner_and_never_scores_its_own_training(valley, quick_settings):
    old = retrain(valley.until(to_stamp(START + 23 * DAY)), {}, quick_settings).networks
    assert old
    spoiled = {"tuned": replace(old["tuned"], network=copy_with_offset(old["tuned"].network, 3))}
    new = retrain(valley, spoiled, quick_settings).networks
    assert new["tuned"].until > old["tuned"].until
    first, last = to_stamp(START + 10 * DAY), to_stamp(new["tuned"].until - DAY)
    before, after = (forecast_hours(valley, networks, first, last).members["tuned"] for networks in (spoiled, new))
    assert np.isnan(after[0]).all()
    assert not np.isnan(after[-1]).any()
    np.testing.assert_allclose(before, after, atol=1e-4)


def copy_with_offset(ensemble, celsius):
    weights = {name: values.clone() for name, values in ensemble.state_dict().items()}
    for name in weights:
        if name.endswith("head.2.bias"):
            weights[name][0] += celsius
    return type(ensemble).from_weights(weights)


def test_the_blend_follows_the_best_member_at_each_lead():
    random = np.random.default_rng(0)
    errors = random.normal(0, 1, (24 * 60, 12))
    early = np.arange(12) < 6
    members = {
        "prior": errors + random.normal(0, 1, errors.shape) * np.where(early, 0.3, 3),
        "ridge": errors + random.normal(0, 3, errors.shape),
        "maximus": errors + random.normal(0, 1, errors.shape) * np.where(early, 3, 0.3),
    }
    _, weights = blend.blend(members, errors)
    assert weights[0, 0, 2] == pytest.approx(0, abs=1e-6)
    assert weights[-1, 0, 0] > 0.8
    assert weights[-1, -1, 2] > 0.8
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(axis=-1), 1)


def test_the_band_stays_calibrated_as_misses_grow_and_shrink():
    hours = 24 * 365
    season = 1.5 ** np.sin(2 * np.pi * np.arange(hours) / hours)[:, None]
    misses = np.random.default_rng(0).laplace(0, 1, (hours, 12)) * season * np.linspace(0.3, 2, 12)
    widths = np.ones_like(misses)
    held = np.abs(misses) <= bands.calibrate(misses, widths, widths)
    by_quarter_and_lead = held[-4 * 2000 :].reshape(4, -1, 12).mean(axis=1)
    assert np.abs(by_quarter_and_lead - 0.8).max() < 0.07


@pytest.mark.parametrize(("coldest", "chance"), [(1, 0.1), (0, 0.5), (-2, 0.9), (15, 0)])
def test_the_chance_of_frost_agrees_with_the_band(coldest, chance):
    temperature = np.full(12, 20.0)
    temperature[5] = coldest
    assert chance_of_dipping(temperature, temperature - 1, temperature + 2, 0) == pytest.approx(chance, abs=0.01)


def test_many_hours_near_freezing_are_riskier_than_one():
    temperature = np.ones(12)
    assert 0.2 < chance_of_dipping(temperature, temperature - 1, temperature + 1, 0) < 1 - 0.9**12


def test_the_prior_is_small_and_its_command_is_seeded(tmp_path):
    assert PRIOR_FILE.stat().st_size < 1_000_000
    for name in "ab":
        train_prior(tmp_path / name, seeds=len(prior().networks), stations=3, steps=12)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert (tmp_path / "a").stat().st_size == PRIOR_FILE.stat().st_size
