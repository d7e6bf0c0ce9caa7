"""Each night's low and each day's high."""

from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microcast.core.forecast import period_of
from microcast.core.series import from_stamp, to_stamp
from microcast.core.times import DAY, HOUR
from microcast.forecasting.bands import Band
from microcast.forecasting.extremes import Extremes
from microcast.forecasting.features.inputs import COMING, build_inputs
from microcast.store.forecasts import forecasts_from_tables
from tests.forecasting.conftest import START, issue, with_station


def real_extreme(history, kind, day):
    start, end = map(to_stamp, period_of(kind, day, history.zone))
    column, pick = ("temperature_min", np.min) if kind == "low" else ("temperature_max", np.max)
    return pick(history.station[column][(history.station.time > start) & (history.station.time <= end)])


@pytest.mark.parametrize(("kind", "place"), [("low", 0), ("high", 1)])
def test_dips_and_peaks_between_the_whole_hours_are_learned(valley, kind, place):
    on_the_hour = valley.station["observed"]
    history = with_station(valley, temperature_min=on_the_hour - 1, temperature_max=on_the_hour + 1)
    periods, band = issue(history, {}, history.station.time[20 * 24 + 12 : -72 : 24]).extremes[place]
    truth = np.array([real_extreme(history, kind, day) for day in periods.dates[:, 1].tolist()])
    assert abs(np.median(band.value[:, 1] - truth)) < 0.45
    assert ((band.low[:, 1] <= truth) & (truth <= band.high[:, 1])).mean() > 0.6


def test_during_a_night_what_has_been_measured_counts(valley, quick_settings):
    now = START + 20 * DAY + 3 * HOUR
    dipped = np.where(valley.station.time == to_stamp(now - 2 * HOUR), -15, valley.station["temperature_min"])
    batch = issue(with_station(valley, temperature_min=dipped), {}, to_stamp(now))
    [forecast] = forecasts_from_tables(batch.tables(quick_settings, "test"))
    tonight, today, tomorrow_night, *_ = forecast.extremes
    assert (tonight.kind, tonight.date, tonight.whole.value, forecast.frost_probability) == ("low", now.date(), -15, 1)
    assert tonight.coming.value > -10
    assert (today.kind, today.measured, tomorrow_night.measured) == ("high", None, None)
    for extreme in (tonight, tomorrow_night):
        start, end = period_of("low", extreme.date, valley.zone)
        coldest = min((hour for hour in forecast.hours if start <= hour.valid_time <= end), key=lambda h: h.temperature)
        assert extreme.time == coldest.valid_time
        assert extreme.coming.low < extreme.coming.value <= coldest.temperature


@settings(max_examples=40)
@given(
    zone=st.sampled_from(["Europe/Vienna", "Asia/Kolkata", "Pacific/Auckland", "America/St_Johns", "Pacific/Honolulu"]),
    minutes=st.integers(24 * 60, 8 * 24 * 60),
)
def test_the_periods_are_those_of_the_owners_clock(valley, zone, minutes):
    """Auckland's clocks go back on 6 April."""
    zone, now = ZoneInfo(zone), START + timedelta(minutes=minutes)
    inputs = build_inputs(replace(valley, zone=zone), np.array([to_stamp(now)]))
    modelled = inputs.models("temperature_2m")[1][COMING]
    for kind in ("low", "high"):
        periods = Extremes(kind, inputs, Band(modelled, np.ones_like(modelled), np.ones_like(modelled)))
        days = [day for day in (date(2025, 3, 30) + n * DAY for n in range(20)) if period_of(kind, day, zone).end > now]
        assert periods.dates[0].tolist() == days[:3]
        assert periods.in_reach[0, :2].all()
        for day, time in zip(days[:2], periods.times[0], strict=False):
            start, end = period_of(kind, day, zone)
            assert max(start, now) <= from_stamp(time) < end + HOUR
