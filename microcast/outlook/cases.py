"""The form in which every outlook's methods are trained, compared and run."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from microcast.core.series import Floats, Integers, Mask, Stamps


@dataclass(frozen=True)
class Cases:
    """One row for each outlook that could have been made, oldest first. The inputs hold only what was known then."""

    dates: Stamps
    """(cases, outputs): the local day or the month that each output is about."""
    targets: Floats
    """(cases, outputs) in °C, NaN where unknown."""
    inputs: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.dates)

    @property
    def scorable(self) -> "Cases":
        return self.take(~np.isnan(self.targets[:, 0]))

    def take(self, rows: Mask | Integers | slice) -> "Cases":
        return Cases(self.dates[rows], self.targets[rows], {name: values[rows] for name, values in self.inputs.items()})

    def since(self, date: np.datetime64) -> "Cases":
        return self.take(self.dates[:, 0] >= date)

    def before(self, date: np.datetime64) -> "Cases":
        """What could be learnt from on the eve of `date`: an outlook that reaches beyond it loses those targets."""
        return Cases(self.dates, np.where(self.dates < date, self.targets, np.nan), self.inputs).scorable

    def split(self, count: int) -> tuple["Cases", "Cases"]:
        """Cases to learn from, and the last `count` to be scored on."""
        start = self.scorable.dates[-count, 0]
        return self.before(start), self.since(start).scorable

    def fingerprint(self) -> str:
        return fingerprint(self.dates.astype(np.int64), self.targets, *self.inputs.values())


Method = Callable[[Cases, Cases], Floats]
"""Learns from the first cases and gives (cases, outputs) for the second, whose targets it never reads."""


def fingerprint(*arrays: Floats | Integers) -> str:
    digest = hashlib.sha256()
    for values in arrays:
        digest.update(values.tobytes())
    return digest.hexdigest()
