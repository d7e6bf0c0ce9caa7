from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from microcast.core.errors import MicrocastError
from microcast.core.units import to_metric
from microcast.ingest.files import table
from microcast.ingest.files.cells import parse_numbers
from microcast.ingest.files.dates import parse_clock
from microcast.ingest.files.options import AmbiguousError
from microcast.ingest.files.zones import to_utc

with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

CHANGES = [
    ("Europe/Ljubljana", "2024-10-27T01:00Z"),
    ("Europe/Ljubljana", "2024-03-31T01:00Z"),
    ("America/New_York", "2024-11-03T06:00Z"),
    ("America/Santiago", "2024-04-07T03:00Z"),
    ("Australia/Lord_Howe", "2024-04-06T15:00Z"),
]
SPELLINGS = ["%d/%m/%y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%y.%m.%d %H:%M:%S", "%d %b %Y %H.%M.%S", "%Y%m%d%H%M%S"]


@with_files
@given(st.sampled_from(CHANGES), st.sampled_from(SPELLINGS), st.integers(300, 1700), st.booleans())
def test_local_times_come_back_as_utc(parse, change, spelling, step, newest_first):
    zone, moment = change
    times = [datetime.fromisoformat(moment) + timedelta(seconds=s) for s in range(-90_000, 90_000, step)]
    times = times[:: -1 if newest_first else 1]
    lines = [f"{time.astimezone(ZoneInfo(zone)):{spelling}},5" for time in times]
    readings = parse("\n".join(["Time,Temp (°C)", *lines]), zone).readings
    assert [time.replace(tzinfo=UTC) for time in readings.time.tolist()] == times


@pytest.mark.parametrize(
    ("local", "utc"),
    [
        ("01:00 02:00 02:00 03:00", [-60, 0, 60, 120]),
        ("02:00 02:00 02:30 02:30", [0, 60, 30, 90]),
        ("02:00 02:30 03:00", [0, 30, 120]),
    ],
)
def test_repeated_hour_without_a_step_back(local, utc):
    times = np.array([f"2024-10-27T{clock}" for clock in local.split()], "datetime64[s]")
    found = to_utc(times, ZoneInfo("Europe/Rome"), certain=False) - np.datetime64("2024-10-27")
    assert (found.astype(int) // 60).tolist() == utc


def test_a_clock_that_stays_on_winter_time_is_noticed(parse, take, stored):
    log = "Time,Temp (°C)\n" + "".join(f"2024-03-31 0{hour}:00,{hour}\n" for hour in range(5))
    with pytest.raises(AmbiguousError, match=r"--timezone UTC\+01:00"):
        parse(log)
    take(log, "--timezone", "UTC+01:00")
    assert str(stored().time[-1]) == "2024-03-31T03:00:00"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("12:05a", (300, None)),
        ("12:05 p. m.", (43500, None)),
        ("오후 1:00", (46800, None)),
        ("24:00", (86400, None)),
        ("T01:00:00-03:30", (3600, -12600)),
        (" 01:00:00 +0100 CET", (3600, 3600)),
        ("25:00", None),
    ],
)
def test_times_of_day(text, meaning):
    assert parse_clock(text) == meaning


@given(st.integers(0, 20_000), st.sampled_from([",.", ".,", " ,", "'."]), st.booleans())
def test_numbers_with_any_marks(tenths, marks, trimmed):
    text = f"{tenths / 10:,.1f}".removesuffix(".0" if trimmed else "").translate(str.maketrans(",.", marks))
    assert parse_numbers(pl.Series([text]), "pressure", marks[1]).item() == pytest.approx(tenths / 10)


@pytest.mark.parametrize(
    ("variable", "cells", "numbers"),
    [
        ("temperature", ["1,024", "−2", "(3.5)", "--", "NaN", "inf", "1.2.3"], [1.024, -2, -3.5, *[None] * 4]),
        ("wind_direction", ["O", "NNW", "ZO"], [90, 337.5, 135]),
        ("wind_direction", ["O", "NE", "North"], [270, 45, 0]),
        ("wind_speed", ["Calm", "-"], [0, None]),
    ],
)
def test_cells(variable, cells, numbers):
    assert parse_numbers(pl.Series(cells), variable, ".").to_list() == numbers


@given(st.floats(-60, 60))
def test_units(value):
    assert to_metric("temperature", "℉", value * 1.8 + 32) == pytest.approx(value, abs=1e-9)
    assert to_metric("wind_speed", "Km/h", value * 3.6) == pytest.approx(value)
    assert to_metric("pressure", "inHg", value) == pytest.approx(to_metric("pressure", "mmHg", value * 25.4), rel=1e-6)


def test_blocks_join_up(parse, monkeypatch):
    log = "Time,Temp (°C)\n" + "".join(f"0{day}/02/24 {hour}:00,{hour}\n" for day in (1, 2) for hour in range(24))
    monkeypatch.setattr(table, "BLOCK_CHARACTERS", 50)
    readings = parse(log + "\n" * 200).readings
    assert np.array_equal(readings.time, np.datetime64("2024-01-31T23") + np.arange(48))
    assert readings["temperature"].tolist() == [*range(24)] * 2


@settings(with_files, max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, 130), st.integers(0, 12), st.text('",;\t\n\0 -:./09eZ°', max_size=4)), max_size=5)
)
def test_damage_gives_readings_or_a_message(parse, edits):
    text = 'Date,Time,"Temp, °C",Wind dir\n' + "".join(f'15/01/2024,1{n}:00,"1,{n}",NW\n' for n in range(4))
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    try:
        assert not np.isnat(parse(text).readings.time).any()
    except MicrocastError as error:
        assert error.remedy
