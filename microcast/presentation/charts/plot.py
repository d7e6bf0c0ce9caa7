"""What a chart shows, whether it is then drawn in a terminal or as SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import groupby
from typing import Literal, NamedTuple

from microcast.core.times import floor_hour
from microcast.presentation.formatting import Clock, day_and_month

Role = Literal["station", "microcast", "model", "muted"]


@dataclass(frozen=True)
class Line:
    """Values are in the units shown, and NaN makes a gap. The role sets the colour; a model's line is dotted."""

    label: str
    role: Role
    times: Sequence[datetime]
    values: Sequence[float]
    dashed: bool = False


@dataclass(frozen=True)
class ShadedBand:
    label: str
    times: Sequence[datetime]
    low: Sequence[float]
    high: Sequence[float]


class Label(NamedTuple):
    """A word to the right of a chart, level with the end of the line that it names."""

    text: str
    value: float


@dataclass(frozen=True)
class Plot:
    """Later lines are drawn over earlier ones. The freezing line appears when the values come near it."""

    start: datetime
    end: datetime
    zone: tzinfo
    unit: str
    lines: Sequence[Line]
    band: ShadedBand | None = None
    now: datetime | None = None
    nights: Sequence[tuple[datetime, datetime]] = ()
    freezing: float | None = None
    twelve_hours: bool = False
    """Whether the time axis says am and pm."""
    labels: Sequence[Label] = ()

    def across(self, time: datetime) -> float:
        """Map the span to 0..1. Timestamps are used, since local times subtract wrongly across a clock change."""
        start = self.start.timestamp()
        return (time.timestamp() - start) / max(self.end.timestamp() - start, 1)

    def stretches(self, times: Sequence[datetime], *columns: Sequence[float]) -> Iterator[list[tuple[float, ...]]]:
        """Each run of (across, *values) between gaps."""
        points = zip(map(self.across, times), *columns, strict=True)
        for drawn, run in groupby(points, lambda point: 0 <= point[0] <= 1 and math.isfinite(sum(point))):
            if drawn:
                yield list(run)

    def value_range(self) -> tuple[float, float]:
        columns = [line.values for line in self.lines] + ([self.band.low, self.band.high] if self.band else [])
        values = [value for column in columns for value in column if math.isfinite(value)] or [0]
        low, high = min(values), max(values)
        if self.freezing is not None and low - (high - low) / 3 < self.freezing < low:
            low = self.freezing
        return (low, high) if high - low > 1e-6 else (low, low + 1)

    def time_ticks(self, most: int) -> list[tuple[float, str]]:
        """Up to `most` round local times, each as (across, label)."""
        hours = (self.end.timestamp() - self.start.timestamp()) / 3600 / max(most, 1)
        first, last = (time.astimezone(self.zone) for time in (self.start, self.end))
        if hours <= 12:
            step = next(step for step in (1, 2, 3, 4, 6, 12) if step >= hours)
            # Stepping in UTC keeps both copies of a repeated hour; some zones are a fraction of an hour from it.
            quarters = (floor_hour(first) + timedelta(minutes=15 * n) for n in range(int(4 * hours * most) + 9))
            local = (time.astimezone(self.zone) for time in quarters)
            ticks = [
                (time, Clock(self.zone, self.twelve_hours).tick(time) if time.hour else f"{time:%a} {time.day}")
                for time in local
                if time.minute == 0 and time.hour % step == 0
            ]
        elif hours <= 14 * 24:
            step = next(step for step in (1, 2, 7, 14) if step * 24 >= hours)
            ordinals = (day for day in range(first.toordinal(), last.toordinal() + 1) if (day - 1) % step == 0)
            days = (datetime.fromordinal(day).replace(tzinfo=self.zone) for day in ordinals)
            ticks = [(time, day_and_month(time)) for time in days]
        else:
            step = next((step for step in (1, 2, 3, 6, 12, 24, 60) if step * 730 >= hours), 240)
            months = range(first.year * 12 // step * step, last.year * 12 + 12, step)
            firsts = (datetime(month // 12, month % 12 + 1, 1, tzinfo=self.zone) for month in months)
            ticks = [(time, f"{time:%Y}" if time.month == 1 else f"{time:%b}") for time in firsts]
        return [(self.across(time), label) for time, label in ticks if self.start <= time.astimezone(UTC) <= self.end]


def value_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Up to about `most` round values from `low` to `high`, each with its label."""
    rough = (high - low) / max(most, 1)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    digits = max(0, -math.floor(math.log10(step)))
    steps = range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)
    return [(n * step, f"{n * step:z.{digits}f}") for n in steps]
