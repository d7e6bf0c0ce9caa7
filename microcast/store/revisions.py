"""Changing a stretch of readings, with the flags and hourly rows that depend on it. The cost is that of the stretch."""

from collections.abc import Iterator

import numpy as np

from microcast.core.readings.hourly import summarise_hours, without_empty_rows
from microcast.core.readings.quality import MEMORY, flag_readings, without_flagged
from microcast.core.series import ONE_HOUR, Floats, Integers, Series, Stamps, from_stamp
from microcast.core.variables import STATION_VARIABLES
from microcast.store.arrays import fetch_series
from microcast.store.database import Connection

STRETCH_SECONDS = 128 * 86400

# How far an hourly row can lie from a reading that it rests on: a rain counter's longest gap, and the hour itself.
_REACH = 5 * ONE_HOUR


def stretches(time: Stamps) -> Iterator[Integers]:
    """The rows in groups that are short enough to revise at once, oldest first. Equal times keep their order."""
    if len(time):
        order = np.argsort(time, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(time[order].astype("int64") // STRETCH_SECONDS)) + 1)


def as_stored(values: Floats) -> Floats:
    """Rounded as the database will, so that flags are the same before and after a value is stored."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(float)


class Revision:
    """The stored readings around some times, with an empty row for each time that is new.

    Change `values` at `rows`, then `save`.
    """

    def __init__(self, db: Connection, times: Stamps) -> None:
        self._db = db
        self._first, self._last = times[0], times[-1] + MEMORY
        self._stored = self._load("readings", self._first - MEMORY, self._last + 2 * _REACH)
        both = np.sort(np.concatenate([self._stored.time, times]), kind="stable")
        self._time = both[np.append(True, both[1:] != both[:-1])]
        self.rows = np.searchsorted(self._time, times)
        self._old_rows = np.searchsorted(self._time, self._stored.time)
        self.values = {name: np.full(len(self._time), np.nan) for name in STATION_VARIABLES}
        for name, column in self.values.items():
            column[self._old_rows] = self._stored[name]
        self.new_times = len(self._time) - len(self._stored)

    def save(self) -> Integers:
        """Gives the flags at `rows`."""
        readings = Series(self._time, self.values)
        flags = flag_readings(readings)
        # Earlier flags cannot have changed, and the readings that they rest on were not loaded.
        earlier = np.searchsorted(self._time, self._first)
        flags[:earlier] = self._stored["flags"][:earlier]
        kept = without_empty_rows(readings).time
        flagged = Series(self._time, {**self.values, "flags": flags.astype(float)})
        self._write("readings", self._stored, flagged.take(np.searchsorted(self._time, kept)))

        start, end = self._first - _REACH, self._last + _REACH
        hours = summarise_hours(without_flagged(readings, flags))
        hours = Series(hours.time, {name: as_stored(column) for name, column in hours.values.items()})
        self._write("hourly", self._load("hourly", start, end), hours.take((hours.time >= start) & (hours.time <= end)))
        return flags[self.rows]

    def _load(self, table: str, start: np.datetime64, end: np.datetime64) -> Series:
        sql = f"FROM {table} WHERE time BETWEEN ? AND ? ORDER BY time"
        return fetch_series(self._db, sql, [from_stamp(start), from_stamp(end)])

    def _write(self, table: str, old: Series, new: Series) -> None:
        """Touch only the rows that differ: DuckDB is slow to give back the room of deleted ones."""
        _, in_old, in_new = np.intersect1d(old.time, new.time, assume_unique=True, return_indices=True)
        differs = np.zeros(len(in_new), bool)
        for name, column in new.values.items():
            was, now = old[name][in_old], column[in_new]
            differs |= (was != now) & ~(np.isnan(was) & np.isnan(now))
        same_time = f"{table}.time = revised.time AND {table}.time BETWEEN $1 AND $2"
        assignments = ", ".join(f"{name} = revised.{name}" for name in new.values)
        for rows, sql in (
            (old.take(np.delete(np.arange(len(old)), in_old)), f"DELETE FROM {table} USING revised WHERE {same_time}"),
            (new.take(in_new[differs]), f"UPDATE {table} SET {assignments} FROM revised WHERE {same_time}"),
            (new.take(np.delete(np.arange(len(new)), in_new)), f"INSERT INTO {table} BY NAME FROM revised"),
        ):
            if len(rows):
                self._db.register("revised", {"time": rows.time, **rows.values})
                self._db.execute(sql, rows.time[[0, -1]].tolist() if "$1" in sql else [])
