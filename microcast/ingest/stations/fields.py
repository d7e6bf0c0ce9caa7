"""From the fields of a reply or an upload to metric readings."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from microcast.core.http import NOT_AS_DOCUMENTED
from microcast.core.series import Floats, Series, Stamps, Values
from microcast.core.thermometers import Sensor
from microcast.core.units import conversion, to_metric

Fields = Mapping[str, tuple[Any, ...]]
"""Variable -> its unit, then the names under which it may come, best first."""

_NO_VALUE = (None, "", "-", "--", -9999, "-9999", "-9999.0")


Read = TypeVar("Read")


@dataclass(frozen=True)
class Dialect:
    """The fields of a row that holds several thermometers beside the rest of the weather."""

    thermometers: Mapping[str, Fields]
    weather: Fields

    def read(self, row: Mapping[str, Any], thermometer: str) -> Values:
        """The humidity is the thermometer's own or none, since it has a meaning only with that temperature."""
        return read_fields(row, {**self.thermometers.get(thermometer, air("°C", [])), **self.weather})

    def sensors(self, row: Mapping[str, Any]) -> list[Sensor]:
        found = (Sensor(name, read_fields(row, fields)["temperature"]) for name, fields in self.thermometers.items())
        return [sensor for sensor in found if sensor.celsius is not None]

    @cached_property
    def names(self) -> set[str]:
        tables = (*self.thermometers.values(), self.weather)
        return {name for fields in tables for _, *names in fields.values() for name in names}


def air(unit: str, temperature: Sequence[str], humidity: Sequence[str] = ()) -> Fields:
    return {"temperature": (unit, *temperature), "humidity": ("%", *humidity)}


def number(sent: Any) -> float | None:
    """None for the ways in which services say "no value". Anything else that is no number is a ValueError."""
    if sent in _NO_VALUE:
        return None
    if isinstance(sent, bool):
        raise ValueError("not a number")
    value = float(sent)
    return value if math.isfinite(value) else None


def metric(variable: str, unit: str, sent: Any) -> float | None:
    """A garbled value costs only itself, and so does an unknown unit, unless it is the temperature's."""
    try:
        value = number(sent)
    except (TypeError, ValueError):
        return None
    if value is None or (variable != "temperature" and conversion(variable, unit) is None):
        return None
    return to_metric(variable, unit, value)


def read_fields(row: Mapping[Any, Any], fields: Fields) -> Values:
    return {
        variable: best_of(variable, (metric(variable, unit, row.get(name)) for name in names))
        for variable, (unit, *names) in fields.items()
    }


def best_of(variable: str, offered: Iterable[float | None]) -> float | None:
    """The first value, but the largest of the day's rain totals: a gauge that is absent may be sent as 0."""
    values = (value for value in offered if value is not None)
    return max(values, default=None) if variable == "rain_counter" else next(values, None)


def good_rows(read: Callable[[Any], Read], rows: Any) -> list[Read]:
    """Read the rows of a list. One that is not as documented costs only itself, unless none of them is."""
    found = []
    for row in as_list(rows):
        with suppress(*NOT_AS_DOCUMENTED):
            found.append(read(row))
    if rows and not found:
        raise ValueError("no row can be read")
    return found


def from_iso(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def as_list(sent: Any) -> list[Any]:
    """Insist on a list, because a loop would take an empty text or table for "no readings"."""
    if not isinstance(sent, list):
        raise TypeError("not a list")
    return sent


def as_table(sent: Any) -> dict[str, Any]:
    """Services written in PHP send an empty table as an empty list."""
    return {} if sent == [] else {**sent}


def last_known(series: Series, variable: str, times: Stamps, longest: timedelta) -> Floats:
    """The variable's last value at or before each time, unless that is older than `longest`."""
    if not len(series):
        return np.full(len(times), np.nan)
    before = np.searchsorted(series.time, times, side="right") - 1
    fresh = (before >= 0) & (times - series.time[before] <= np.timedelta64(longest))
    return np.where(fresh, series[variable][before], np.nan)
