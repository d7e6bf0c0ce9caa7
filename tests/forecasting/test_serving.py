import csv
import json
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY, HOUR, utc_now
from microcast.forecasting.backtest import backtest_home
from microcast.forecasting.registry import serving_model, training_is_due
from microcast.forecasting.serving import issue_forecast, train
from microcast.simulation.valley import SITE, simulate_valley
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings
from tests.forecasting.conftest import QUICK, START

# The logger is off the hour, so the on-the-hour temperatures are interpolated from later readings.
READINGS, ROWS = simulate_valley(START + timedelta(minutes=7), 24 * 40, minutes=30)
TRAINED_AT = START + 30 * DAY


@pytest.fixture
def settings(configure):
    return configure(site=SITE, training=QUICK)


def store(home, until, readings=READINGS):
    with writing(home) as db:
        add_readings(db, readings.take(readings.time <= to_stamp(until)))
        add_model_rows(db, ROWS.take(ROWS.available_at <= to_stamp(until)))


def numbers(forecast):
    return [(hour.temperature, hour.low, hour.high, hour.raw) for hour in forecast.hours]


def test_the_daemon_and_the_backtest_give_the_same_forecast(home, settings):
    store(home, TRAINED_AT)
    train(home, settings, TRAINED_AT)
    live = []
    for now in (TRAINED_AT, TRAINED_AT + 13 * HOUR, TRAINED_AT + 96 * HOUR):
        store(home, now)
        live.append(issue_forecast(home, settings, now))
    store(home, START + 40 * DAY)
    replayed = {forecast.origin: forecast for forecast in backtest_home(home, settings, utc_now(), TRAINED_AT, 30)[0]}
    for forecast in live:
        assert "tuned to this station" in forecast.method
        np.testing.assert_allclose(numbers(forecast), numbers(replayed[forecast.origin]), atol=0.011)


def test_a_new_installation_forecasts_from_its_first_minute(home, settings):
    now = START + timedelta(minutes=10)
    with pytest.raises(NotEnoughDataError, match="covers the next 12 hours"):
        issue_forecast(home, settings, now)
    store(home, now)
    forecast = issue_forecast(home, settings, now)
    assert "weather model alone" in forecast.method
    assert not forecast.station_silent
    assert [hour.valid_time for hour in forecast.hours] == [START + lead * HOUR for lead in range(1, 13)]
    assert all(hour.low < hour.temperature == hour.raw < hour.high for hour in forecast.hours)
    store(home, now + HOUR)
    assert "starter LSTM" in issue_forecast(home, settings, now + HOUR).method


def test_with_the_station_silent_it_goes_on_and_says_so(home, settings):
    now = START + 20 * DAY
    store(home, now, READINGS.take(READINGS.time < to_stamp(now - 3 * DAY)))
    silent = issue_forecast(home, settings, now)
    store(home, now + HOUR)
    informed = issue_forecast(home, settings, now + HOUR)
    assert (silent.station_silent, informed.station_silent) == (True, False)
    assert silent.hours[0].high - silent.hours[0].low > 1.5 * (informed.hours[0].high - informed.hours[0].low)


def test_an_issued_forecast_is_never_rewritten(home, settings):
    now = START + 2 * DAY
    store(home, now - 5 * HOUR)
    first = issue_forecast(home, settings, now)
    store(home, now)
    assert issue_forecast(home, settings, now + timedelta(minutes=30)) == first


def test_readings_from_before_a_move_do_not_count(home, configure):
    moved, now = START + 28 * DAY, START + 32 * DAY
    hot = READINGS["temperature"] + 6 * (READINGS.time < to_stamp(moved - 3 * HOUR))
    store(home, now, Series(READINGS.time, {**READINGS.values, "temperature": hot}))
    train(home, configure(site=SITE, training=QUICK), now)
    forecast = issue_forecast(home, configure(site=SITE, training={"history_from": moved.date()}), now)
    assert forecast.model_version == "starter"
    assert np.mean([hour.temperature - hour.raw for hour in forecast.hours]) < 1


def test_training_comes_due_with_data_time_or_damage(home, settings):
    store(home, START + 10 * DAY)
    assert not training_is_due(home, settings, START + 10 * DAY)
    with pytest.raises(NotEnoughDataError, match="21 days"):
        train(home, settings, START + 10 * DAY)
    store(home, TRAINED_AT)
    assert training_is_due(home, settings, TRAINED_AT)
    train(home, settings, TRAINED_AT)
    assert not training_is_due(home, settings, TRAINED_AT + 6 * DAY)
    assert training_is_due(home, settings, TRAINED_AT + 7 * DAY)

    weights = home.models / serving_model(home).file_name
    weights.write_bytes(weights.read_bytes()[:-8] + bytes(8 * [1]))
    assert serving_model(home) is None
    assert training_is_due(home, settings, TRAINED_AT)
    assert issue_forecast(home, settings, TRAINED_AT).model_version == "starter"
    train(home, settings, TRAINED_AT + HOUR)
    assert len(list(home.models.glob("*.safetensors"))) == 1
    assert serving_model(home)


def test_maximus_can_be_chosen_and_is_scored_beside_the_blend(home, configure):
    maximus = {"source": "station", "epochs": 2, "generation": 1}
    settings = configure(site=SITE, training=QUICK | {"method": "maximus"}, maximus=maximus)
    store(home, TRAINED_AT + DAY)
    train(home, settings, TRAINED_AT)
    assert issue_forecast(home, settings, TRAINED_AT).method == "Maximus as published"
    settings = configure(site=SITE, training=QUICK, maximus=maximus | {"enabled": True})
    forecasts, scores = backtest_home(home, settings, utc_now(), TRAINED_AT, 30)
    assert scores.errors["maximus"][-1] > scores.errors["microcast"][-1]
    assert forecasts[-1].weights.get("maximus", 0) < 0.1


def test_the_commands(home, settings, microcast, tmp_path):
    assert "No stored hour" in microcast("backtest").stderr
    readings, rows = simulate_valley(utc_now() - 9 * DAY, 9 * 24)
    newest = np.append(rows.valid.time[1:] != rows.valid.time[:-1], True)
    no_run = np.full(newest.sum(), np.datetime64("NaT", "s"))
    with writing(home) as db:
        add_readings(db, readings)
        add_model_rows(db, replace(rows.take(newest), run_time=no_run, available_at=no_run))

    done = microcast("backtest", f"--from={utc_now() - 7 * DAY:%Y-%m-%d}", "--output", tmp_path / "out.csv")
    assert "optimistic" in done.stdout
    assert "Simulated" in done.stdout
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert list(written[0]) == ["issued_at", "valid_time", "temperature", "low", "high"]
    assert written[0]["issued_at"].endswith("T00:00:00Z")
    assert written[11]["valid_time"].endswith("T12:00:00Z")

    shown = json.loads(microcast("forecast", "--json").stdout)
    assert len(shown["hours"]) == 12
    assert not shown["stale"]


def test_a_forecast_that_cannot_be_renewed_is_shown_as_old(home, settings, microcast):
    store(home, START + DAY)
    issue_forecast(home, settings, START + DAY)
    done = microcast("forecast")
    assert done.returncode == 0
    assert "This forecast is old" in done.stdout
