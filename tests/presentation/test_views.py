import math
from datetime import UTC, datetime

import numpy as np
import pytest

from microcast.core.physics import dew_point, sun_height
from microcast.core.series import Series
from microcast.core.times import DAY, HOUR, Span
from microcast.presentation.views.context import ViewContext
from microcast.presentation.views.history import load_history
from microcast.presentation.views.microclimate import load_microclimate
from microcast.presentation.views.now import load_now
from microcast.store.database import writing
from microcast.store.doubts import replace_doubted_hours
from microcast.store.forecasts import add_forecasts
from microcast.store.readings import add_readings
from tests.support.forecasts import make_forecast
from tests.support.garden import NOW, cloud, model, plant, readings, wind


def sunshine(hour):
    height = sun_height((hour * 3600).astype("datetime64[s]"), 46.6, 15.88)
    return height.clip(0) * (1 - cloud(hour) / 100)


@pytest.mark.parametrize(
    ("excess", "heated"),
    [
        (lambda hour: 12 * sunshine(hour) / (1 + wind(hour)), True),
        (lambda hour: 6 * sunshine(hour), False),
        (lambda hour: 2.0, False),
    ],
    ids=["poor shield", "sunny slope", "warm spot"],
)
def test_only_a_poor_shield_is_called_sun_heated(home, settings, excess, heated):
    plant(home, days=40, kind=None, temperature=lambda hour: model(hour) + excess(hour))
    assert bool(load_microclimate(ViewContext(home, settings, NOW)).warning) == heated


def test_the_heat_map_is_in_local_hours_on_both_sides_of_a_clock_change(home, settings):
    plant(home, days=40, kind=None, temperature=lambda hour: model(hour) + 1.0 * (np.round(hour) % 24 == 5))
    months = load_microclimate(ViewContext(home, settings, NOW)).by_month
    assert {month: int(np.argmax(row)) for month, row in months.items()} == {"Oct": 7, "Nov": 6}
    assert months["Nov"][6] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("celsius", "humidity", "expected"), [(20, 50, 9.3), (5, 100, 5), (-10, 80, -12.8)])
def test_dew_point(celsius, humidity, expected):
    assert dew_point(celsius, humidity) == pytest.approx(expected, abs=0.06)


def test_a_station_with_only_a_thermometer(home, settings):
    full = readings(NOW - DAY, NOW)
    with writing(home) as db:
        add_readings(db, Series(full.time, {"temperature": full["temperature"]}))
    assert {gauge.value for gauge in load_now(ViewContext(home, settings, NOW)).gauges} == {"–"}
    assert load_history(ViewContext(home, settings, NOW), "rain", DAY).plot is None


def test_a_replay_shows_no_reading_from_its_future(garden, settings):
    then = NOW - 2 * DAY
    view = load_now(ViewContext(garden, settings, then))
    assert then - HOUR < view.read_at <= then
    assert view.coming.forecast.issued_at <= then
    assert max(view.coming.plot(12).lines[-1].times) <= then


def test_a_gap_in_the_readings_breaks_the_line_once(garden, settings):
    line = load_now(ViewContext(garden, settings, NOW)).coming.plot(12).lines[-1]
    assert sum(map(math.isnan, line.values)) == 1


def test_todays_range_leaves_out_a_thermometer_that_was_indoors(home, settings):
    hour = datetime(2025, 11, 5, 12, tzinfo=UTC)
    minutes = {-120: 4, -60: 5, -50: 21, 0: 21.5, 10: 22}
    rows = [(hour + minute * HOUR / 60, {"temperature": celsius}) for minute, celsius in minutes.items()]
    with writing(home) as db:
        add_readings(db, Series.from_records(rows))
        db.execute("UPDATE readings SET flags = 0")  # Only the forecaster's doubt is under test.
    context = ViewContext(home, settings, hour + HOUR / 4)
    assert load_now(context).today == (4, 22)
    with writing(home) as db:
        replace_doubted_hours(db, Span(hour, hour), {hour: "indoors"})
        add_forecasts(db, [make_forecast(hour, sensor_fault="indoors")])
    assert load_now(context).today == (4, 5)
