"""A forecast as it was issued. Nothing here needs numpy, so that showing one is quick."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple, get_args

from microcast.core.times import Span

Kind = Literal["live", "backtest"]
ExtremeKind = Literal["low", "high"]
Fault = Literal["stuck", "indoors", "implausible"]
"""Why the thermometer is not believed."""
FAULTS: tuple[Fault, ...] = get_args(Fault)

COVERAGE = 0.8
"""The share of outcomes that a band should hold. As many should fall below it as above."""

MEMBER_LABELS = {
    "raw": "weather model",
    "decay": "decay",
    "ridge": "ridge",
    "prior": "pretrained LSTM",
    "tuned": "fine-tuned LSTM",
    "maximus": "Maximus",
}


SIGN_OF: dict[ExtremeKind, int] = {"low": -1, "high": 1}
"""The direction in which a night, or a day, passes a threshold."""


def whole_percent(chance: float) -> int:
    """As a forecast's chance is shown and held against the owner's. Only what has been measured is 100."""
    return min(round(100 * chance), 99)


class Estimate(NamedTuple):
    """A median and its band."""

    value: float
    low: float
    high: float
    raw: float | None = None
    """The reference model's value as it was known at the issue, if it had one."""

    def chance_below(self, threshold: float) -> float:
        """Each side of the median is half of a logistic distribution that puts 10 % beyond the band's edge."""
        distance = threshold - self.value
        width = max(self.value - self.low if distance < 0 else self.high - self.value, 0.01)
        return 0.5 + 0.5 * math.tanh(math.atanh(COVERAGE) * distance / width)


@dataclass(frozen=True)
class ForecastHour:
    valid_time: datetime
    temperature: float
    low: float
    high: float
    """`low` and `high` bound the temperature's band."""
    raw: float | None
    """The reference model's temperature as it was known at the issue. None where only companions reached."""
    humidity: Estimate | None = None
    dew_point: Estimate | None = None
    wind_speed: Estimate | None = None
    """These three are None where the station lacks the sensor."""
    rain: float | None = None
    cloud_cover: float | None = None
    """The weather models' rain in the hour before (mm) and their cloud (%). Neither is corrected to the station."""

    @property
    def estimate(self) -> Estimate:
        """Of the temperature."""
        return Estimate(self.temperature, self.low, self.high, self.raw)


def period_of(kind: ExtremeKind, day: date, zone: tzinfo) -> Span:
    """The night from 18:00 to 09:00 that ends on `day`, or that day from 06:00 to 21:00. Both ends count."""
    ends = ((day - timedelta(days=1), 18), (day, 9)) if kind == "low" else ((day, 6), (day, 21))
    return Span(*(datetime.combine(on, time(hour), zone).astimezone(UTC) for on, hour in ends))


@dataclass(frozen=True)
class Extreme:
    """A night's lowest temperature or a day's highest, which may lie between the whole hours."""

    kind: ExtremeKind
    date: date
    """A night bears its morning's date."""
    time: datetime
    """The coldest, or warmest, of the hours that are still to come."""
    coming: Estimate
    """Of the part of the period that was still to come at the issue."""
    measured: float | None = None
    """Of the part that was over, if there was a reading."""

    @property
    def whole(self) -> Estimate:
        """Of the whole period: what has been measured counts."""
        if (measured := self.measured) is None:
            return self.coming
        pick = min if self.kind == "low" else max
        value, low, high, raw = self.coming
        raw = None if raw is None else pick(raw, measured)
        return Estimate(pick(value, measured), pick(low, measured), pick(high, measured), raw)

    def chance_of_passing(self, threshold: float) -> float:
        """That the period's low is below the threshold, or its high above it."""
        if self.kind == "low":
            passed = self.measured is not None and self.measured < threshold
            return 1.0 if passed else self.coming.chance_below(threshold)
        passed = self.measured is not None and self.measured > threshold
        return 1.0 if passed else 1 - self.coming.chance_below(threshold)


@dataclass(frozen=True)
class Forecast:
    origin: datetime
    """The whole hour from which the leads count."""
    issued_at: datetime
    weather_model: str
    """The reference model."""
    method: str
    """What made it, in words for the owner."""
    model_version: str
    station_silent: bool
    stitched: bool
    """Its weather-model values come from a stitched series, which is fresher than a live run."""
    frost_probability: float | None
    """That the night that ends next goes below 0 °C; None if that night is out of reach.

    In a forecast without `extremes` that was issued by 0.1.0, it is that any of its 12 hours does.
    """
    weights: Mapping[str, float]
    """Each member's share of the temperature, averaged over the first 12 leads."""
    hours: tuple[ForecastHour, ...]
    """From lead 1 to as far as the weather models reached, which is 12 to 48 hours."""
    extremes: tuple[Extreme, ...] = ()
    """Each night and day within reach that was not over at the issue, in order of time."""
    companions: tuple[str, ...] = ()
    """The other weather models that it read."""
    run_arrived_at: datetime | None = None
    """When the newest run that it read, of any model, became available. None for stitched series."""
    sensor_fault: Fault | None = None
    """Why it did not follow the latest reading, if it did not."""
    sensor_fault_since: datetime | None = None

    @property
    def reference_missing(self) -> bool:
        """Whether it went on from the companions alone."""
        return self.hours[0].raw is None
