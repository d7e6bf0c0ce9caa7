"""Metric values as the owner wants to read them."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple, Self

from microcast.config import Settings
from microcast.core.text import DASH, number
from microcast.core.times import is_repeated
from microcast.core.units import from_metric_factors


class Unit(NamedTuple):
    label: str
    digits: int
    scale: float = 1
    offset: float = 0


_FAHRENHEIT, _FREEZING = from_metric_factors("temperature", "°F")

# Quantity -> its metric and its imperial unit. A difference is one of temperatures.
_UNITS = {
    "temperature": (Unit("°C", 1), Unit("°F", 1, _FAHRENHEIT, _FREEZING)),
    "difference": (Unit("°C", 1), Unit("°F", 1, _FAHRENHEIT)),
    "squared_difference": (Unit("°C²", 2), Unit("°F²", 2, _FAHRENHEIT**2)),
    "humidity": (Unit("%", 0), Unit("%", 0)),
    "cloud_cover": (Unit("%", 0), Unit("%", 0)),
    "pressure": (Unit("hPa", 1), Unit("inHg", 2, *from_metric_factors("pressure", "inHg"))),
    "wind_speed": (Unit("m/s", 1), Unit("mph", 1, *from_metric_factors("wind_speed", "mph"))),
    "solar_radiation": (Unit("W/m²", 0), Unit("W/m²", 0)),
    "rain": (Unit("mm", 1), Unit("in", 2, *from_metric_factors("rain", "in"))),
}


@dataclass(frozen=True)
class Units:
    """Made as `Units.of(settings)`. Every method takes metric values."""

    system: Literal["metric", "imperial"] = "metric"
    wind: str = "auto"

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.display.units, settings.display.wind)

    def unit(self, quantity: str) -> Unit:
        if quantity == "wind_speed" and self.wind != "auto":
            return Unit(self.wind, 1, *from_metric_factors(quantity, self.wind))
        return _UNITS[quantity][self.system == "imperial"]

    def convert(self, quantity: str, value: float) -> float:
        unit = self.unit(quantity)
        return value * unit.scale + unit.offset

    def number(self, quantity: str, value: float, *, digits: int | None = None, signed: bool = False) -> str:
        """Format a value without its unit, for tables."""
        digits = self.unit(quantity).digits if digits is None else digits
        return number(self.convert(quantity, value), digits, signed=signed)

    def format(self, quantity: str, value: float, *, digits: int | None = None, signed: bool = False) -> str:
        text = self.number(quantity, value, digits=digits, signed=signed)
        return text if text == DASH else f"{text} {self.unit(quantity).label}"

    def temperature(self, celsius: float) -> str:
        return self.format("temperature", celsius)

    def threshold(self, celsius: float) -> str:
        """`0 °C` or `37.4 °F`: a temperature that the owner chose, without a needless decimal."""
        return self.temperature(celsius).replace(".0 ", " ")

    def difference(self, celsius: float, *, digits: int = 1, signed: bool = False) -> str:
        return self.format("difference", celsius, digits=digits, signed=signed)


def json_number(value: float, digits: int) -> float | None:
    """JSON has no NaN."""
    return round(float(value), digits) if math.isfinite(value) else None


def day_and_month(day: date, *, year: bool = False) -> str:
    """`2 Jan`, or `2 Jan 2027`."""
    return f"{day.day} {day:%b %Y}" if year else f"{day.day} {day:%b}"


def weekday_and_date(day: date) -> str:
    """`Sat 2 Jan`."""
    return f"{day:%a} {day_and_month(day)}"


def ago(age: timedelta) -> str:
    minutes = int(age.total_seconds() // 60)
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return f"{minutes} min ago"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{age.days} days ago"


@dataclass(frozen=True)
class Clock:
    """Times in the owner's zone and style. Made as `Clock.of(settings)`."""

    zone: tzinfo
    twelve_hours: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.site.timezone, settings.display.clock == "12h")

    def time(self, time: datetime) -> str:
        """`18:00`, `6 pm` or `6:05 pm`, with the zone's name in the hour that comes twice when the clocks go back."""
        local = time.astimezone(self.zone)
        return f"{self.tick(local)} {local:%Z}" if is_repeated(local) else self.tick(local)

    def tick(self, time: datetime) -> str:
        """The time alone, for an axis."""
        local = time.astimezone(self.zone)
        if not self.twelve_hours:
            return f"{local:%H:%M}"
        minutes = f":{local:%M}" if local.minute else ""
        return f"{local.hour % 12 or 12}{minutes} {'am' if local.hour < 12 else 'pm'}"

    def hour(self, hour: int) -> str:
        """A time of day on no date: `14:00` or `2 pm`."""
        return self.tick(datetime(2001, 1, 1, hour, tzinfo=self.zone))

    def day(self, time: datetime, *, year: bool = False) -> str:
        """`Sat 2 Jan`, or `2 Jan 2027`."""
        local = time.astimezone(self.zone)
        return day_and_month(local, year=True) if year else weekday_and_date(local)

    def moment(self, time: datetime, *, year: bool = False) -> str:
        return f"{self.day(time, year=year)} {self.time(time)}"
