"""The outlooks that start from the weather models."""

import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, time

import numpy as np
import pytest
from typer.testing import CliRunner

from microcast.cli.outlook import app
from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Series, from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, Span, floor_hour, midnight, utc_now
from microcast.outlook.backtest import backtest_day
from microcast.outlook.build import current_outlook
from microcast.outlook.choice import MODELS, STATION
from microcast.outlook.evidence import Stored, weigh_evidence
from microcast.outlook.from_models import model_outlooks
from microcast.outlook.issued import score_issued
from microcast.outlook.model_days import HIGH, measured_days
from microcast.outlook.stored import StationOutlook
from microcast.presentation.tonight import periods
from microcast.store.database import reading, writing
from microcast.store.doubts import replace_doubted_hours
from microcast.store.forecasts import add_forecasts
from microcast.store.present import current_forecast
from tests.support import services
from tests.support.climate import BRIEF, in_a_hollow, long_forecasts, runs, store, weather
from tests.support.fading import walk_forward
from tests.support.forecasts import daily_cycle, make_forecast
from tests.support.services import Reply, times

pytestmark = pytest.mark.usefixtures("travel")

TODAY = date(2026, 10, 13)
MILD = daily_cycle(low=8, high=17)


@pytest.fixture
def settings(configure, meteo, monkeypatch):
    """The model is 2 °C warmer than the garden, and turns 14 °C colder for four days from day 6."""
    spell = midnight(TODAY + 5 * DAY) - 4 * HOUR
    monkeypatch.setattr(
        services, "modelled", lambda _, at: round(MILD(at) + 2 - 14 * (spell <= at < spell + 4 * DAY), 1)
    )
    return configure(forecast=meteo.config, outlook={"reanalysis": False})


@pytest.fixture
def three_days(settings, measure):
    measure(MILD, *times(floor_hour(utc_now()) - 3 * DAY, utc_now(), HOUR / 2))


def run(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False).stdout


def test_three_days_of_readings_and_a_cold_spell_from_day_6(three_days, meteo):
    shown = json.loads(run("weeks", "--json"))
    lows, highs = shown["lows"], shown["points"]
    assert [day["date"] for day in lows] == [day["date"] for day in highs] == [str(TODAY + n * DAY) for n in range(15)]
    assert [day["raw"] for day in lows[4:7]] == [10, -4, -4]
    for day in range(1, 5):
        assert (lows[day]["temperature"], highs[day]["temperature"]) == pytest.approx((8, 17), abs=1.3)
        assert lows[day]["frost_percent"] < 5
    for day in range(5, 9):
        assert lows[day]["temperature"] < 0 < 50 < lows[day]["frost_percent"]
        assert highs[day]["temperature"] < 9
    assert lows[5]["temperature"] < lows[8]["temperature"], "the same spell is believed less the later it comes"
    assert lows[1]["high"] - lows[1]["low"] < lows[14]["high"] - lows[14]["low"]
    text = run("weeks")
    for words in ("Likely below 0 °C on 4 nights", "early on Sun 18 Oct", "⠂⠂ IFS", " high\n", "ECMWF"):
        assert words in text
    assert len(meteo.asked("long")) == 1


def test_a_home_without_a_reading_has_one_too_and_needs_no_torch(home, settings, meteo):
    assert "Nothing is corrected yet" in current_outlook(home, settings, "day", utc_now()).notes[0]
    script = (
        f"import sys, time_machine; time_machine.travel({utc_now().timestamp()}).start(); "
        "from microcast.cli.outlook import app; app(['weeks'], standalone_mode=False); "
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "Lows and highs for 15 days" in done.stdout) == (0, True), done.stderr


def test_the_first_days_are_the_48_hour_forecasts_and_today_is_as_measured(home, settings, three_days, measure, travel):
    with writing(home) as db:
        add_forecasts(db, [make_forecast(utc_now(), daily_cycle(low=-0.5, high=15))])
    travel.shift(2 * HOUR)
    measure(lambda _: 17.5, utc_now() - HOUR)
    weeks, day = (current_outlook(home, settings, name, utc_now()) for name in ("weeks", "day"))
    with reading(home) as db:
        foretold = periods(current_forecast(db, settings.site.timezone, utc_now()), settings, utc_now())
    assert len(foretold) == 4
    for period in foretold:
        point = (weeks.lows if period.kind == "low" else weeks.points)[(period.date - TODAY).days]
        assert (point.source, point.estimate[:3]) == ("forecast", period.estimate[:3])
        assert period.kind == "high" or point.percent_below(0) == period.chance.percent
    assert (weeks.lows[0].source, weeks.lows[0].estimate[:3], weeks.points[0].temperature) == (
        "measured",
        (8, 8, 8),
        17.5,
    )
    assert [point.estimate for point in day.points[1:]] == [weeks.lows[1].estimate, weeks.points[1].estimate]
    assert day.points[0].temperature == pytest.approx(7.25, abs=0.05)
    assert weeks.points[2].source == "outlook"


def test_readings_of_a_doubted_sensor_do_not_count_as_measured(home, settings, three_days):
    night = Span(floor_hour(utc_now()) - 12 * HOUR, floor_hour(utc_now()) - 6 * HOUR)
    with writing(home) as db:
        replace_doubted_hours(db, night, dict.fromkeys(times(*night, HOUR), "stuck"))
    low = current_outlook(home, settings, "weeks", utc_now()).lows[0]
    assert (low.source, low.measured > 8) == ("outlook", True)


def test_without_the_service_the_last_forecast_serves_for_three_days(home, settings, three_days, meteo, travel):
    fresh = current_outlook(home, settings, "weeks", utc_now())
    meteo.spoil("long", Reply("down", 500))
    travel.shift(2 * DAY + HOUR)
    old = current_outlook(home, settings, "weeks", utc_now())
    assert (old.points[0].date, len(old.points)) == (TODAY + 2 * DAY, 15)
    assert "The newest 15-day forecast is 2 days old" in old.notes[0]
    assert old.lows[4].temperature == pytest.approx(fresh.lows[6].temperature, abs=1)
    travel.shift(DAY)
    with pytest.raises(NotEnoughDataError, match=r"No 15-day forecast could be fetched.*500.*days short"):
        current_outlook(home, settings, "weeks", utc_now())


def test_each_days_first_outlook_is_kept_and_scored_by_day_ahead(
    home, settings, three_days, measure, travel, configure, meteo
):
    first = current_outlook(home, settings, "weeks", utc_now())
    with writing(home) as db:
        add_forecasts(db, [make_forecast(utc_now())])
    assert current_outlook(home, settings, "weeks", utc_now()).lows[1] != first.lows[1]
    began = floor_hour(utc_now())
    travel.shift(8 * DAY)
    measure(MILD, *times(began, utc_now(), HOUR))
    with reading(home) as db:
        scores = {score.days_ahead: score for score in score_issued(db, settings, utc_now())}
    assert list(scores) == list(range(1, 9)), "today had begun, and the rest is still to come"
    for ahead in (1, 6):
        misses = abs(first.lows[ahead].temperature - 8), abs(first.points[ahead].temperature - 17)
        assert scores[ahead].microcast == pytest.approx(np.mean(misses), abs=0.01)
    assert [(scores[n].model, scores[n].band_held) for n in (1, 6)] == [(2, 1), (12, 0)]
    assert "Outlooks as issued" in run("weeks")
    configure(site={"elevation": 1200}, forecast=meteo.config)
    assert "Outlooks as issued" not in run("weeks")
    assert len(meteo.asked("long")) == 3


@pytest.mark.parametrize("half_skill_days", [4, 8, 12])
def test_no_day_is_more_than_2_percent_worse_than_the_better_of_model_and_normal(half_skill_days):
    errors = walk_forward(365, half_skill_days, seed=7)
    better = np.minimum.reduce([errors[name] for name in ("model", "model less its offset", "normal")])
    assert (errors["outlook"] <= 1.02 * better).all()
    assert errors["outlook"][half_skill_days] < 0.95 * better[half_skill_days]
    assert errors["band held"][1:] == pytest.approx(0.8, abs=0.09)


@pytest.fixture(scope="module")
def two_years():
    region = weather("2020-01-01", 730)
    return Stored(
        in_a_hollow(region), Series(), [runs(region.take(slice(-200 * 24, None)))], long_forecasts(region, 200)
    )


@pytest.mark.parametrize("hour", [3, 12, 23])
def test_no_issue_is_moved_by_what_came_after_it(two_years, configure, hour):
    settings, cut = configure(), date(2021, 10, 31)  # The clocks go back on that day.
    moment = to_stamp(datetime.combine(cut, time(hour), settings.site.timezone))

    def spoiled(series, later):
        return Series(series.time, {name: values + 5 * later for name, values in series.values.items()})

    near, long = (
        [replace(rows, valid=spoiled(rows.valid, rows.available_at > moment)) for rows in each]
        for each in (two_years.near, two_years.long)
    )
    other = Stored(spoiled(two_years.station, two_years.station.time > moment), Series(), near, long)
    one, two = (
        weigh_evidence(each, settings, cut - 99 * DAY, cut + 9 * DAY, time(hour)) for each in (two_years, other)
    )
    for name in ("temperature", "margin"):
        first, second = getattr(one.corrected, name), getattr(two.corrected, name)
        np.testing.assert_array_equal(first[:100], second[:100])
        assert (first[101] != second[101]).any()


@pytest.mark.parametrize(("error", "share"), [(0.3, 1), (9.0, 0)])
def test_the_stations_own_methods_are_scored_beside_it_and_chosen_where_they_do_better(
    two_years, configure, error, share
):
    settings, now = configure(), from_stamp(two_years.long[-1].available_at[0]) + HOUR
    stored = replace(two_years, station=two_years.station.take(two_years.station.time <= to_stamp(now)))
    alone = model_outlooks(stored, settings, now, {})["weeks"]
    dates = np.datetime64(now.date()) + np.arange(-150, 15)
    highs = np.lib.stride_tricks.sliding_window_view(
        measured_days(two_years.station, dates, settings.site.timezone)[:, HIGH], 15
    )
    # It is poor for a week, and as good as `error` from then on.
    theirs = np.nan_to_num(highs) + np.random.default_rng(0).normal(0, [9] * 7 + [error] * 8, highs.shape)
    points = tuple(point.model_copy(update={"temperature": 20.0}) for point in alone.points)
    station = StationOutlook(
        outlook=alone.model_copy(update={"points": points, "method": "LSTM", "weights": {"LSTM": 1}}),
        first_dates=dates[:150].tolist(),
        forecasts=dict.fromkeys((STATION, "LSTM"), theirs[:150].tolist()),
        fingerprint="",
    )
    both = model_outlooks(stored, settings, now, {"weeks": station})["weeks"]
    assert {"served", MODELS, "IFS", "climatology", "LSTM"} <= set(both.scores)
    assert both.points[:7] == alone.points[:7]
    assert [point.temperature for point in both.points[7:]] == [
        20 if share else point.temperature for point in alone.points[7:]
    ]
    assert ("LSTM" in both.method) == bool(share)


def test_the_15_days_are_not_scored_on_runs_that_reach_only_the_first_of_them(two_years, configure):
    now = from_stamp(two_years.long[-1].available_at[0]) + HOUR
    outlooks = model_outlooks(replace(two_years, long=two_years.long[-1:]), configure(), now, {})
    assert (bool(outlooks["day"].scores), outlooks["weeks"].scores) == (True, {})


@pytest.mark.parametrize("stitched", [False, True])
def test_runs_are_used_as_issued_but_never_with_hindsight(home, configure, stitched):
    settings, truth = configure(site={"simulated": True}), weather(str(TODAY - 50 * DAY), 54)
    store(home, truth.take(truth.time <= to_stamp(utc_now())), runs(truth, error=2, stitched=stitched))
    if stitched:
        with pytest.raises(NotEnoughDataError):
            current_outlook(home, settings, "day", utc_now())
    else:
        outlook = current_outlook(home, settings, "day", utc_now())
        assert outlook.points[0].temperature == pytest.approx(truth["temperature"][-74:-50].mean(), abs=0.3)
        assert "smaller misses than simulated ICON-D2" in outlook.verdict


def test_a_new_station_gets_its_normal_from_reanalysis(home, configure, meteo, three_days, monkeypatch):
    monkeypatch.setattr("microcast.outlook.extension._YEARS", 1)
    settings = configure(forecast=meteo.config)
    assert run("refresh").count("corrected to your station") == 2
    outlook = current_outlook(home, settings, "weeks", utc_now())
    assert outlook.lows[14].climatology == pytest.approx(8, abs=1)
    assert "era5" in outlook.weather_models


def test_the_app_shows_it_and_moves_on_at_midnight(home, settings, three_days, use_app):
    current_outlook(home, settings, "weeks", utc_now())

    @use_app(size=(160, 48), now=lambda: datetime(2026, 10, 13, 22, 30, tzinfo=UTC))
    async def _(owner):
        screen = await owner.click("Outlook")
        assert ("Wed 28 Oct" in screen, "Tue 13 Oct" in screen, "Likely below 0 °C" in screen) == (True, False, True)


@pytest.mark.parametrize("days", [60, 400], ids=["too short for the station's methods", "with them"])
def test_the_backtest_reads_the_stored_runs(home, configure, days):
    settings, region = configure(outlook=BRIEF), weather(str(TODAY - days * DAY), days)
    store(home, in_a_hollow(region), runs(region.take(slice(-50 * 24, -5 * 24))))
    result = backtest_day(home, settings, TODAY - 30 * DAY, utc_now())
    errors = {method: np.mean(list(each.values())) for method, each in result.errors().items()}
    assert errors[MODELS] < 0.7 < 1.2 < errors["ICON-D2"]
    assert (STATION in errors, len(result.cases.scorable)) == ((True, 30) if days == 400 else (False, 25))
    assert np.isfinite(result.forecasts["served"]).all()
