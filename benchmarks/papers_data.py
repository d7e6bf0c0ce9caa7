"""The real stations on which the papers are compared."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import SupportsFloat

import numpy as np
import polars as pl

from benchmarks.measure import SHARED
from microcast.config import Settings, load_settings
from microcast.config.document import render
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.series import Series
from microcast.ingest.files.forecasts import import_forecasts
from microcast.ingest.files.run import import_readings

_PLACE = ("latitude", "longitude", "elevation", "timezone")
STATIONS = {
    "seoul": (37.57, 126.97, 86, "Asia/Seoul"),
    "essen": (51.4, 6.97, 150, "Europe/Berlin"),
    "kempten": (47.72, 10.33, 705, "Europe/Berlin"),
    "ulm": (48.44, 9.92, 593, "Europe/Berlin"),
}


@dataclass(frozen=True)
class Run:
    folder: Path
    quick: bool
    workers: int
    data: Path = SHARED
    """Holds `papers/` and `sites/`, as docs/papers.md describes them."""

    def hourly_file(self, name: str) -> Path:
        return self.data / "papers" / f"{name}_hourly.csv.gz"

    def station(self, name: str) -> tuple[Home, Settings]:
        """A home with the readings of one of STATIONS."""
        return self._home(name, self.hourly_file(name), site=dict(zip(_PLACE, STATIONS[name], strict=True)))

    def site(self, name: str) -> tuple[Home, Settings]:
        return self.site_at(self.data / "sites" / name)

    def site_at(self, folder: Path) -> tuple[Home, Settings]:
        """A home with readings and weather-model rows, in which Maximus learns from the station."""
        site = json.loads((folder / "site.json").read_text(encoding="utf-8"))
        home, settings = self._home(
            folder.name,
            folder / "readings.csv.gz",
            site={key: site[key] for key in _PLACE},
            forecast={"model": site["model"]},
            maximus={"enabled": True, "source": "station", **({"epochs": 1} if self.quick else {})},
        )
        import_forecasts(home, settings, folder / "forecasts.csv.gz")
        return home, settings

    def _home(self, name: str, readings: Path, **tables: dict[str, object]) -> tuple[Home, Settings]:
        home = Home.at(self.folder / name)
        write_atomically(home.config, render(tables).encode())
        settings = load_settings(home)
        import_readings(home, settings, [readings])
        return home, settings


def read_periods(path: Path) -> Series:
    """A file of days or of months, with a row for each one from its first to its last."""
    table = pl.read_csv(path, infer_schema=False)
    dates = np.array(table[:, 0].to_list(), "datetime64")
    rows, every = (dates - dates[0]).astype(int), np.arange(dates[0], dates[-1] + 1)
    columns = {column: np.full(len(every), np.nan) for column in table.columns[1:]}
    for column, values in columns.items():
        values[rows] = table[column].cast(float).to_numpy()
    return Series(every, columns)


def figures(values: Iterable[SupportsFloat], digits: int = 2) -> list[str]:
    return [f"{float(value):.{digits}f}" for value in values]


def mean_and_spread(values: Iterable[float], digits: int = 2) -> str:
    runs = list(values)
    return " ± ".join(figures((np.mean(runs), np.std(runs)), digits))
