"""How often `doctor` notices shifted times, at real sites: `python -m benchmarks.clock_shift FOLDER [--every DAYS]`."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import print_table
from microcast.core.clock_shift import COMPARED_HOURS, find_shift

SHIFTS = (0, 1, -1, 2, -2, 6, -6)


def by_hour(site: Path, file: str, time: str, value: str) -> pl.DataFrame:
    table = pl.read_csv(site / file, try_parse_dates=True, infer_schema_length=None)
    hours = table.drop_nulls(value).group_by(pl.col(time).dt.round("1h").alias("hour"))
    return hours.agg(pl.col(value).last())


def reported(site: Path, every: int) -> list[object]:
    station = by_hour(site, "readings.csv.gz", "time", "temperature")
    model = by_hour(site, "forecasts.csv.gz", "valid_time", "temperature_2m")
    both = station.join(model, on="hour").sort("hour").upsample("hour", every="1h")
    ours, theirs = both["temperature"].to_numpy(), both["temperature_2m"].to_numpy()
    windows = [slice(start, start + COMPARED_HOURS) for start in range(24, len(both) - COMPARED_HOURS - 24, every * 24)]
    found = [[find_shift(np.roll(ours, shift)[window], theirs[window]) for window in windows] for shift in SHIFTS]
    return [site.name, len(windows), *(f"{sum(map(bool, shifts)) / len(windows):.0%}" for shifts in found)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=3, help="Days between the starts of two fortnights.")
    parser.add_argument("folder", type=Path, help="As for benchmarks.accuracy.")
    options = parser.parse_args()
    days, sites = options.every, sorted(options.folder.iterdir())
    print_table(["Site", "Fortnights", *(f"{shift:+} h" for shift in SHIFTS)], (reported(site, days) for site in sites))
