import json
import re
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from microcast.cli.forecast import app
from microcast.core.times import HOUR, utc_now
from microcast.presentation.forecast_json import forecast_json
from microcast.presentation.forecast_terminal import render_forecast
from microcast.presentation.forecast_text import forecast_warnings
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from tests.presentation.test_formatting import printed
from tests.support.forecasts import AFTERNOON, as_first_release, daily_cycle, make_forecast, without_reference


def shown(forecast, settings, now=AFTERNOON):
    """On one line, with single spaces."""
    return " ".join(printed(render_forecast(forecast, settings, now)).split())


def test_the_answer_comes_first_and_then_the_nights_and_48_hours(settings):
    text = shown(make_forecast(), settings)
    assert text.startswith("Tonight: low -2.4 °C around 06:00 (likely -3.4 to -1.4), 99 % chance below 0 °C")
    assert "Saturday night, low -2.4 -3.4 to -1.4 -0.4 06:00 99 % below 0 °C" in text
    assert "Humidity point Wind Rain* Cloud*" in text
    assert "20:00 6.2 5.2 to 7.2 8.2 58 -1.6 1.5 0.6 95" in text
    assert "uncorrected" in text
    assert len(re.findall(r"\d\d:00 [-\d.]+ \S+ to", text)) == 48


@pytest.mark.parametrize("model", ["metno_nordic", "dmi_harmonie_arome_europe"])
def test_the_widest_figures_fit_80_columns(configure, model):
    settings = configure(display={"units": "imperial", "clock": "12h", "wind": "knots"})
    text = shown(make_forecast(weather=daily_cycle(-35, -28), weather_model=model), settings)
    assert "…" not in text
    assert "6 am -31.0 -32.8 to -29.2 -27.4" in text


def test_a_forecast_keeps_its_models_name_and_credit_when_the_config_changes(configure):
    settings = configure(forecast={"model": "ukmo_uk_deterministic_2km"})
    for output in (shown(make_forecast(), settings), str(forecast_json(make_forecast(), settings, AFTERNOON))):
        assert "by DWD" in output
        assert not re.search("UKV|ukmo|Met Office", output)


def test_a_forecast_of_the_first_release_shows_what_it_has(settings):
    forecast = as_first_release(make_forecast())
    text, document = shown(forecast, settings), forecast_json(forecast, settings, AFTERNOON)
    assert text.startswith("Tonight until 02:00: low -0.5 °C")
    assert not re.search("Humidity|Rain|uncorrected", text)
    assert (document["hours"][0]["humidity"], document["tonight"]["until"]) == (None, "2026-04-11T00:00:00Z")


def test_it_is_shown_under_its_own_models_name_and_credit(configure):
    settings, forecast = configure(forecast={"model": "ncep_hrrr_conus"}), make_forecast()
    for text in (shown(forecast, settings), forecast_json(forecast, settings, AFTERNOON)["credit"]):
        assert all(name in text for name in ("DWD", "ECMWF", "Météo-France"))
        assert not re.search("HRRR|NOAA", text)
    assert "ICON-D2" in shown(forecast, settings)


@pytest.mark.parametrize(
    ("forecast", "hours_on", "words"),
    [
        (make_forecast(), 3, "This forecast is old: issued 3 h ago."),
        (make_forecast(run_arrived_at=AFTERNOON - 34 * HOUR), 0, "old weather model run, from 34 h ago."),
        (without_reference(make_forecast()), 0, "from IFS and AROME alone, since ICON-D2 was missing."),
        (make_forecast(silent=True), 0, "The station was silent"),
    ],
)
def test_each_reason_for_doubt_is_named(settings, forecast, hours_on, words):
    now = AFTERNOON + hours_on * HOUR
    [warning] = forecast_json(forecast, settings, now)["warnings"]
    assert words in warning
    assert warning in shown(forecast, settings, now)
    assert forecast_warnings(make_forecast(), settings, AFTERNOON) == []


def test_one_that_has_run_out_claims_nothing(configure):
    settings, now = configure(site={"name": "<b>[red]=1+1"}), AFTERNOON + timedelta(days=3)
    assert shown(make_forecast(), settings, now).startswith("This forecast has run out. This forecast is old")
    assert "<b>[red]=1+1" in shown(make_forecast(), settings, now)
    document = forecast_json(make_forecast(), settings, now)
    assert (document["stale"], document["tonight"], document["frost_probability"]) == (True, None, None)


def test_the_command_gives_the_same_answer_as_text_and_as_json(home, settings, microcast):
    with writing(home) as db:
        add_forecasts(db, [make_forecast(utc_now())])
    document = json.loads(microcast("forecast", "--json").stdout)
    assert " ".join(microcast("forecast").stdout.split()).startswith(document["summary"])
    assert (len(document["hours"]), document["tonight"]["temperature"]) == (48, -2.4)


@pytest.mark.parametrize(("lines", "times"), [(24, 2), (100, 1)])
def test_the_answer_is_repeated_where_it_would_scroll_out_of_sight(home, settings, lines, times):
    with writing(home) as db:
        add_forecasts(db, [make_forecast(utc_now())])
    terminal = {"TTY_COMPATIBLE": "1", "TERM": "xterm", "COLUMNS": "80", "LINES": str(lines)}
    assert CliRunner().invoke(app, env=terminal).output.count(": low -2.4 °C") == times
