"""The SQLite archive of WeeWX, and of wview, from which WeeWX took it.

The daemon reads a live one through this module, so it needs nothing but numpy.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np

from microcast.core.errors import MicrocastError
from microcast.core.series import Floats, Series, from_stamp
from microcast.core.thermometers import OUTDOOR, describe, thermometer_name
from microcast.core.units import to_metric
from microcast.ingest.files.options import UnusableFileError
from microcast.store.arrays import EARLIEST, LATEST

# Variable -> column, and its unit under `usUnits` 1 (US), 16 (METRIC) and 17 (METRICWX).
COLUMNS = {
    "temperature": ("outTemp", ("°F", "°C", "°C")),
    "humidity": ("outHumidity", ("%", "%", "%")),
    "pressure": ("barometer", ("inHg", "hPa", "hPa")),
    "wind_speed": ("windSpeed", ("mph", "km/h", "m/s")),
    "wind_gust": ("windGust", ("mph", "km/h", "m/s")),
    "wind_direction": ("windDir", ("°", "°", "°")),
    "solar_radiation": ("radiation", ("W/m²", "W/m²", "W/m²")),
    "rain": ("rain", ("in", "cm", "mm")),
}
UNIT_SYSTEMS = (1, 16, 17)
PAGE_ROWS = 100_000


def read_archive(path: Path, start: datetime, end: datetime, thermometer: str = OUTDOOR, *, limit: int = -1) -> Series:
    """The records from `start` to `end` inclusive, oldest first; at most `limit` of them. Never writes to the file.

    The temperature and the humidity are those of `thermometer`.
    """
    with _opened(path) as db:
        present = _column_names(db)
        wanted = {variable: column for variable, (column, _) in COLUMNS.items()}
        if thermometer != OUTDOOR and present:
            if not (own := _thermometer_columns(present).get(thermometer)):
                raise MicrocastError(
                    f"The WeeWX archive has no column for {describe(thermometer)}.",
                    f"Set [station] sensor to one of: {', '.join(_thermometer_columns(present))}.",
                )
            wanted |= {
                "temperature": own,
                "humidity": "inHumidity" if own == "inTemp" else own.replace("Temp", "Humid"),
            }
        found = {variable: column for variable, column in wanted.items() if column in present}
        numbers = "".join(f", {_number(column)}" for column in found.values())
        rows = db.execute(
            f"SELECT dateTime, usUnits {numbers} FROM archive WHERE dateTime BETWEEN ? AND ? ORDER BY 1 LIMIT ?",
            [start.timestamp(), end.timestamp(), limit],
        ).fetchall()
    times, systems, *columns = np.array(rows, float).reshape(-1, 2 + len(found)).T
    values = {variable: _in_metric(variable, systems, column) for variable, column in zip(found, columns, strict=True)}
    return Series(times.astype("int64").astype("datetime64[s]"), values)


def latest_temperatures(path: Path) -> dict[str, float]:
    """Each thermometer that reported in the archive's last day, with its latest value in °C."""
    with _opened(path) as db:
        columns = _thermometer_columns(_column_names(db))
        rows = db.execute(
            f"SELECT usUnits {''.join(f', {_number(column)}' for column in columns.values())} FROM archive "
            "WHERE dateTime > (SELECT max(dateTime) - 86400 FROM archive) ORDER BY dateTime"
        ).fetchall()
    systems, *values = np.array(rows, float).reshape(-1, 1 + len(columns)).T
    metric = (_in_metric("temperature", systems, column) for column in values)
    known = (column[~np.isnan(column)] for column in metric)
    return {name: float(column[-1]) for name, column in zip(columns, known, strict=True) if len(column)}


def _column_names(db: sqlite3.Connection) -> list[str]:
    return [name for _, name, *_ in db.execute("PRAGMA table_info(archive)")]


def _thermometer_columns(names: list[str]) -> dict[str, str]:
    found = (name for name in names if re.fullmatch(r"(out|in)Temp|(extra|soil|leaf)Temp\d\d?", name))
    return {thermometer_name(name): name for name in sorted(found, key=lambda name: name != "outTemp")}


def _number(column: str) -> str:
    """SQLite lets a REAL column hold text, which edited archives do have."""
    return f"CASE WHEN {column} < '' THEN {column} END"


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read_whole_archive(path: Path, thermometer: str = OUTDOOR) -> Series:
    """In pages, since SQLite's rows take ten times the memory of the arrays."""
    pages = [read_archive(path, EARLIEST, LATEST, thermometer, limit=PAGE_ROWS)]
    while len(pages[-1]) == PAGE_ROWS:
        pages.append(read_archive(path, from_stamp(pages[-1].time[-1] + 1), LATEST, thermometer, limit=PAGE_ROWS))
    values = {name: np.concatenate([page[name] for page in pages], dtype=np.float32) for name in pages[0].values}
    return Series(np.concatenate([page.time for page in pages]), values)


def _in_metric(variable: str, systems: Floats, values: Floats) -> Floats:
    """Each record names its own unit system. One that WeeWX does not define reads as missing."""
    converted = [to_metric(variable, unit, values) for unit in COLUMNS[variable][1]]
    return np.select([systems == system for system in UNIT_SYSTEMS], converted, np.nan)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=10)) as db:
            yield db
    except sqlite3.Error as error:
        raise UnusableFileError(
            f"{path} cannot be read as a WeeWX archive: {error}.",
            "Give the path of weewx.sdb, often in /var/lib/weewx or ~/weewx-data/archive, and check its permissions.",
        ) from error
