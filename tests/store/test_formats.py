"""Homes that earlier versions wrote. `python -m tests.store.make_format_fixture` adds this version's."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from microcast.core.home import Home
from microcast.core.times import HOUR
from microcast.forecasting.registry import serving_model, training_is_due
from microcast.forecasting.retraining import train
from microcast.forecasting.serving import compute_forecast, issue_forecast
from microcast.operations.restoring import restore
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from microcast.store.readings import load_readings
from microcast.store.schema import FORMAT_VERSION, read_every_value

FIXTURES = sorted(Path(__file__).with_name("formats").glob("*.zip"))


def columns(home):
    with reading(home) as db:
        return db.execute("SELECT name, column_names, column_types FROM (SHOW ALL TABLES) ORDER BY name").fetchall()


def test_this_format_has_a_fixture():
    assert f"format-{FORMAT_VERSION}.zip" in [path.name for path in FIXTURES], __doc__


@pytest.mark.parametrize("backup", FIXTURES, ids=lambda path: path.stem)
def test_it_opens_whole_and_forecasts_at_once(home, configure, tmp_path, backup):
    facts = json.loads(backup.with_suffix(".json").read_text())
    settings, end = configure(site=facts["site"]), datetime.fromisoformat(facts["end"])
    restore(home, backup, end)
    assert columns(home) == columns(Home.at(tmp_path / "new")), "a migration was edited in place"
    with reading(home) as db:
        assert read_every_value(db).items() >= facts["rows"].items()
        assert load_readings(db)["temperature"][:3] == pytest.approx(facts["first_temperatures"], abs=1e-4)
        assert [hour.temperature for hour in latest_forecast(db, end).hours] == facts["forecast"]

    forecast = issue_forecast(home, settings, end)
    assert len(forecast.hours) > 40
    # An hour later it is nearly the same forecast, unless the old weights are now misread.
    assert [hour.temperature for hour in forecast.hours[:11]] == pytest.approx(facts["forecast"][1:12], abs=1.5)
    if backup.stem == "format-4":
        # Its network read other features, so it is made anew from the readings.
        assert forecast.model_version == "pretrained"
        assert training_is_due(home, settings, end)
        train(home, settings, end)
        assert serving_model(home)
        assert not training_is_due(home, settings, end)
    else:
        assert forecast.model_version == facts["model_version"]
        again = compute_forecast(home, settings, end - HOUR)
        assert [hour.temperature for hour in again.hours] == pytest.approx(facts["forecast"], abs=0.03)
