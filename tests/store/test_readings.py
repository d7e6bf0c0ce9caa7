from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microcast.core.readings.hourly import summarise_hours
from microcast.core.readings.quality import Flag, count_flags, flag_readings
from microcast.core.series import Series, from_stamp
from microcast.store import schema
from microcast.store.readings import add_readings, load_hourly, load_readings, readings_span

START = np.datetime64("2024-01-15T00:00:00")
NAN = np.nan


@contextmanager
def new_database():
    with duckdb.connect() as db:
        schema.migrate(db)
        yield db


@pytest.fixture
def db():
    with new_database() as db:
        yield db


def at(minutes, **values):
    return Series(START + 60 * np.array(minutes), {name: np.array(each, float) for name, each in values.items()})


def troubled(seed, rows):
    """Uneven steps and gaps, with frozen stretches, spikes, sentinels and a rain counter that resets."""
    random = np.random.default_rng(seed)
    minutes = np.cumsum(random.choice([5, 30, 60, 65, 170, 400], rows, p=[0.2, 0.2, 0.3, 0.1, 0.19, 0.01]))
    moves = np.repeat(random.random(rows // 30 + 1) < 0.5, 30)[:rows]
    faults = random.choice([0, 25, -9999, NAN], rows, p=[0.92, 0.04, 0.02, 0.02])
    return at(
        minutes,
        temperature=np.cumsum(random.normal(0, 1, rows) * moves) + faults + 0.3,
        humidity=np.where(moves, random.uniform(50, 99, rows), random.choice([60, 99])),
        rain_counter=np.cumsum(random.choice([0, 0.2, 3], rows)) % 20 + 50 * faults[::-1],
    )


@settings(max_examples=3)
@given(st.integers(0, 1000))
def test_the_order_of_arrival_does_not_matter(seed):
    readings, random = troubled(seed, 70), np.random.default_rng(seed)
    rows = np.arange(len(readings))
    by_variable = [Series(readings.time, {name: column}) for name, column in readings.values.items()]
    results = []
    for batches in (
        [readings],
        [readings.take(part) for part in np.split(rows, len(rows))],
        [readings.take(part) for part in np.array_split(random.permutation(rows), 25)],
        [*by_variable[::-1], readings],
    ):
        with new_database() as db:
            for batch in batches:
                add_readings(db, batch)
            results.append([db.execute(f"FROM {table} ORDER BY time").fetchall() for table in ("readings", "hourly")])
    assert all(result == results[0] for result in results)


@given(st.integers(0, 1000), st.integers(1, 199))
def test_flags_and_inputs_do_not_depend_on_later_readings(seed, cut):
    readings = troubled(seed, 200)
    past = readings.take(slice(cut))
    assert np.array_equal(flag_readings(past), flag_readings(readings)[:cut])
    then, now = (summarise_hours(each) for each in (past, readings))
    for name in then.values.keys() - {"observed"}:
        before, after = (hours[name][(hours.time <= past.time[-1]) & ~np.isnan(hours[name])] for hours in (then, now))
        assert np.array_equal(before, after)


def test_the_troubled_readings_raise_every_flag():
    assert {flag for _, flag in count_flags(flag_readings(troubled(0, 400)))} == set(Flag)


def test_a_second_source_fills_in_and_never_overwrites(db):
    assert add_readings(db, at([0, 0], temperature=[5, 6], pressure=[NAN, 990])) == 1
    assert add_readings(db, at([0], temperature=[7], humidity=[80])) == 0
    assert [load_readings(db)[name].item() for name in ("temperature", "humidity", "pressure")] == [5, 80, 990]


def test_an_hour(db):
    values = {"temperature": [9, 4, 6, 99, 8], "wind_speed": [9, 1, 2, 3, 9], "rain": [9, 1, 1, 0.5, 9]}
    add_readings(db, at([0, 20, 50, 60, 70], **values))
    hour = load_hourly(db).take(slice(1, 2))
    expected = {
        "observed": 7,
        "temperature": 6,
        "temperature_min": 4,
        "temperature_max": 6,
        "wind_speed": 2,
        "rain": 2.5,
    }
    assert {name: hour[name].item() for name in expected} == expected


@pytest.mark.parametrize(
    ("minutes", "observed"),
    [([0, 200], 0), ([-63, 7], 9), ([-9, 100], 0), ([-100, 10], 10), ([-40, 40], NAN), ([-11, 60], NAN)],
)
def test_observed_is_the_temperature_at_the_hour(minutes, observed):
    hours = summarise_hours(at(minutes, temperature=[0, 10]))
    assert hours["observed"][hours.time == START] == pytest.approx([observed], nan_ok=True)


def test_rain_from_a_counter_is_there_from_the_first_row_asked_for(db):
    add_readings(db, at([0, 5, 10], rain_counter=[7, 8, 10]))
    assert load_readings(db, from_stamp(START + 300))["rain"].tolist() == [1, 2]


def test_a_future_reading_does_not_come_true(db):
    now = from_stamp(START)
    assert add_readings(db, at([0, 540], temperature=[5, 6]), now) == 1
    assert readings_span(db) == (now, now)
    add_readings(db, at([540], temperature=[12]), now + timedelta(hours=9))
    assert load_readings(db)["temperature"].tolist() == [5, 12]


@pytest.mark.parametrize("year", [1970, 2000, 2010])
def test_an_ancient_reading_is_no_watermark(db, year):
    add_readings(db, Series.from_records([(datetime(year, 1, 1, tzinfo=UTC), {"temperature": 5})]))
    add_readings(db, at([7, 12, 17], temperature=[5, 6, -999]))
    assert readings_span(db) == (from_stamp(START + 420), from_stamp(START + 720))
