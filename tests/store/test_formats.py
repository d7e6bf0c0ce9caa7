"""Homes that earlier versions wrote. `python -m tests.store.make_format_fixture` adds this version's."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from microcast.core.home import Home
from microcast.forecasting.serving import issue_forecast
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
def test_it_opens_whole_and_its_model_serves(home, configure, tmp_path, backup):
    facts = json.loads(backup.with_suffix(".json").read_text())
    settings, end = configure(site=facts["site"]), datetime.fromisoformat(facts["end"])
    restore(home, backup, end)
    assert columns(home) == columns(Home.at(tmp_path / "new")), "a migration was edited in place"
    with reading(home) as db:
        assert read_every_value(db).items() >= facts["rows"].items()
        assert load_readings(db)["temperature"][:3] == pytest.approx(facts["first_temperatures"], abs=1e-4)
        assert [hour.temperature for hour in latest_forecast(db, end).hours] == facts["forecast"]

    forecast = issue_forecast(home, settings, end)
    assert forecast.model_version == facts["model_version"]
    assert forecast.weights["tuned"] > 0
    # An hour later it is nearly the same forecast, unless the old weights are now misread.
    assert [hour.temperature for hour in forecast.hours[:-1]] == pytest.approx(facts["forecast"][1:], abs=2)
