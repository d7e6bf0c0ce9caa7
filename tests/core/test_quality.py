import numpy as np
import polars as pl
import pytest

from microcast.core.readings.quality import SHIFTS, Flag, count_flags, flag_readings
from microcast.core.series import Series


def series(step, **values):
    columns = {name: np.array(column, float) for name, column in values.items()}
    return Series(np.datetime64("2024-01-15T00:00:07") + step * np.arange(len(columns["temperature"])), columns)


def flagged(readings, name="temperature"):
    return np.flatnonzero(flag_readings(readings) >> SHIFTS[name] & 3).tolist()


@pytest.mark.parametrize("step", [10, 60, 300, 1800, 3600])
@pytest.mark.parametrize("length", [1, 2])
def test_a_spike_is_flagged_and_the_return_is_not(step, length):
    assert flagged(series(step, temperature=[5] * 6 + [21] * length + [5] * 6)) == [*range(6, 6 + length)]


def test_a_level_that_lasts_is_believed():
    assert flagged(series(300, temperature=[5] * 6 + [21] * 9)) == [6, 7, 8]


@pytest.mark.parametrize("step", [10, 60, 300, 600, 1800, 3600])
def test_a_front_is_not_flagged(step):
    minutes = np.arange(0, 4 * 3600, step) / 60
    assert flagged(series(step, temperature=np.interp(minutes, [120, 130, 160], [30, 22, 17]))) == []


def test_a_foggy_night_and_whole_degrees_are_not_frozen():
    assert not flag_readings(series(600, temperature=[1.3] * 100, humidity=[99] * 100, wind_speed=[0] * 100)).any()
    assert not flag_readings(series(600, temperature=[4] * 100, humidity=[80] * 100)).any()


def test_a_day_without_change_is_frozen():
    assert flagged(series(3600, temperature=[1.3] * 26, humidity=[99] * 26)) == [24, 25]


def test_one_bad_value_does_not_cost_the_others():
    flags = flag_readings(series(60, temperature=[5], wind_speed=[114], humidity=[80]))
    assert count_flags(flags) == {("wind_speed", Flag.IMPOSSIBLE): 1}


@pytest.mark.parametrize("site", ["munich", "new_york", "trento"])
def test_real_stations_are_not_flagged(shared, site):
    rows = pl.read_csv(shared / "sites" / site / "readings.csv.gz", infer_schema=False)
    time = np.array(rows.drop_in_place("time").str.strip_suffix("Z").to_list(), "datetime64[s]")
    values = {column.name: column.cast(float).to_numpy() for column in rows}
    assert not flag_readings(Series(time, values)).any()
    whole_degrees = Series(time, values | {"temperature": values["temperature"].round()})
    assert len(flagged(whole_degrees)) < len(time) / 1000
