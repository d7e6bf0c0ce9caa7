"""Days, months and cases: what they hold, and what they must not."""

from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microcast.core.series import ONE_HOUR, Series, from_stamp
from microcast.outlook import day
from microcast.outlook.calendar import Calendar, daily_temperatures, monthly_means
from microcast.outlook.extension import extended
from microcast.outlook.weeks import weeks_cases
from microcast.outlook.year import climatology, year_cases
from tests.support.climate import weather

zones = st.sampled_from(["Europe/Berlin", "Asia/Kolkata", "America/Havana", "Pacific/Auckland", "America/St_Johns"])
around_clock_changes = st.sampled_from(["2021-03-08", "2021-03-22", "2021-09-20", "2021-10-26"])


def days_of(hours, zone=UTC):
    return daily_temperatures(hours, Calendar.of(hours, zone))


def local_dates(hours, zone):
    return np.array([from_stamp(stamp).astimezone(zone).date() for stamp in hours.time], "datetime64[D]")


@given(zones.map(ZoneInfo), around_clock_changes)
def test_a_day_is_the_hours_of_its_local_date(zone, start):
    hours = weather(start, 16)
    dates, days = local_dates(hours, zone), days_of(hours, zone)
    for row in range(1, 15):
        own = hours["temperature"][dates == days.time[row]]
        assert [days[name][row] for name in day.QUANTITIES] == pytest.approx([own.mean(), own.min(), own.max()])


def test_extremes_between_the_hours_count_and_a_day_with_a_hole_does_not():
    hours = weather("2021-01-01", 3)
    lows = hours["temperature"].copy()
    lows[5] = -30
    hours["temperature"][24 + 12 : 24 + 15] = np.nan
    hours["temperature"][48:][np.arange(24) % 3 > 0] = np.nan
    days = days_of(Series(hours.time, {**hours.values, "temperature_min": lows}))
    assert days["min"][0] == -30
    assert np.isfinite(days["max"][:3]).tolist() == [True, False, True]


def test_a_month_needs_to_be_over_and_nearly_whole():
    days = days_of(weather("2021-01-01", 31 + 28 + 30))
    days["mean"][40:50] = np.nan
    months = monthly_means(days)
    assert months.time.astype(str).tolist() == ["2021-01", "2021-02"]
    assert months["mean"] == pytest.approx([days["mean"][:31].mean(), np.nan], nan_ok=True)


@given(zones.map(ZoneInfo), around_clock_changes, st.sampled_from([2, 14, 23]), st.integers(4, 14))
def test_nothing_after_the_issue_reaches_tomorrows_inputs(zone, start, hour, number):
    hours, other = weather(start, 16), weather(start, 16, seed=1)
    calendar = Calendar.of(hours, zone)
    later = np.arange(len(hours)) > calendar.starts[number] - (24 - hour)
    assert later[local_dates(hours, zone) >= calendar.dates[number]].all()
    changed = Series(hours.time, {name: np.where(later, other[name], hours[name]) for name in hours.values})

    def inputs(series):
        cases = day.day_cases(series, zone, days=5, hour=hour, neighbours=[series])
        return cases.take(cases.dates[:, 0] <= calendar.dates[number])

    assert inputs(hours).inputs.keys() == {"hours", "last_day"}
    np.testing.assert_equal(dict(inputs(hours).inputs), dict(inputs(changed).inputs))
    assert not np.allclose(inputs(hours).targets[-1], inputs(changed).targets[-1])


@given(zones.map(ZoneInfo), around_clock_changes)
def test_the_latest_issue_is_always_about_the_next_day(zone, start):
    hours = weather(start, 14)
    for end in range(5 * 24, len(hours), 11):
        issue = day.latest_issue(hours.take(slice(end)), zone)
        known = hours.take(slice(issue + 1))
        cases = day.day_cases(known, zone, days=1, hour=int(Calendar.of(known, zone).hour_of(issue)))
        assert end - issue <= 4
        assert cases.dates[-1, 0] == local_dates(known.take(slice(-1, None)), zone)[0] + 1


def test_wind_from_either_side_of_north_is_the_same_wind():
    hours = weather("2021-01-01", 5)

    def inputs(direction):
        wind = {"wind_speed": np.full(len(hours), 5.0), "wind_direction": np.full(len(hours), direction)}
        return day.day_cases(Series(hours.time, {**hours.values, **wind}), UTC, days=1).inputs["hours"][-1]

    assert np.nanmax(abs(inputs(359.0) - inputs(1.0))) < 0.2
    assert np.nanmax(abs(inputs(180.0) - inputs(1.0))) > 9


def test_a_split_hides_the_later_days_from_the_earlier_outlooks_that_reach_them():
    past, later = weeks_cases(days_of(weather("2021-01-01", 100))).split(20)
    assert len(later) == 20
    assert past.dates[np.isfinite(past.targets)].max() == later.dates[0, 0] - 1


def test_the_years_climatology_is_each_months_own_mean():
    months = np.arange(np.datetime64("2020-04"), np.datetime64("2023-04"))
    cases = year_cases(Series(months, {"mean": months.astype(int) % 12 + np.repeat([0.0, 3, 6], 12)}))
    assert str(cases.dates[-1, 0]) == "2023-04"
    assert climatology(cases, cases)[-1] == pytest.approx(cases.dates[-1].astype(int) % 12 + 3)


def test_reanalysis_takes_on_the_stations_cold_nights():
    region = weather("2020-01-01", 400)
    garden = region["temperature"] - 1 - 3 * (np.arange(len(region)) % 24 < 6)
    station = Series(region.time, {"temperature": garden}).take(slice(-40 * 24, None))
    reanalysis = Series(region.time, {"temperature_2m": region["temperature"], "wind_speed_10m": region["humidity"]})
    longer = extended(station, reanalysis)
    assert longer["temperature"] == pytest.approx(garden, abs=0.2)
    assert np.isnan(longer["wind_speed"]).all(), "a sensor that the station lacks is not invented"
    assert extended(station, reanalysis.take(reanalysis.time < station.time[0] + 48 * ONE_HOUR)) is None
