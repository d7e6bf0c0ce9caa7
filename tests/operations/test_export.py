import csv
import shutil
from datetime import date

import polars as pl
import pytest
from typer.testing import CliRunner

from microcast.cli.app import app
from microcast.cli.export import Subject
from microcast.core.errors import MicrocastError
from microcast.core.times import DAY, HOUR, floor_hour
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.warnings import SentWarning, add_warnings
from tests.support.forecasts import AFTERNOON, as_first_release, daily_cycle, make_forecast

FIRST_COLUMNS = (
    "kind,issued_at,valid_time,lead,temperature,low,high,raw,observed,frost_probability,"
    "weather_model,method,model_version,station_silent,stitched"
)


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def export(*words):
    return list(csv.DictReader(run("export", *words).splitlines()))


@pytest.fixture
def forecast(home, configure, measure):
    configure(alerts={"urls": ["json://127.0.0.1:1"], "frost_below_celsius": 0})
    forecast = make_forecast()
    measure(daily_cycle(), *(floor_hour(AFTERNOON) + hour * HOUR for hour in range(24)))
    with writing(home) as db:
        add_forecasts(db, [as_first_release(make_forecast(AFTERNOON - 200 * DAY)), forecast])
        add_warnings(db, [SentWarning("low", date(2026, 4, 11), 0, AFTERNOON)])
    return forecast


def test_forecasts_carry_every_value_after_the_first_releases_columns(forecast):
    rows = export("forecasts")
    assert ",".join(rows[0]).startswith(FIRST_COLUMNS)
    assert [(row["humidity"], row["companions"]) for row in rows[:12]] == [("", "")] * 12
    for row, hour in zip(rows[12:], forecast.hours, strict=True):
        for name in ("humidity", "dew_point", "wind_speed"):
            assert tuple(float(row[name + end]) for end in ("", "_low", "_high", "_raw")) == getattr(hour, name)
        assert (float(row["rain"]), float(row["cloud_cover"])) == (hour.rain, hour.cloud_cover)
    assert (rows[12]["companions"], rows[12]["observed_humidity"]) == ("ecmwf_ifs meteofrance_arome_france", "70.0")


def test_nights_days_and_warnings(forecast):
    assert [(row["extreme"], row["date"], float(row["temperature"])) for row in export("extremes")] == [
        (each.kind, str(each.date), each.coming.value) for each in forecast.extremes
    ]
    [night] = export("nights", "--from=2026-04-11", "--to=2026-04-11")
    assert ",".join(night.values()) == "2026-04-11,-2.4,-3.4,-1.4,-0.4,-2.4,true,0.0,2026-04-10T12:10:00Z,caught"
    assert export("nights", "--to=2026-04-10") == []
    [warning] = export("warnings")
    assert ",".join(warning.values()) == "2026-04-11,frost,0.0,2026-04-10T12:10:00Z"
    assert len(export("hours", "--to=2026-04-10")) == 12


def test_excluded_readings_do_not_come_back_through_an_export(home, settings, measure, tmp_path, monkeypatch):
    measure(daily_cycle(), *(floor_hour(AFTERNOON) + hour * HOUR for hour in range(72)))
    run("exclude", "2026-04-11", "2026-04-12")
    believed = [row for row in export("readings") if row["flags"] != "excluded"]
    (whole := tmp_path / "whole.csv").write_text(run("export", "readings"))
    (day := tmp_path / "day.csv").write_text(run("export", "readings", "--from=2026-04-11", "--to=2026-04-11"))

    monkeypatch.setenv("MICROCAST_HOME", str(other := tmp_path / "other"))
    other.mkdir()
    shutil.copy(home.config, other)
    assert "Skipped rows: 48 marked as excluded." in run("import", whole)
    with pytest.raises(MicrocastError, match="All its rows are marked as excluded"):
        run("import", day)
    assert export("readings") == believed


def test_weather_models_can_be_imported_again(home, settings, tmp_path):
    header = "model,run_time,available_at,valid_time,temperature_2m\n"
    rows = (
        "icon_d2,2025-12-31T18:00:00Z,2025-12-31T20:00:00Z,2026-01-01T01:00:00Z,1.5\nicon_eu,,,2025-12-31T23:00:00Z,2\n"
    )
    (file := tmp_path / "rows.csv").write_text(header + rows)
    run("import", "--forecasts", file)
    first = export("weather-models")
    assert [(row["model"], row["temperature_2m"]) for row in first] == [("icon_eu", "2.0"), ("icon_d2", "1.5")]
    run("export", "weather-models", "--output", file)
    run("restore", "--afresh")
    run("import", "--forecasts", file)
    assert export("weather-models") == first


@pytest.mark.parametrize("subject", Subject.__args__)
def test_a_new_home_gives_the_columns_and_no_rows(settings, tmp_path, subject):
    run("export", subject, "--output", tmp_path / "rows.parquet")
    rows = pl.read_parquet(tmp_path / "rows.parquet")
    assert (rows.height, rows.width > 3) == (0, True)
