import numpy as np
import polars as pl
import pytest

from microcast.core.readings.quality import MEMORY, SHIFTS, Flag, count_flags, flag_readings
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


def summer_days(step, days=4):
    hours = np.arange(0, days * 86400, step) / 3600
    return (20 - 8 * np.cos(hours * np.pi / 12) + np.random.default_rng(0).normal(0, 0.1, len(hours))).round(1)


@pytest.mark.parametrize("step", [60, 300, 3600])
@pytest.mark.parametrize("minutes", [25, 180, 20 * 60])
def test_minus_forty_in_july_is_flagged_throughout(step, minutes):
    temperature, false = summer_days(step), np.arange(55 * 3600 // step, (55 * 3600 + minutes * 60 - 1) // step + 1)
    temperature[false] = -40
    assert flagged(series(step, temperature=temperature)) == false.tolist()


def test_a_false_level_never_outvotes_the_start_of_a_file():
    night = [0.3, 0.2, 0.1, 0.1, 0, 0]
    assert flagged(series(300, temperature=night + [55.9] * 8 + [-0.2, -0.2, -0.3])) == [*range(6, 14)]
    assert flagged(series(600, temperature=night + [17.8, 17.9, 18] * 6 + [-0.5, -0.6])) == [*range(6, 24)]


@pytest.mark.parametrize("seed", range(20))
def test_repeated_glitches_are_flagged_and_nothing_else(seed):
    random, temperature = np.random.default_rng(seed), summer_days(300)
    false = np.zeros(len(temperature), bool)
    for start in random.choice(np.arange(300, 1100, 20), 12, replace=False):
        rows = slice(start, start + random.integers(1, 9))
        temperature[rows] = random.choice([-40, 55.9, temperature[start] + 15, temperature[start] - 15])
        false[rows] = True
    assert flagged(series(300, temperature=temperature)) == np.flatnonzero(false).tolist()


def test_one_false_level_after_another_is_no_return():
    assert flagged(series(300, temperature=[1, 2] * 6 + [55.9] * 3 + [-40] * 3 + [2, 1])) == [*range(12, 18)]


def test_a_glitch_after_a_silence_is_flagged():
    readings = series(600, temperature=[20, 21] * 30 + [-40] * 3 + [20, 21])
    assert flagged(readings.take(np.r_[:24, 60:65])) == [24, 25, 26]


def test_a_sensor_that_was_dead_for_days_is_believed_at_once():
    temperature = summer_days(600, days=6)
    temperature[200:700] = -40
    assert flagged(series(600, temperature=temperature)) == [*range(200, 700)]


def test_a_false_first_reading_costs_one_true_one():
    assert flagged(series(300, temperature=[-40] + [20, 21] * 9)) == [1]


def test_a_foehn_that_breaks_the_limit_is_followed_within_the_hour():
    temperature = summer_days(600)
    temperature[330:360] += 10
    assert set(flagged(series(600, temperature=temperature))) <= set(range(330, 336))


@pytest.mark.parametrize("seed", range(10))
def test_a_flag_rests_on_its_memory_alone(seed):
    random, temperature = np.random.default_rng(seed), summer_days(1800, days=12)
    temperature += np.repeat(
        random.choice([0, 0, 0, 14, -30, -55], 48), random.multinomial(576, random.dirichlet([0.4] * 48))
    )
    readings = series(1800, temperature=temperature).take(random.random(576) < 0.8)
    flags = flag_readings(readings)
    assert flags.any()
    for row in range(0, len(readings), 9):
        known = (readings.time <= readings.time[row]) & (readings.time >= readings.time[row] - MEMORY)
        assert flag_readings(readings.take(known))[-1] == flags[row]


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


@pytest.mark.parametrize("site", ["budva", "munich", "new_york", "strasbourg", "trento"])
def test_real_stations_are_not_flagged(shared, site):
    rows = pl.read_csv(shared / "sites" / site / "readings.csv.gz", infer_schema=False)
    time = np.array(rows.drop_in_place("time").str.strip_suffix("Z").to_list(), "datetime64[s]")
    values = {column.name: column.cast(float).to_numpy() for column in rows}
    assert not flag_readings(Series(time, values)).any()
    whole_degrees = Series(time, values | {"temperature": values["temperature"].round()})
    assert len(flagged(whole_degrees)) < len(time) / 1000
