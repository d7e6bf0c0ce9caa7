import io
import math
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from microcast.core.text import percent, wrapped
from microcast.core.times import HOUR, floor_hour
from microcast.core.units import to_metric
from microcast.presentation.charts.plot import Line, Plot, ShadedBand
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.forecast_terminal import thinned
from microcast.presentation.formatting import Units
from tests.support.garden import NOW, forecast_at

ORIGIN = floor_hour(NOW)
ZONES = st.sampled_from(["UTC", "Europe/Rome", "Asia/Kathmandu", "America/Santiago", "Australia/Lord_Howe"]).map(
    ZoneInfo
)


def printed(renderable, width=80):
    page = io.StringIO()
    Console(file=page, width=width).print(renderable)
    return page.getvalue()


@given(st.sampled_from(["temperature", "pressure", "wind_speed", "rain"]), st.floats(-100, 1100))
def test_imperial_values_import_back_unchanged(quantity, value):
    units = Units("imperial")
    assert to_metric(quantity, units.unit(quantity).label, units.convert(quantity, value)) == pytest.approx(
        value, abs=1e-9
    )


def test_formats():
    assert Units("imperial").difference(-1, signed=True) == "-1.8 °F"
    assert Units().temperature(-0.04) == Units().difference(0.04, signed=True) == "0.0 °C"
    assert Units().temperature(math.nan) == percent(math.nan) == "–"


def test_a_line_breaks_neither_a_word_nor_a_figure_from_its_unit():
    assert (
        wrapped("  low -2.4 °C at 6 am in /a/long-path/name", 12)
        == "  low\n  -2.4 °C at\n  6 am in\n  /a/long-path/name"
    )


@pytest.mark.parametrize("most", range(1, 14))
def test_a_short_table_keeps_the_coldest_hour(most):
    hours = forecast_at(ORIGIN).hours
    kept = thinned(hours, most)
    assert len(kept) == min(most, 12)
    assert min(hour.temperature for hour in kept) == min(hour.temperature for hour in hours)


def test_showing_a_forecast_needs_no_numpy():
    modules = "microcast.presentation.forecast_terminal, microcast.presentation.charts.terminal"
    code = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@given(
    st.lists(st.floats(-90, 1500) | st.just(math.nan), max_size=20),
    st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from([1, 12, 24, 24 * 7, 24 * 40, 24 * 400, 24 * 9000]),
    ZONES,
    st.integers(20, 200),
    st.integers(5, 50),
)
def test_any_chart_fills_exactly_its_room(values, start, hours, zone, width, height):
    times = [start + timedelta(hours=hours * n / 19) for n in range(len(values))]
    band = ShadedBand("band", times, [value - 1 for value in values], values)
    plot = Plot(start, start + hours * HOUR, zone, "°C", [Line("a", "station", times, values)], band, start, freezing=0)
    lines = printed(Chart(plot, height), width).splitlines()
    assert (len(lines), max(map(len, lines))) == (height, width)


def test_a_value_is_drawn_on_the_row_of_its_label_and_a_gap_stays_empty():
    values = [0, 0, math.nan, 10, 10]
    times = [NOW + n * HOUR for n in range(5)]
    rows = printed(
        Chart(Plot(times[0], times[-1], UTC, "°C", [Line("a", "station", times, values)]), 14), 44
    ).splitlines()
    assert [row[:3].strip() for row in rows[:11] if row[4:].strip()] == ["10", "0"]
    assert all(row[16:32].isspace() for row in rows[:11])


def test_the_repeated_hour_gets_two_ticks():
    start = datetime(2026, 10, 24, 23, tzinfo=UTC)
    ticks = Plot(start, start + 4 * HOUR, ZoneInfo("Europe/Rome"), "", []).time_ticks(8)
    assert ticks == [(0, "01:00"), (0.25, "02:00"), (0.5, "02:00"), (0.75, "03:00"), (1, "04:00")]
