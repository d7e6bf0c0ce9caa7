"""The outlooks on a short and on a very long record. `python -m benchmarks.outlook [--years 6 60]`"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measure import microcast, print_table
from microcast.config.document import render
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import DAY, floor_hour, utc_now
from microcast.simulation.valley import SITE, simulate_valley
from microcast.store.database import writing
from microcast.store.readings import add_readings


def timings(years: int) -> list[object]:
    """On simulated hourly readings: the outlooks read the hourly table alone, so finer ones would cost no more."""
    with tempfile.TemporaryDirectory() as folder:
        home, now = Home.at(Path(folder)), floor_hour(utc_now())
        write_atomically(home.config, render({"site": SITE}).encode())
        for year in range(years, 0, -1):
            readings, _ = simulate_valley(now - year * 365 * DAY, 8760, seed=year, minutes=60)
            with writing(home) as db:
                add_readings(db, readings)
        return [years, *(microcast(home.data, "outlook", word) for word in ("refresh", "day", "weeks", "year"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, nargs="+", default=[6, 60], help="at least 6, for the year's outlook")
    header = ["Years", "`outlook refresh`, fitting all", "then `outlook day`", "`weeks`", "`year`"]
    print_table(header, map(timings, parser.parse_args().years))


if __name__ == "__main__":
    main()
