"""How often an import doubts a real station's file, as it is and with a wrong unit or zone.

python -m benchmarks.import_checks FOLDER

The folder has one for each site, with site.json, readings.csv.gz and forecasts.csv.gz.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from benchmarks.measure import print_table
from microcast.core.errors import MicrocastError
from microcast.core.series import Series, on_hourly_grid
from microcast.ingest.files.crosscheck import check_unit, check_zone, on_the_hour

FAULTS: dict[str, Callable[[Series], Series]] = {
    "None": lambda readings: readings,
    "°F as °C": lambda readings: Series(readings.time, {"temperature": readings["temperature"] * 1.8 + 32}),
    "1 h early": lambda readings: Series(readings.time - 3600, readings.values),
    "2 h early": lambda readings: Series(readings.time - 2 * 3600, readings.values),
    "6 h late": lambda readings: Series(readings.time + 6 * 3600, readings.values),
}


def temperatures(table: pl.DataFrame, time: str, value: str) -> Series:
    times = np.array(table[time].str.strip_suffix("Z").to_list(), "datetime64[s]")
    return Series(times, {"temperature": table[value].cast(float).to_numpy()})


def load_site(folder: Path) -> tuple[ZoneInfo, Series, Series]:
    """The zone, the readings for which there are weather-model rows, and those rows."""
    site = json.loads((folder / "site.json").read_text(encoding="utf-8"))
    rows = pl.read_csv(folder / "forecasts.csv.gz", infer_schema=False).filter(pl.col("model") == site["model"])
    model = temperatures(rows.unique("valid_time", keep="last").sort("valid_time"), "valid_time", "temperature_2m")
    readings = temperatures(pl.read_csv(folder / "readings.csv.gz", infer_schema=False), "time", "temperature")
    return ZoneInfo(site["timezone"]), readings.take(np.isin(readings.time, model.time)), model


def is_doubted(readings: Series, model: Series, zone: ZoneInfo) -> bool:
    ours = on_the_hour(readings)
    theirs = on_hourly_grid(model, ours.time[0], len(ours))["temperature"]
    try:
        check_unit("°C", ours["temperature"], theirs, written=False)
        check_zone(zone, ours, theirs)
    except MicrocastError:
        return True
    return False


def doubted(sites: list[tuple[ZoneInfo, Series, Series]], days: int) -> list[object]:
    files = [
        (readings.take(slice(start, start + 24 * days)), model, zone)
        for zone, readings, model in sites
        for start in range(0, len(readings) - 24 * days, 24 * max(7, days))
    ]
    counts = (sum(is_doubted(fault(readings), *rest) for readings, *rest in files) for fault in FAULTS.values())
    return [f"{days} days", len(files), *counts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    loaded = [load_site(folder) for folder in sorted(parser.parse_args().folder.iterdir())]
    print_table(["Length", "Files", *FAULTS], (doubted(loaded, days) for days in (3, 10, 30)))
