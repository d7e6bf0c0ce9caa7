"""From files to the store."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from microcast.config import Settings
from microcast.home import Home
from microcast.series import Series
from microcast.store.database import writing
from microcast.store.readings import add_readings
from microcast.variables import STATION_VARIABLES


def import_readings(home: Home, settings: Settings, paths: Sequence[Path]) -> None:
    for path in paths:
        rows = pl.read_csv(path, infer_schema=False)
        time = rows["time"].str.to_datetime("%Y-%m-%dT%H:%M:%SZ").to_numpy().astype("datetime64[s]")
        values = {name: rows[name].cast(float).to_numpy() for name in STATION_VARIABLES if name in rows}
        with writing(home) as db:
            add_readings(db, Series(time, values))
