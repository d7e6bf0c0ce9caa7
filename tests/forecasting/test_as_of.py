from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microcast.core.physics import sun_height
from microcast.core.series import ONE_HOUR, ModelRows, Series, to_stamp
from microcast.core.times import DAY
from microcast.forecasting.backtest import run_backtest
from microcast.forecasting.features.inputs import NOW, History, build_inputs
from microcast.forecasting.forecaster import LOOK_BACK, forecast_hours
from tests.forecasting.conftest import START, valley_history


def with_another_future(history, instant, random):
    """Everything that could not be known at `instant` is changed, or taken away."""

    def spoiled(values, unknown):
        other = np.where(random.random(len(values)) < 0.2, np.nan, values + random.normal(0, 20, len(values)))
        return np.where(unknown, other, values)

    time, rows = history.station.time, history.rows
    station = {name: spoiled(values, time > instant) for name, values in history.station.values.items()}
    # An on-the-hour temperature may be interpolated from a reading that comes up to 70 minutes later.
    station["observed"] = spoiled(station["observed"], time + np.timedelta64(70, "m") > instant)
    late = rows.available_at > instant
    model = {name: np.abs(np.nan_to_num(spoiled(values, late))) for name, values in rows.valid.values.items()}
    model = {name: np.where(late, model[name], values) for name, values in rows.valid.values.items()}
    rows = replace(rows, valid=Series(rows.valid.time, model)).take(~late | (random.random(len(late)) < 0.7))
    return replace(history, station=Series(time, station), rows=rows)


def band(batch, row=slice(None)):
    return np.stack([batch.temperature[row], batch.low[row], batch.high[row]])


@settings(max_examples=15)
@given(hour=st.integers(0, 43 * 24), minute=st.sampled_from([0, 0, 24, 26, 59]), seed=st.integers(0, 99))
def test_nothing_after_the_issue_changes_a_forecast(valley, trained, hour, minute, seed):
    instant = to_stamp(START + timedelta(hours=hour, minutes=minute))
    other = with_another_future(valley, instant, np.random.default_rng(seed))
    first, second = (forecast_hours(history, trained, instant, instant) for history in (valley, other))
    assert len(first.issued_at) == 1
    np.testing.assert_array_equal(band(first), band(second))
    np.testing.assert_array_equal(first.weights, second.weights)


def test_nor_does_it_reach_a_backtest_through_training(valley, quick_settings):
    start = START + 30 * DAY
    instant = to_stamp(start) + 5 * ONE_HOUR
    other = with_another_future(valley, instant, np.random.default_rng(0))
    first, second = (next(run_backtest(history, quick_settings, start, 60)) for history in (valley, other))
    assert "tuned" in first.members
    np.testing.assert_allclose(band(first, slice(6)), band(second, slice(6)), atol=1e-4)
    assert np.abs(band(first, 12) - band(second, 12)).max() > 1


def test_history_older_than_the_look_back_makes_no_difference():
    history = valley_history(LOOK_BACK.days + 40)
    end = history.station.time[-20]
    whole = forecast_hours(history, {}, end - 30 * 24 * ONE_HOUR, end)
    recent = forecast_hours(history.since(end - np.timedelta64(LOOK_BACK)), {}, end, end)
    np.testing.assert_allclose(band(whole, -1), band(recent, 0), atol=1e-3)


@pytest.mark.parametrize(
    ("as_of", "expected", "earlier", "stitched"),
    [("T00:59", 1, np.nan, True), ("T01:00", 2, np.nan, False), ("T04:30", 3, 2, False)],
)
def test_each_hour_comes_from_the_newest_run_that_had_arrived(as_of, expected, earlier, stitched):
    day = np.datetime64("2025-04-01T00:00:00")
    available = np.array(["NaT", "2025-04-01T01:00", "2025-04-01T04:25"], "datetime64[s]")
    valid = Series(np.full(3, day + 8 * ONE_HOUR), {"temperature_2m": np.array([1.0, 2, 3])})
    history = History.between(START, START + DAY, Series(), ModelRows("icon_d2", available, available, valid), 46, 14)
    inputs = build_inputs(history, np.array([f"2025-04-01{as_of}"], "datetime64[s]"))
    column = NOW + 8 - inputs.origins[0]
    np.testing.assert_equal([inputs.raw[0, column], inputs.earlier_raw(1)[0][0, column]], [expected, earlier])
    assert np.isnan(inputs.hours_since_run[0, column]) == stitched
    assert np.isnan(np.delete(inputs.raw, column)).all()


@pytest.mark.parametrize(
    ("time", "latitude", "longitude", "degrees"),
    [
        ("2025-06-21T12:02", 51.48, 0, 90 - 51.48 + 23.44),
        ("2025-12-21T11:58", 51.48, 0, 90 - 51.48 - 23.44),
        ("2025-12-21T01:53", -33.87, 151.21, 90 - 33.87 + 23.44),
        ("2025-06-21T00:02", 70, 0, 70 - 90 + 23.44),
    ],
)
def test_the_sun_stands_where_geometry_puts_it_at_the_solstices(time, latitude, longitude, degrees):
    height = sun_height(np.array([time], "datetime64[s]"), latitude, longitude)
    assert np.degrees(np.arcsin(height[0])) == pytest.approx(degrees, abs=0.05)
