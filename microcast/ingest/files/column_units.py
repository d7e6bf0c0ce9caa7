"""The unit of a column: from its name, from its cells, or from the size of its values."""

import re
from collections import Counter
from collections.abc import Mapping

from microcast.config.sections import SiteSettings
from microcast.core.series import Floats
from microcast.core.units import conversion, to_metric
from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.cells import split_number
from microcast.ingest.files.options import AmbiguousError
from microcast.ingest.files.plausibility import dew_point_miss, percentile, pressure_range
from microcast.ingest.files.table import Table

# Units that cannot be converted without guessing.
_FOREIGN = re.compile(
    r"\b(k?lux|lx|k?fc|bft|beaufort|m?j/c?m2(?!/h)|ly|g/m3|g/kg|[uμ]mol|kw/m\^?2|k?wh/m\^?2)\b", re.IGNORECASE
)
# Units of things that no station variable is. One letter may also be a sensor's label, as in "Temp A".
_UNRELATED = re.compile(
    r"[km]wh?|wh|watts?|m[va]|volts?|amps?|ppm|dbm?|ohms?|km|miles|hours?|hrs?|min|sec", re.IGNORECASE
)
_LETTERS = ("w", "v", "a", "h", "s", "m")
# A unit run together with the name, as in TemperatureF, dailyrainMM or windspeedmph.
_SUFFIX = re.compile(r"(?:temp|tmp|temperature|rain|precip|abs|rel|barom|pressure)([cf]|in|mm|hpa)$|(mph|kmh|mps)$")
_PRESSURE_UNITS = ("hPa", "inHg", "kPa", "mmHg", "Pa")
_FAHRENHEIT_ZONES = re.compile(
    r"US/|Pacific/(Honolulu|Guam)|America/(New_York|Chicago|Denver|Los_Angeles|Phoenix|Anchorage|Detroit|Boise|Indiana"
    r"|Kentucky|North_Dakota|Juneau|Puerto_Rico)"
)


def written_unit(table: Table, place: int, variable: str) -> str | None:
    """The unit in the column's name or beside its values. It may be one that does not fit the variable."""
    beside = Counter(number[1] for cell in table.cells(place)[:40] if (number := split_number(cell)))
    name = re.sub(r"\((LGR|S-|SEN).*?\)", "", table.columns[place].text, flags=re.IGNORECASE)
    text = f"{name} {beside.most_common(1)[0][0] if beside else ''}".strip()
    if foreign := _FOREIGN.search(text.replace("_", " ")):
        return foreign[0]
    # What is in brackets comes first, since "in" is also a word, as in "Regen in mm".
    brackets = re.findall(r"[(\[](.*?)[)\]]", text)
    words = [word for part in brackets for word in (part, *_words(part))]
    words += [*_words(text)[::-1], *map("".join, _SUFFIX.findall(text.lower()))]
    words.sort(key=lambda word: word.lower() == "in")
    spelled = ("inHg" if variable == "pressure" and word.lower() == "in" else word for word in words)
    if fitting := next((word for word in spelled if word and conversion(variable, word)), None):
        return fitting
    last = _words(text)[-1:]
    set_apart = [*brackets, *re.findall(r"°[CF]\b", text), *(last if variable == "solar_radiation" else [])]
    unfit = [word for word in set_apart if word.lower() in _LETTERS or is_station_unit(word)]
    unfit += [word for word in last if word.lower() not in ("in", "c", "f", "k", "deg") and is_station_unit(word)]
    unfit += [word for word in (*brackets, *last) if _UNRELATED.fullmatch(word) and not re.search(rf"\d ?{word}", text)]
    # A bare degree sign may stand for either scale.
    return next((word for word in unfit if variable != "temperature" or not conversion("wind_direction", word)), None)


def is_station_unit(word: str) -> bool:
    return bool(word) and any(conversion(variable, word) for variable in STATION_VARIABLES)


def _words(text: str) -> list[str]:
    """Runs of ASCII, so that a degree sign spoilt by a wrong encoding does not hide the letter after it."""
    joined = re.sub(r"(?i)(?<![a-z])(in|mm|km|m)[ _.·*](hg|h|s)(?:\^?[-−]1)?(?![a-z])", r"\1\2", text)
    joined = re.sub(r"(?i)(?<![a-z])w[ _.·*]?m\^?[-−]?2", "W/m2", joined)
    return re.findall(r"[A-Za-z/^%]+2?|[а-я/]+", joined)


def is_fahrenheit(unit: str) -> bool:
    return conversion("temperature", unit) == conversion("temperature", "F")


def pressure_unit(values: Floats, site: SiteSettings) -> str | None:
    """Where two units give a possible pressure, as hPa and mmHg do, the site's elevation decides."""
    typical = percentile(values[values > 0], 50)
    for lowest, highest in (pressure_range(site.elevation), pressure_range(4000)):
        for unit in _PRESSURE_UNITS:
            if lowest < to_metric("pressure", unit, typical) < highest:
                return unit
    return None


def unit_from_neighbours(temperature: Floats, humidity: Floats, dew_points: Floats, rooms: Floats) -> str | None:
    """The dew point follows from the temperature and the humidity in one scale only, and a room is a known warmth."""
    celsius, fahrenheit = (
        dew_point_miss(
            to_metric("temperature", unit, temperature), humidity, to_metric("temperature", unit, dew_points)
        )
        for unit in ("°C", "°F")
    )
    if min(celsius, fahrenheit) < 0.4 and max(celsius, fahrenheit) > 1:
        return "°C" if celsius < fahrenheit else "°F"
    room = percentile(rooms, 50)
    return None if not 0 < room < 100 else "°F" if room > 42 else "°C"


def unit_from_size(temperature: Floats, pressure: str | None, site: SiteSettings) -> str:
    """°C is what is left when nothing speaks against it, so it is checked again once the dates are known."""
    warm = percentile(temperature, 75)
    if 220 < percentile(temperature, 5) <= warm < 330:
        return "K"
    if 48 < warm <= percentile(temperature, 95) < 125:
        return "°F"
    if warm <= 48 and not (_is_inches(pressure) if pressure else _FAHRENHEIT_ZONES.match(str(site.timezone))):
        return "°C"
    raise which_unit(f"It does not say which unit its temperatures, such as {warm:.4g}, are in.")


def which_unit(cause: str, celsius: str = "", fahrenheit: str = "") -> AmbiguousError:
    return AmbiguousError(cause, "--unit", {"temperature=C": celsius, "temperature=F": fahrenheit})


def likely_units(known: Mapping[str, str], beside_celsius: Mapping[str, str | None]) -> dict[str, str]:
    """Add to `known` the units that go with those of the temperature and the pressure."""
    likely: dict[str, str | None] = {
        name: STATION_VARIABLES[name] for name in ("humidity", "wind_direction", "solar_radiation")
    }
    if "temperature" in known:
        fahrenheit, inches = is_fahrenheit(known["temperature"]), _is_inches(known.get("pressure"))
        wind = known.get("wind_speed") or known.get("wind_gust") or ("mph" if fahrenheit and inches else None)
        rain = "in" if fahrenheit and inches else None if fahrenheit or inches else "mm"
        likely |= {"wind_speed": wind, "wind_gust": wind, "rain": rain, "rain_counter": rain}
        likely |= {} if fahrenheit or inches else beside_celsius
    return {name: unit for name, unit in likely.items() if unit} | dict(known)


def _is_inches(pressure: str | None) -> bool:
    return pressure is not None and conversion("pressure", pressure) == conversion("pressure", "inHg")
