"""Ten years of one-minute readings into an empty database, and a smaller file against WeeWX's own importer.

python -m benchmarks.importing [--years 10] [--weectl PATH]

WeeWX is no dependency. Install it with pip in a virtual environment of its own, and name its bin/weectl.
"""

import argparse
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import measure, microcast, print_table
from microcast.core.home import Home
from microcast.core.series import Series, to_stamp
from microcast.store.database import reading, writing
from microcast.store.readings import add_readings, readings_span

MINUTES_A_YEAR = 525_960
START = np.datetime64("2014-01-01T00:00", "ms")

# Only the call is timed, whereas the import is timed as a whole process.
BARE_READ = """
import sys, time, pandas
began = time.perf_counter()
pandas.read_csv(sys.argv[1], parse_dates=["Time"])
print(time.perf_counter() - began)
"""

# Column -> WeeWX's name and unit for it.
COLUMNS = {
    "Outdoor Temperature(℃)": ("outTemp", "degree_C"),
    "Outdoor Humidity(%)": ("outHumidity", "percent"),
    "ABS Pressure(hpa)": ("pressure", "hPa"),
    "Wind(m/s)": ("windSpeed", "meter_per_second"),
    "Gust(m/s)": ("windGust", "meter_per_second"),
    "Wind Direction(°)": ("windDir", "degree_compass"),
    "Solar Rad.(w/m2)": ("radiation", "watt_per_meter_squared"),
    "Rain(mm)": ("rain", "mm"),
}


def write_log(path: Path, rows: int, zone: str) -> None:
    """A simulated console's log, in local time, with sensor noise at a console's resolution."""
    random = np.random.default_rng(0)
    minute = np.arange(rows)

    def weather(spread: float, noise: float) -> np.ndarray:
        knots = np.arange(0, rows + 720, 720)
        return np.asarray(
            np.interp(minute, knots, random.normal(0, spread, len(knots))) + random.normal(0, noise, rows)
        )

    sun = -np.cos(2 * np.pi * minute / 1440)
    wind = np.abs(weather(2, 0.5))
    values = (
        10 - 9 * np.cos(2 * np.pi * minute / MINUTES_A_YEAR) + 4 * sun + weather(3, 0.05),
        (70 - 15 * sun + weather(10, 0.5)).clip(10, 99).round(),
        985 + weather(5, 0.05),
        wind,
        wind * random.uniform(1, 2, rows),
        (200 + weather(90, 20)).round() % 360,
        (sun * (500 + weather(150, 20))).clip(0) * (sun > 0),
        0.2 * (weather(1, 0.5) > 2.2),
    )
    local = pl.Series(START + minute.astype("timedelta64[m]")).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    columns = {name: column.round(1) for name, column in zip(COLUMNS, values, strict=True)}
    pl.DataFrame({"Time": local, **columns}).write_csv(path, datetime_format="%Y/%m/%d %H:%M")


def new_home(folder: Path, zone: str) -> Path:
    place = ("--latitude=46.6", "--longitude=15.88", "--elevation=291", f"--timezone={zone}")
    microcast(folder, "init", *place, "--model=icon_d2", "--source=none", "--yes")
    return folder


def poll_milliseconds(home: Home) -> tuple[float, float]:
    """What the daemon pays to store one more reading, and to ask where the readings end."""
    polls, spans = [], []
    for _ in range(9):
        with reading(home) as db:
            began = time.perf_counter()
            span = readings_span(db)
            spans.append(time.perf_counter() - began)
        assert span
        latest = Series(np.array([to_stamp(span[1] + timedelta(minutes=1))]), {"temperature": np.array([2.0])})
        began = time.perf_counter()
        with writing(home) as db:
            add_readings(db, latest)
        polls.append(time.perf_counter() - began)
    return 1000 * statistics.median(polls), 1000 * statistics.median(spans)


def large_file(folder: Path, years: float) -> Iterator[tuple[str, str]]:
    log, rows = folder / "large.csv", round(years * MINUTES_A_YEAR)
    write_log(log, rows, "Europe/Ljubljana")
    home = new_home(folder / f"{years}-years", "Europe/Ljubljana")
    imported = microcast(home, "import", log)
    if f"{rows:,} new" not in imported.output:
        sys.exit(f"Not every row was stored:\n{imported.output}")
    database = Home.at(home).database.stat().st_size / 1e6
    yield f"Import {rows:,} rows ({log.stat().st_size / 1e6:.0f} MB)", f"{imported}; database {database:.0f} MB"
    bare = float(measure([sys.executable, "-c", BARE_READ, log]).output)
    yield (
        "A bare `pandas.read_csv` with dates",
        f"{bare:.2f} s; the import takes {imported.seconds / bare:.1f} times as long",
    )
    yield "Import them again", str(microcast(home, "import", log))
    for name in ("readings.csv", "readings.parquet"):
        yield f"Export to {name}", str(microcast(home, "export", "readings", "--output", folder / name))
    yield "Store a reading; find the latest", "{:.0f} ms; {:.0f} ms".format(*poll_milliseconds(Home.at(home)))


def against_weewx(folder: Path, weectl: Path, rows: int) -> Iterator[tuple[str, str]]:
    """Both store the same eight variables. WeeWX is spared its default second pass, which derives further ones."""
    log, station = folder / "small.csv", folder / "weewx"
    write_log(log, rows, "UTC")
    fields = "".join(
        f"[[[{name}]]]\nsource_field = {column}\nunit = {unit}\n" for column, (name, unit) in COLUMNS.items()
    )
    (folder / "import.conf").write_text(
        f"source = CSV\n[CSV]\nfile = {log}\ninterval = derive\nqc = True\ncalc_missing = False\ntranche = 250\n"
        "raw_datetime_format = %Y/%m/%d %H:%M\nwind_direction = 0,360\n"
        f"[[FieldMap]]\n[[[dateTime]]]\nsource_field = Time\nunit = unix_epoch\n{fields}",
        encoding="utf-8",
    )
    os.environ["TZ"] = "UTC"
    [template] = weectl.parents[1].glob("lib/*/site-packages/weewx_data/weewx.conf")
    # Its log goes to its output, and the system's log is left alone.
    logging = f"[Logging]\n[[root]]\nhandlers = console,\n[[handlers]]\n[[[syslog]]]\naddress = {station / 'no-log'}\n"
    station.mkdir()
    (station / "weewx.conf").write_text(f"{template.read_text(encoding='utf-8')}\n{logging}", encoding="utf-8")
    config = f"--config={station / 'weewx.conf'}"
    theirs = measure([weectl, "import", config, f"--import-config={folder / 'import.conf'}", "--no-prompt"])
    with closing(sqlite3.connect(station / "archive" / "weewx.sdb")) as archive:
        [(stored,)] = archive.execute("SELECT count(outTemp) FROM archive")
    ours = microcast(new_home(folder / "small", "UTC"), "import", log)
    if stored != rows or f"{rows:,} new" not in ours.output:
        sys.exit(f"Not every row was stored: WeeWX has {stored:,}.\n{ours.output}")
    yield f"WeeWX, {rows:,} rows", str(theirs)
    yield f"microcast, {rows:,} rows", f"{ours}; {theirs.seconds / ours.seconds:.0f} times as fast"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--years", type=float, default=10)
    parser.add_argument("--weectl", type=Path, help="WeeWX's command; without it the comparison is left out")
    parser.add_argument("--weewx-rows", type=int, default=20_160, help="by default a fortnight")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = list(large_file(Path(scratch), options.years))
        if options.weectl:
            results += against_weewx(Path(scratch), options.weectl, options.weewx_rows)
        print_table(("Task", "Result"), results)
