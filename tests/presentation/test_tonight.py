import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from microcast.config.settings import parse_settings
from microcast.core.times import DAY, HOUR
from microcast.presentation.tonight import periods, tonight
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.present import current_forecast
from tests.conftest import SITE
from tests.support.forecasts import AFTERNOON, as_first_release, daily_cycle, make_forecast


def answer(settings, hours_on=0, **options):
    now = AFTERNOON + hours_on * HOUR
    return tonight(make_forecast(now, **options), settings, now)


def test_the_afternoons_answer(settings):
    said = answer(settings)
    assert said.sentence == (
        "Tonight: low -2.4 °C around 06:00 (likely -3.4 to -1.4), 99 % chance below 0 °C, from about 02:00. "
        "Tomorrow: high 9.0 °C around 15:00 (likely 8.0 to 10.0)"
    )
    assert (said.risk, said.night.date, said.night.chance.threshold) == ("likely", date(2026, 4, 11), 0)


def test_it_is_in_the_owners_units_and_clock(configure):
    settings = configure(display={"units": "imperial", "clock": "12h"}, alerts={"frost_below_celsius": [-2, 2.22]})
    assert answer(settings).night_sentence == (
        "Tonight: low 27.7 °F around 6 am (likely 25.9 to 29.5), 99 % chance below 36 °F, from about 12 am, "
        "71 % below 28.4 °F"
    )


@pytest.mark.parametrize(("low", "risk"), [(5, "none"), (1, "slight"), (0.2, "possible"), (-0.2, "likely")])
def test_the_risk_rises_as_the_low_falls(settings, low, risk):
    said = answer(settings, weather=daily_cycle(low))
    assert said.risk == risk
    assert ("should stay above 0 °C" in said.sentence) == (risk == "none")


@pytest.mark.parametrize(
    ("hours_on", "sentence"),
    [
        (13, "Tonight: low -2.4 °C around 06:00 (likely -3.4 to -1.4), has been below 0 °C. Today: high"),
        (16, "Last night: low -2.4 °C measured so far (may still fall to -3.1), has been below 0 °C. Today: high"),
        (18, "Last night: low -2.4 °C measured so far, has been below 0 °C. Today: high"),
        (19, "Tonight: low -2.4 °C around 06:00 (likely -3.4 to -1.4), 99 % chance below 0 °C, from about 02:00. Tom"),
    ],
)
def test_the_sentence_follows_the_night(settings, hours_on, sentence):
    assert answer(settings, hours_on).sentence.startswith(sentence)


def test_an_hour_that_has_passed_is_not_announced(settings):
    said = tonight(make_forecast(), settings, AFTERNOON + 17 * HOUR)
    assert said.night_sentence == (
        "This morning: low -2.4 °C was expected around 06:00 (likely -3.4 to -1.4), 99 % chance below 0 °C"
    )
    assert tonight(make_forecast(), settings, AFTERNOON + 3 * DAY).sentence == "This forecast has run out"


@pytest.mark.parametrize(
    ("reading", "minutes_on", "risk"), [(-0.5, 20, "measured"), (-0.5, 5, "slight"), (-99, 20, "slight")]
)
def test_a_good_reading_since_the_issue_counts(home, settings, measure, reading, minutes_on, risk):
    issued = AFTERNOON + 12 * HOUR
    with writing(home) as db:
        add_forecasts(db, [make_forecast(issued, daily_cycle(1))])
    measure(lambda _: reading, issued + timedelta(minutes=10))
    now = issued + timedelta(minutes=minutes_on)
    with writing(home) as db:
        assert tonight(current_forecast(db, settings.site.timezone, now), settings, now).risk == risk


def test_a_frost_that_lasts_all_day_has_no_start(settings):
    assert answer(settings, weather=daily_cycle(-9, -3)).night.chance.starts_at is None


def test_a_frost_that_should_have_begun_has_no_start_to_come(settings):
    assert tonight(make_forecast(), settings, AFTERNOON + 13 * HOUR).night.chance.starts_at is None


def test_twelve_hours_say_where_they_end(settings):
    said = tonight(as_first_release(make_forecast()), settings, AFTERNOON)
    assert said.sentence.startswith("Tonight until 02:00: low -0.5 °C around 02:00")
    assert said.day is None


def test_nights_and_days_are_named(settings):
    names = [each.name for each in periods(make_forecast(), settings, AFTERNOON)]
    assert names == ["Today", "Tonight", "Tomorrow", "Saturday night"]


def test_the_night_on_which_the_clocks_go_back(configure):
    zone, now = ZoneInfo("America/New_York"), datetime(2026, 10, 31, 19, tzinfo=UTC)
    said = tonight(make_forecast(now, zone=zone), configure(site={"timezone": zone.key}), now)
    assert said.night.time == datetime(2026, 11, 1, 11, tzinfo=UTC)


@hypothesis_settings(max_examples=300, suppress_health_check=[HealthCheck.too_slow])
@given(
    st.sampled_from([0, 3, 2.22, -2.25]),
    st.integers(-30, 30),
    st.none() | st.integers(-30, 300),
    st.sampled_from([0.05, 1, 3]),
    st.sampled_from(["metric", "imperial"]),
)
def test_the_sentence_never_contradicts_itself(threshold, gap, measured_gap, spread, units):
    settings = parse_settings({"site": SITE, "display": {"units": units}, "alerts": {"frost_below_celsius": threshold}})
    now = AFTERNOON + 10 * HOUR
    forecast = make_forecast(now, daily_cycle(threshold + gap / 100), spread=spread, hours=12)
    measured = None if measured_gap is None else round(threshold + measured_gap / 100, 2)
    said = tonight(replace(forecast, extremes=(replace(forecast.extremes[0], measured=measured),)), settings, now)
    low = float(re.search(r"low (\S+)", said.sentence)[1])
    named = float(re.search(r"(?:below|above) (\S+)", said.sentence)[1])
    percent, estimate = said.night.chance.percent, said.night.estimate
    assert low < named if percent > 50 else percent == 50 or low >= named
    assert (percent == 100) == (measured is not None and measured < threshold)
    assert estimate.low <= estimate.value <= estimate.high
