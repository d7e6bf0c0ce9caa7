"""Looking up what a weather model said of an hour, as of a time."""

from functools import cached_property

import numpy as np

from microcast.core.series import Floats, Integers, ModelRows, Stamps, hour_numbers


class Runs:
    """One model's rows, sorted as the store gives them: by valid time, then by availability, stitched rows first.

    A lookup gives row numbers, in which -1 stands for none. Every column has an extra last entry, NaN, that -1 finds.
    """

    def __init__(self, rows: ModelRows) -> None:
        self.rows = rows
        self._hours = np.append(hour_numbers(rows.valid.time), -1)
        self._keys = _key(self._hours[:-1], rows.available_at)
        self._columns: dict[str, Floats] = {}

    def newest(self, hours: Integers, as_of: Stamps) -> Integers:
        """For each hour number, the newest row that was available at `as_of`."""
        found = np.searchsorted(self._keys, _key(hours, as_of), side="right") - 1
        return np.where(self._hours[found] == hours, found, -1)

    def began_by(self, time: np.datetime64) -> bool:
        """Whether any hour up to `time` has a row that was available by then."""
        return bool(((self.rows.valid.time <= time) & ~(self.rows.available_at > time)).any())

    @cached_property
    def available_at(self) -> Stamps:
        return np.append(self.rows.available_at, np.datetime64("NaT", "s"))

    @cached_property
    def before(self) -> Integers:
        """For each row, the row for the same hour from the run before. A stitched row is no run: it is hindsight."""
        follows_run = (self._hours[1:] == self._hours[:-1]) & ~np.isnat(self.available_at[:-1])
        return np.append(-1, np.where(follows_run, np.arange(len(self.rows)), -1))

    def column(self, name: str) -> Floats:
        """Each missing value comes from the run before, since sums, means and gusts are null at a run's hour 0."""
        if name not in self._columns:
            values = np.append(self.rows.valid[name], np.nan).astype(np.float32)
            keeps_own = ~np.isnan(values) | (self.before < 0)
            self._columns[name] = values[np.maximum.accumulate(np.arange(len(values)) * keeps_own)]
        return self._columns[name]


def _key(hours: Integers, times: Stamps) -> Integers:
    """One sortable number for an hour and a time of availability, in which NaT comes first."""
    return np.asarray((hours << 34) + np.maximum(times.astype("datetime64[s]").astype(np.int64), 0))
