"""Which readings a database holds, small enough to keep in each backup and to compare without unpacking it."""

from collections.abc import Iterable
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np

from microcast.core.series import Integers
from microcast.core.variables import STATION_VARIABLES
from microcast.store.database import Connection

HOUR_NUMBER, READINGS, VALUES, TENTHS = range(4)


class Inventory(NamedTuple):
    hours: Integers
    """A row for each hour that has readings: its number, its readings, their values, and their temperatures' sum."""
    imports: Integers
    """When each import that is in it began, in Unix seconds."""
    undone: Integers
    """The same for imports that the owner took back."""

    @property
    def readings(self) -> int:
        return int(self.hours[:, READINGS].sum())

    def beyond(self, *others: "Inventory") -> "Inventory":
        """Only the hours of which no other has a copy: each has fewer values there, or as many but different ones."""
        hours = self.hours
        for other in others:
            _, mine, theirs = np.intersect1d(hours[:, HOUR_NUMBER], other.hours[:, HOUR_NUMBER], return_indices=True)
            own, copy = hours[mine], other.hours[theirs]
            copied = (copy[:, VALUES] > own[:, VALUES]) | (copy == own).all(axis=1)
            hours = np.delete(hours, mine[copied], axis=0)
        return self._replace(hours=hours)

    def to_bytes(self) -> bytes:
        np.savez(content := BytesIO(), hours=self.hours, imports=self.imports, undone=self.undone)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(BytesIO(content)) as arrays:
            return cls(*(arrays[name] for name in cls._fields))


def count_hours(db: Connection, condition: str = "true") -> Integers:
    """`Inventory.hours` for some of the readings. Like `take_inventory`, it works on every released format."""
    columns = db.execute(f"""
        SELECT epoch_ms(time) // 3600000, count(*), {" + ".join(f"count({name})" for name in STATION_VARIABLES)},
               coalesce(sum(TRY_CAST(10 * temperature AS INTEGER)), 0)::BIGINT
        FROM readings WHERE {condition} GROUP BY 1
    """).fetchnumpy()
    return np.column_stack([np.asarray(column, np.int64) for column in columns.values()])


def take_inventory(db: Connection, parts: Iterable[Integers]) -> Inventory:
    """`parts` are results of `count_hours` that cover each reading once."""
    rows = np.concatenate(list(parts))
    numbers, places = np.unique(rows[:, HOUR_NUMBER], return_inverse=True)
    hours = np.zeros((len(numbers), rows.shape[1]), np.int64)
    np.add.at(hours, places, rows)
    hours[:, HOUR_NUMBER] = numbers
    imports = db.execute("""
        SELECT epoch(began_at)::BIGINT, id IN (SELECT DISTINCT import_id FROM imported_values) FROM imports
    """).fetchall()
    held, undone = (np.array([time for time, has in imports if has == kind], np.int64) for kind in (True, False))
    return Inventory(hours, held, np.setdiff1d(undone, held))
