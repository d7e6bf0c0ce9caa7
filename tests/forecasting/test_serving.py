import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY, HOUR, utc_now
from microcast.forecasting import serving
from microcast.forecasting.backtest import backtest_home
from microcast.forecasting.registry import (
    Registry,
    recipe,
    serving_model,
    trainable_hours,
    training_is_due,
    write_registry,
)
from microcast.forecasting.retraining import train
from microcast.forecasting.serving import compute_forecast, issue_forecast
from microcast.simulation.valley import SITE, simulate_companions, simulate_valley
from microcast.store.database import reading, writing
from microcast.store.forecasts import latest_forecast
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings
from tests.forecasting.conftest import QUICK, START

# The logger is off the hour, so the on-the-hour temperatures are interpolated from later readings.
READINGS, ROWS = simulate_valley(START + timedelta(minutes=7), 24 * 40, minutes=30)
COMPANIONS = simulate_companions(START + timedelta(minutes=7), 24 * 40)
TRAINED_AT = START + 30 * DAY


@pytest.fixture
def settings(configure):
    return configure(site=SITE, training=QUICK)


def store(home, until, readings=READINGS, models=(ROWS,)):
    with writing(home) as db:
        add_readings(db, readings.take(readings.time <= to_stamp(until)))
        for rows in models:
            add_model_rows(db, rows.take(rows.available_at <= to_stamp(until)))


def numbers(forecast):
    hours = [
        (hour.temperature, hour.low, hour.high, hour.raw, *hour.humidity, *hour.dew_point, *hour.wind_speed, hour.rain)
        for hour in forecast.hours
    ]
    periods = [(*each.coming, each.measured) for each in forecast.extremes]
    return np.array([value for row in (*hours, *periods, [forecast.frost_probability]) for value in row], float)


def test_the_daemon_and_the_backtest_give_the_same_forecast(home, settings):
    models = ROWS, *COMPANIONS
    store(home, TRAINED_AT, models=models)
    train(home, settings, TRAINED_AT)
    live = []
    # The second and the third come from the day's cache.
    for now in (TRAINED_AT + hours * HOUR for hours in (0, 1, 13, 96)):
        store(home, now, models=models)
        live.append(issue_forecast(home, settings, now))
    store(home, START + 40 * DAY, models=models)
    backtest_home(home, settings, utc_now(), TRAINED_AT, 30)
    for forecast in live:
        with reading(home) as db:
            assert latest_forecast(db, forecast.issued_at) == forecast
            replayed = latest_forecast(db, forecast.issued_at, "backtest")
        assert "fine-tuned to this station" in forecast.method
        assert (len(forecast.hours), len(forecast.companions)) == (48, 2)
        assert (replayed.companions, replayed.run_arrived_at) == (forecast.companions, forecast.run_arrived_at)
        assert [each.time for each in replayed.extremes] == [each.time for each in forecast.extremes]
        np.testing.assert_allclose(numbers(forecast), numbers(replayed), atol=0.021)


def test_the_cache_spares_the_learning_and_changes_no_forecast(home, settings, monkeypatch):
    learned, learn = [], serving.learn
    monkeypatch.setattr(serving, "learn", lambda *arguments: learned.append(1) or learn(*arguments))
    today, models = START + 12 * DAY, (ROWS, COMPANIONS[0])
    recent = READINGS.take(READINGS.time > to_stamp(START + 6 * DAY))

    def learns_again(now):
        before, cached = len(learned), compute_forecast(home, settings, now)
        again = len(learned) > before
        shutil.rmtree(home.data / "cache")
        np.testing.assert_allclose(numbers(cached), numbers(compute_forecast(home, settings, now)), atol=0.011)
        return again

    store(home, today, recent, models)
    assert learns_again(today)
    store(home, today + 23 * HOUR, recent, models)
    assert not learns_again(today + 23 * HOUR)
    store(home, today + 23 * HOUR, READINGS, models)
    assert learns_again(today + 23 * HOUR), "older readings were imported"
    store(home, today + 23 * HOUR, READINGS, COMPANIONS)
    assert learns_again(today + 23 * HOUR), "a companion was backfilled"
    [path] = (home.data / "cache").iterdir()
    path.write_bytes(path.read_bytes()[:-4] + b"    ")
    assert learns_again(today + 23 * HOUR), "the file was damaged"
    assert learns_again(today + DAY)


def test_issuing_imports_no_torch(home, settings):
    store(home, TRAINED_AT)
    train(home, settings, TRAINED_AT)
    program = f"""
import sys, datetime
from microcast.config import load_settings
from microcast.core.home import Home
from microcast.forecasting.serving import issue_forecast
home = Home.locate()
print(issue_forecast(home, load_settings(home), {TRAINED_AT!r}).weights["tuned"] > 0, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], env={"MICROCAST_HOME": str(home.data)}, capture_output=True)
    assert done.stdout.split() == [b"True", b"False"], done.stderr


def test_with_the_reference_down_it_goes_on_from_the_companions(home, settings):
    now = START + 20 * DAY
    store(home, now, models=(ROWS.take(ROWS.available_at < to_stamp(now - 3 * DAY)), *COMPANIONS))
    forecast = issue_forecast(home, settings, now)
    assert forecast.reference_missing
    assert len(forecast.companions) == 2
    assert all(each.coming.raw is None for each in forecast.extremes)
    times = np.array([to_stamp(hour.valid_time) for hour in forecast.hours])
    truth = READINGS["temperature"][np.searchsorted(READINGS.time, times)]
    assert np.abs([hour.temperature for hour in forecast.hours] - truth).mean() < 1.5


def test_a_station_without_hygrometer_or_anemometer_gets_the_temperature_alone(home, settings):
    now = START + 3 * DAY
    store(home, now, Series(READINGS.time, {"temperature": READINGS["temperature"]}))
    hour = issue_forecast(home, settings, now).hours[0]
    assert (hour.humidity, hour.dew_point, hour.wind_speed) == (None, None, None)
    assert hour.cloud_cover is not None


def test_a_new_installation_forecasts_from_its_first_minute(home, settings):
    now = START + timedelta(minutes=10)
    with pytest.raises(NotEnoughDataError, match="covers the next 12 hours"):
        issue_forecast(home, settings, now)
    store(home, now)
    forecast = issue_forecast(home, settings, now)
    assert "weather model alone" in forecast.method
    assert not forecast.station_silent
    assert [hour.valid_time for hour in forecast.hours[:40]] == [START + lead * HOUR for lead in range(1, 41)]
    assert all(hour.low < hour.temperature == hour.raw < hour.high for hour in forecast.hours)
    store(home, now + HOUR)
    assert "pretrained LSTM" in issue_forecast(home, settings, now + HOUR).method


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
    assert forecast.model_version == "pretrained"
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
    assert "tuned" not in issue_forecast(home, settings, TRAINED_AT).weights
    train(home, settings, TRAINED_AT + HOUR)
    assert len(list(home.models.glob("*temperature*.safetensors"))) == 1
    assert serving_model(home)


def test_training_comes_due_when_the_past_of_companions_arrives(home, settings):
    store(home, TRAINED_AT)
    hours = trainable_hours(home, settings, TRAINED_AT)
    write_registry(home, Registry(tried_at=TRAINED_AT, tried_hours=sum(hours), tried_with=recipe(settings)))
    assert not training_is_due(home, settings, TRAINED_AT + DAY)
    store(home, TRAINED_AT, models=COMPANIONS)
    assert training_is_due(home, settings, TRAINED_AT + DAY)


def test_maximus_can_be_chosen_and_is_scored_beside_the_blend(home, configure):
    maximus = {"source": "station", "epochs": 2, "generation": 1}
    settings = configure(site=SITE, training=QUICK | {"method": "maximus"}, maximus=maximus)
    store(home, TRAINED_AT + DAY)
    train(home, settings, TRAINED_AT)
    assert issue_forecast(home, settings, TRAINED_AT).method == "Maximus as published"
    settings = configure(site=SITE, training=QUICK, maximus=maximus | {"enabled": True})
    errors = backtest_home(home, settings, utc_now(), TRAINED_AT, 30).scores.errors[range(1, 13)]
    assert errors["maximus"] > errors["microcast"]
    with reading(home) as db:
        assert latest_forecast(db, utc_now(), "backtest").weights.get("maximus", 0) < 0.1


def test_the_commands(home, settings, microcast, tmp_path):
    assert "No stored hour" in microcast("backtest").stderr
    readings, rows = simulate_valley(utc_now() - 9 * DAY, 9 * 24)
    newest = np.append(rows.valid.time[1:] != rows.valid.time[:-1], True)
    no_run = np.full(newest.sum(), np.datetime64("NaT", "s"))
    with writing(home) as db:
        add_readings(db, readings)
        add_model_rows(db, replace(rows.take(newest), run_time=no_run, available_at=no_run))

    done = microcast("backtest", f"--from={utc_now() - 7 * DAY:%Y-%m-%d}", "--output", tmp_path / "out.csv")
    assert "Live results will be somewhat worse" in done.stdout
    assert "Simulated" in done.stdout
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    others = [f"{name}{edge}" for name in ("humidity", "wind_speed") for edge in ("", "_low", "_high")]
    assert list(written[0]) == ["issued_at", "valid_time", "temperature", "low", "high", *others]
    assert written[0]["issued_at"].endswith("T00:00:00Z")
    assert [row["valid_time"][10:] for row in written[11:13]] == ["T12:00:00Z", "T02:00:00Z"]

    day, files = f"{utc_now() - 5 * DAY:%Y-%m-%d}", (tmp_path / "hours.csv", tmp_path / "nights.csv")
    microcast("backtest", "--from=2001-01-01", f"--to={day}", "--hours=48", "-o", files[0], "--nights", files[1])
    hours, nights = (list(csv.DictReader(path.read_text().splitlines())) for path in files)
    assert {row["issued_at"] for row in hours[-48:]} == {f"{day}T23:00:00Z"} == {nights[-1]["issued_at"]}
    assert list(nights[0]) == ["issued_at", "date", "temperature", "low", "high", "frost_probability"]
    assert nights[-1]["date"] == f"{utc_now() - 4 * DAY:%Y-%m-%d}"
    assert "nothing to backtest" in microcast("backtest", "--from=2001-01-01", "--to=2001-02-01").stderr

    shown = json.loads(microcast("forecast", "--json").stdout)
    assert len(shown["hours"]) > 40
    assert not shown["stale"]


def test_a_forecast_that_cannot_be_renewed_is_shown_as_old(home, settings, microcast):
    store(home, START + DAY)
    issue_forecast(home, settings, START + DAY)
    done = microcast("forecast")
    assert done.returncode == 0
    assert "This forecast is old" in done.stdout
