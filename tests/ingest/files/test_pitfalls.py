"""Situations that have broken other station software."""

from datetime import UTC, datetime
from functools import partial

import numpy as np
import pytest

from microcast.core.errors import MicrocastError
from microcast.store.database import reading
from microcast.store.readings import load_hourly, readings_span


def log(header, values, start="2024-06-01T10:05", minutes=5):
    times = np.datetime64(start, "s") + np.arange(len(values)) * 60 * minutes
    return f"Time (UTC),{header}\n" + "".join(f"{time},{value}\n" for time, value in zip(times, values, strict=True))


def rain_log(column, totals, **more):
    return log(f"Temp (°C),{column}", [f"{10 + row % 3},{total}" for row, total in enumerate(totals)], **more)


@pytest.fixture
def hourly(stored):
    return partial(stored, load_hourly)


def test_both_copies_of_the_repeated_hour_are_kept(take, stored):
    clocks = ["1:30", "2:00", "2:30", "2:00", "2:30", "3:00"]
    take("Date\tTime\tTemp Out (°C)\n" + "".join(f"27/10/2024\t{clock}\t{n}\n" for n, clock in enumerate(clocks)))
    assert np.array_equal(stored().time, np.datetime64("2024-10-26T23:30") + 30 * np.arange(6))
    assert stored()["temperature"].tolist() == [*range(6)]


def test_overlapping_files_change_nothing(take, stored):
    take(log("Temp (°C)", [1, 2, 3]))
    assert "1 new, 0 added to stored readings, 2 stored already" in take(
        log("Temp (°C)", [5, 5, 4], "2024-06-01T10:10")
    )
    assert stored()["temperature"].tolist() == [1, 2, 3, 4]


def test_a_row_nine_hours_ahead_is_set_aside(take, stored, home):
    assert "clock was wrong: 1" in take(log("Temp (°C)", range(9)).replace("T10:20", "T19:20"))
    with reading(home) as db:
        assert readings_span(db)[1] == datetime(2024, 6, 1, 10, 45, tzinfo=UTC)
    take(log("Temp (°C)", [17], "2024-06-01T19:20"))
    assert stored()["temperature"][-1] == 17


def test_a_row_that_is_only_out_of_place_is_kept(take, stored):
    header, *rows = log("Temp (°C)", np.arange(40) / 10).splitlines()
    take("\n".join([header, *rows[:3], rows[-1], *rows[3:-1]]))
    assert len(stored()) == 40


def test_wrong_clocks_are_named(take, stored):
    with pytest.raises(MicrocastError, match=r"reach 2024-06-01 10:05 UTC, but this computer's clock says 2020"):
        take(log("Temp (°C)", [1]), now=datetime(2020, 1, 1, tzinfo=UTC))
    summary = take(log("Temp (°C)", [1, 2]) + "2099-01-01T00:00:00,3\n1970-01-01T00:05:00,4\n")
    assert "1 in the future" in summary
    assert "station's clock was wrong: 1" in summary
    assert stored()["temperature"].tolist() == [1, 2]


def test_nul_bytes_and_broken_lines_cost_only_themselves(take, stored):
    lines = log("Temp (°C),RH,Pressure", [f"1{n}.5,80,1000" for n in range(9)]).splitlines()
    lines[2] = "\0" * 999 + lines[2]
    lines[4] = lines[4][:21]
    lines[7] = lines[7][:22] + "\0\0" + lines.pop(8)
    assert "Skipped rows: 2 broken" in take("\n".join(lines).encode("cp1252"))
    assert stored()["temperature"].tolist() == [10.5, 11.5, 12.5, 14.5, 15.5, 18.5]


def test_semicolons_decimal_commas_and_date_order_from_the_whole_file(take, stored):
    first_day = "Date;Time;Temp Out\n" + "".join(f"02/08/2022;{n // 60}:{n % 60:02};20,{n % 7}\n" for n in range(1440))
    with pytest.raises(MicrocastError, match="--date-order dmy"):
        take(first_day)
    take(first_day + "03/08/2022;0:00;20,5\n")
    assert (str(stored().time[-1]), stored()["temperature"][-1]) == ("2022-08-02T22:00:00", 20.5)


def test_each_file_has_its_own_language_and_units(take, write, stored):
    write(log("Outdoor Temperature(℉),Leak", ["50,0"]), "card/a.csv")
    folder = write(log("Temperatur Aussen(℃)", [11], "2024-06-01T10:10"), "card/b.csv").parent
    assert "not used: Leak" in take(folder)
    assert stored()["temperature"] == pytest.approx([10, 11])


@pytest.mark.parametrize("column", ["dailyrainMM", "Rain (mm)"])
def test_a_running_total_is_differenced(take, hourly, column):
    take(rain_log(column, [0, 1, 2, *[3] * 21]))
    assert np.nansum(hourly()["rain"]) == 3


def test_amounts_are_summed_and_rates_left_out(take, hourly):
    take(rain_log("Rain Rate (mm/h),Rain (mm)", ["60,1", "60,2", "0,0"] * 8))
    assert hourly()["rain"][-2:].tolist() == [12, 12]


@pytest.mark.parametrize(
    "totals", [[5, 5, 1300, 5, 5], [5, 5, 1300, 1300, 5], [20, 20, 0, 20, 20], [5, 5, 15, 5, 5], [500, 500, 480, 480]]
)
def test_a_counter_that_jumps_on_a_dry_day_gives_no_rain(take, hourly, totals):
    take(rain_log("Total Rain (mm)", totals))
    assert hourly()["rain"][-1] == 0


def test_resets_are_found_from_the_values(take, stored):
    take(rain_log("Yearly Rain (mm)", [900, 901, 902, 903, 0.5, 1.5], start="2023-12-31T23:50"))
    assert stored()["rain"][1:].tolist() == [1, 1, 1, 0.5, 1]


def test_a_dead_sensor_is_missing_and_no_watermark(take, hourly, home):
    assert "temperature (frozen)" in take(log("Temp (°C),RH", ["12.3,61"] * 48, "2024-06-01T00:00", minutes=60))
    assert len(hourly()) == 6
    with reading(home) as db:
        assert readings_span(db)[1] == datetime(2024, 6, 1, 5, tzinfo=UTC)


def test_sentinels_and_impossible_values_are_never_clipped(take, stored):
    take(log("Temp (°F),RH", ["5,80", "409.1,80", "-9999,80", "3276.7,255", "5,80"]))
    assert stored()["temperature"] == pytest.approx([-15, np.nan, np.nan, np.nan, -15], nan_ok=True)
    assert np.nanmax(stored()["humidity"]) == 80


def test_missing_never_becomes_zero_and_real_heat_is_kept(take, stored):
    summary = take(log("Temp (°F),RH", ["122,9", "--,9", ",9", "200,9", "122,9"]))
    assert stored()["temperature"] == pytest.approx([50, np.nan, np.nan, np.nan, 50], nan_ok=True)
    assert "Flagged values: 1 temperature (impossible)" in summary
