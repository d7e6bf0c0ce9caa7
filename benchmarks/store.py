"""The database over years: what a connection and a backup cost, and whether small writes bloat the file.

python -m benchmarks.store [--years 10] [--writes 2000]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from microcast.core.series import Series, to_stamp
from microcast.core.times import HOUR
from microcast.store.database import reading, writing
from microcast.store.readings import add_readings, load_readings

END = datetime(2026, 1, 1, tzinfo=UTC)
CONFIG = '[site]\nlatitude = 46.6\nlongitude = 15.88\nelevation = 291\ntimezone = "UTC"\n'


def minutes(first: int, last: int) -> Series:
    """Simulated readings for a range of minutes, counted from END."""
    steps = np.arange(first, last)
    wave = np.sin(steps * 2 * np.pi / 1440) + np.random.default_rng(abs(first)).normal(0, 0.02, len(steps))
    levels = {"temperature": (10, 6), "humidity": (70, -20), "pressure": (980, 2), "wind_speed": (3, 2)}
    values = {name: np.round(mean + swing * wave, 1) for name, (mean, swing) in levels.items()}
    return Series(to_stamp(END) + steps * np.timedelta64(60, "s"), values)


def median_ms(work: Callable[[int], object], times: int) -> str:
    spans = []
    for number in range(times):
        began = time.perf_counter()
        work(number)
        spans.append(time.perf_counter() - began)
    return f"{1000 * statistics.median(spans):.0f} ms"


def figures(home: Home, years: float, writes: int) -> dict[str, object]:
    def read(_: int) -> None:
        with reading(home) as db:
            load_readings(db, END - HOUR, END)

    def write(number: int) -> None:
        with writing(home) as db:
            add_readings(db, minutes(number, number + 1), END + timedelta(minutes=writes))

    def size(path: Path) -> str:
        return f"{path.stat().st_size / 1e6:.1f} MB"

    home.config.write_text(CONFIG)
    with writing(home) as db:
        add_readings(db, minutes(-int(years * 525_600), 0), END)
    return {
        "Years of one-minute readings": years,
        "File": size(home.database),
        "Connect and read an hour": median_ms(read, 30),
        "Connect and store a reading": median_ms(write, writes),
        f"File after {writes:,} such writes": size(home.database),
        "`backup`": (backup := microcast(home.data, "backup")),
        "Backup file": size(Path(backup.output.strip())),
        "`restore`": microcast(home.data, "restore", "--yes"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=10)
    parser.add_argument("--writes", type=int, default=2000)
    options = parser.parse_args()
    rows = []
    for years in (options.years / 10, options.years):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(figures(Home.at(Path(folder)), years, options.writes))
    print_table(list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main()
