"""From the fields of a reply or an upload to metric readings."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from microcast.core.series import Floats, Series, Stamps, Values
from microcast.core.units import conversion, to_metric

Fields = Mapping[str, tuple[Any, ...]]
"""Variable -> its unit, then the names under which it may come, best first."""

_NO_VALUE = (None, "", "-", "--", -9999, "-9999", "-9999.0")

# Ambient's cloud and all three upload protocols. Every console sends the day's rain; only some send longer totals.
CONSOLE_FIELDS: Fields = {
    "temperature": ("°F", "tempf"),
    "humidity": ("%", "humidity"),
    "pressure": ("inHg", "baromabsin", "baromrelin", "baromin"),
    "wind_speed": ("mph", "windspeedmph"),
    "wind_gust": ("mph", "windgustmph"),
    "wind_direction": ("°", "winddir"),
    "solar_radiation": ("W/m²", "solarradiation"),
    "rain_counter": ("in", "dailyrainin", "drain_piezo"),
}


def number(sent: Any) -> float | None:
    """None for the ways in which services say "no value". Anything else that is no number is a ValueError."""
    if sent in _NO_VALUE:
        return None
    if isinstance(sent, bool):
        raise ValueError("not a number")
    value = float(sent)
    return value if math.isfinite(value) else None


def metric(variable: str, unit: str, sent: Any) -> float | None:
    """A unit that is not known costs its own variable, and is an error only for the temperature."""
    if (value := number(sent)) is None or (variable != "temperature" and conversion(variable, unit) is None):
        return None
    return to_metric(variable, unit, value)


def read_fields(row: Mapping[Any, Any], fields: Fields) -> Values:
    values: Values = {}
    for variable, (unit, *names) in fields.items():
        found = (metric(variable, unit, row.get(name)) for name in names)
        values[variable] = next((value for value in found if value is not None), None)
    return values


def from_iso(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def listed(sent: Any) -> list[Any]:
    """Insist on a list, because a loop would take an empty text or table for "no readings"."""
    if not isinstance(sent, list):
        raise TypeError("not a list")
    return sent


def table(sent: Any) -> dict[str, Any]:
    """Services written in PHP send an empty table as an empty list."""
    return {} if sent == [] else {**sent}


def last_known(series: Series, variable: str, times: Stamps, longest: timedelta) -> Floats:
    """The variable's last value at or before each time, unless that is older than `longest`."""
    if not len(series):
        return np.full(len(times), np.nan)
    before = np.searchsorted(series.time, times, side="right") - 1
    fresh = (before >= 0) & (times - series.time[before] <= np.timedelta64(longest))
    return np.where(fresh, series[variable][before], np.nan)
