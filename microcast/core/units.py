"""The one table of unit factors, between the metric units that are stored and all others."""

import unicodedata
from typing import TYPE_CHECKING, TypeVar

from microcast.core.errors import MicrocastError
from microcast.core.variables import STATION_VARIABLES

if TYPE_CHECKING:  # Light commands use this module, and must not load numpy.
    from microcast.core.series import Floats

Amounts = TypeVar("Amounts", float, "Floats")

# Stored unit -> (scale, offset) -> spellings, as `_plain` leaves them. Metric = value * scale + offset.
_SPELLINGS: dict[str, dict[tuple[float, float], tuple[str, ...]]] = {
    "°C": {
        (1, 0): ("c", "degc", "celsius"),
        (5 / 9, -160 / 9): ("f", "degf", "fahrenheit"),
        (1, -273.15): ("k", "kelvin"),
    },
    "%": {(1, 0): ("%", "%rh")},
    "hPa": {
        (1, 0): ("hpa", "mb", "mbar", "millibar", "millibars", "гпа"),
        (10, 0): ("kpa",),
        (0.01, 0): ("pa",),
        (33.86389, 0): ("inhg",),
        (1.333224, 0): ("mmhg", "ммрт.ст."),
        (68.94757, 0): ("psi",),
    },
    "m/s": {
        (1, 0): ("m/s", "mps", "ms", "m/sec", "м/с"),
        (1 / 3.6, 0): ("km/h", "km/hr", "kmh", "kph", "kmph", "km/u", "km/t", "км/ч"),
        (0.44704, 0): ("mph",),
        (1852 / 3600, 0): ("kn", "kt", "kts", "knot", "knots"),
        (0.3048, 0): ("ft/s",),
    },
    "°": {(1, 0): ("", "deg", "degrees", "ø")},
    "W/m²": {(1, 0): ("w/m2", "w/m^2"), (1e6 / 3600, 0): ("mj/m2/h",)},
    "mm": {(1, 0): ("mm", "l/m2", "мм"), (10, 0): ("cm",), (25.4, 0): ("in", "inch", "inches")},
}


class UnknownUnitError(MicrocastError):
    """A unit label that does not fit its variable."""


def _plain(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit.replace("º", "°")).replace("°", "").replace(" ", "").casefold()


def conversion(variable: str, unit: str) -> tuple[float, float] | None:
    """The scale and offset that make a station variable metric, or None if `unit` is not one of its units."""
    factors = _SPELLINGS[STATION_VARIABLES[variable]]
    return next((factor for factor, spellings in factors.items() if _plain(unit) in spellings), None)


def _known_conversion(variable: str, unit: str) -> tuple[float, float]:
    if (factor := conversion(variable, unit)) is None:
        raise UnknownUnitError(
            f"{unit!r} is not a known unit of {variable.replace('_', ' ')}.",
            f"Set the station to {STATION_VARIABLES[variable]}.",
        )
    return factor


def to_metric(variable: str, unit: str, values: Amounts) -> Amounts:
    scale, offset = _known_conversion(variable, unit)
    return values * scale + offset


def from_metric_factors(variable: str, unit: str) -> tuple[float, float]:
    """The scale and offset for display: the value in `unit` is metric * scale + offset."""
    scale, offset = _known_conversion(variable, unit)
    # Rounding gives exactly 1.8 and 32 for Fahrenheit.
    return round(1 / scale, 14), round(-offset / scale, 12)
