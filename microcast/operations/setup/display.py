"""The units and the clock that are usual at a place, and the questions for an owner who wants others."""

from importlib.resources import files

from microcast.config.sections import DisplaySettings
from microcast.operations.setup.prompts import ConfigTable, ask, choose, confirm
from microcast.presentation.formatting import Units

_FAHRENHEIT = "US PR GU VI AS MP UM BS BZ KY PW FM MH"

# Key -> value -> the countries whose weather reports use it. The last value is for all others.
_CUSTOMS = {
    "units": {"imperial": _FAHRENHEIT, "metric": ""},
    "wind": {
        "auto": f"{_FAHRENHEIT} NO SE DK FI IS FO AX SJ GL EE LV LT RU BY UA KZ JP KR CN TW",
        "mph": "GB IM JE GG",
        "km/h": "",
    },
    "clock": {"12h": f"{_FAHRENHEIT} CA AU NZ IN PK PH", "24h": ""},
    "pressure": {"as-sent": "RU BY UA KZ", "sea-level": ""},
}
_OLD_ZONE_NAMES = {"US": "US", "Canada": "CA", "Australia": "AU"}
_WIND_UNITS = ("km/h", "m/s", "mph", "knots")


def usual_display(zone: str) -> ConfigTable:
    """The `[display]` table for the time zone's country, which is known without a network. Empty if it has none."""
    rows = (line.split("\t") for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines())
    country = next((row[0] for row in rows if row[2:3] == [zone]), _OLD_ZONE_NAMES.get(zone.partition("/")[0]))
    if not country:
        return {}
    return {
        key: next(value for value, countries in values.items() if country in countries.split() or not countries)
        for key, values in _CUSTOMS.items()
    }


def describe_display(table: ConfigTable) -> str:
    display = DisplaySettings(**table)
    units = Units(display.units, display.wind)
    names = [units.unit(quantity).label for quantity in ("temperature", "wind_speed")]
    names += ["sea-level pressure"] * (display.pressure == "sea-level")
    return f"{', '.join(names)} and times such as {'6 pm' if display.clock == '12h' else '18:00'}"


def ask_display(offered: ConfigTable) -> ConfigTable:
    if confirm(f"Show {describe_display(offered)}?", True):
        return offered
    usual = DisplaySettings(**offered)
    units = ask("Temperatures in C or F", _read_units, "F" if usual.units == "imperial" else "C")
    likely = "mph" if units == "F" else Units(wind=usual.wind).unit("wind_speed").label
    return offered | {
        "units": "imperial" if units == "F" else "metric",
        "wind": _WIND_UNITS[choose("Wind in", _WIND_UNITS, _WIND_UNITS.index(likely) + 1)],
        "clock": "12h" if confirm("Write 6 pm for 18:00?", usual.clock == "12h") else "24h",
        "pressure": "sea-level" if confirm("Show pressure at sea level?", usual.pressure == "sea-level") else "as-sent",
    }


def _read_units(answer: str) -> str:
    try:
        return {"c": "C", "m": "C", "f": "F", "i": "F"}[answer.lstrip("°")[:1].lower()]
    except KeyError:
        raise ValueError("Type C or F.") from None
