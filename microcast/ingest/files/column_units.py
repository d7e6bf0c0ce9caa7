"""Which unit a column is in: from its name, its cells or, where only one fits, its values."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from microcast.core.series import Floats
from microcast.core.units import conversion
from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.cells import split_number
from microcast.ingest.files.columns import column_tags, sample_numbers
from microcast.ingest.files.options import AmbiguousError
from microcast.ingest.files.table import Table

# Units that cannot be converted without guessing.
_FOREIGN = re.compile(r"\b(k?lux|lx|k?fc|bft|beaufort|m?j/c?m2(?!/h)|ly|g/m3|[uμ]mol)\b", re.IGNORECASE)
# A unit run together with the name, as in TemperatureF, dailyrainMM or windspeedmph.
_SUFFIX = re.compile(r"(?:temp|tmp|temperature|rain|precip|abs|rel|barom|pressure)([cf]|in|mm|hpa)$|(mph|kmh|mps)$")
_PRESSURES = {"inHg": (16, 33), "kPa": (55, 110), "mmHg": (600, 800), "hPa": (800, 1100), "Pa": (55_000, 110_000)}
_FAHRENHEIT_ZONES = re.compile(
    r"US/|Pacific/(Honolulu|Guam)|America/(New_York|Chicago|Denver|Los_Angeles|Phoenix|Anchorage|Detroit|Boise|Indiana"
    r"|Kentucky|North_Dakota|Juneau|Puerto_Rico)"
)


def written_unit(table: Table, place: int, variable: str) -> str | None:
    """The unit in the column's name or beside its values. It may be one that cannot be converted."""
    beside = Counter(number[1] for cell in table.cells(place) if (number := split_number(cell)))
    name = re.sub(r"\((LGR|S-|SEN).*?\)", "", str(table.columns[place]), flags=re.IGNORECASE)
    text = f"{name} {beside.most_common(1)[0][0] if beside else ''}".strip()
    if foreign := _FOREIGN.search(text):
        return foreign[0]
    # What is in brackets comes first, since "in" is also a word, as in "Regen in mm".
    words = [word for part in re.findall(r"[(\[](.*?)[)\]]", text) for word in (part, *_words(part))]
    words += [*_words(text)[::-1], *map("".join, _SUFFIX.findall(text.lower()))]
    words.sort(key=lambda word: word.lower() == "in")
    spelled = ("inHg" if variable == "pressure" and word.lower() == "in" else word for word in words)
    return next((word for word in spelled if word and conversion(variable, word)), None)


def _words(text: str) -> list[str]:
    """Runs of ASCII, so that a degree sign spoilt by a wrong encoding does not hide the letter after it."""
    joined = re.sub(r"(?i)(?<![a-z])(in|mm|km|m)[ _](hg|h|s)\b", r"\1\2", text)
    return re.findall(r"[A-Za-z/^%]+2?|[а-я/]+", joined)


def infer_units(table: Table, values: Mapping[str, Floats], known: Mapping[str, str], site_zone: str) -> dict[str, str]:
    """`known` with the units that the values leave no doubt about. Only a temperature is worth a question."""
    units = {name: STATION_VARIABLES[name] for name in ("humidity", "wind_direction", "solar_radiation")} | dict(known)
    if "pressure" in values and "pressure" not in units:
        typical = _percentile(values["pressure"], 50)
        units.update(
            ("pressure", unit) for unit, (lowest, highest) in _PRESSURES.items() if lowest < typical <= highest
        )
    inches = (
        conversion("pressure", units["pressure"]) == conversion("pressure", "inHg") if "pressure" in units else None
    )
    if "temperature" not in values:
        return units
    if "temperature" not in units:
        doubtful = bool(_FAHRENHEIT_ZONES.match(site_zone)) if inches is None else inches
        units["temperature"] = _temperature_unit(table, values["temperature"], doubtful=doubtful)
    fahrenheit = conversion("temperature", units["temperature"]) == conversion("temperature", "F")
    wind = units.get("wind_speed") or units.get("wind_gust") or ("mph" if fahrenheit and inches else None)
    rain = "in" if fahrenheit and inches else None if fahrenheit or inches else "mm"
    likely = {"wind_speed": wind, "wind_gust": wind, "rain": rain, "rain_counter": rain}
    return {name: unit for name, unit in likely.items() if unit} | units


def _temperature_unit(table: Table, values: Floats, *, doubtful: bool) -> str:
    for place, column in enumerate(table.columns):
        if {"indoor", "temperature"} <= (found := column_tags(column)) and "other" not in found:
            room = _percentile(sample_numbers(table, place, "temperature").to_numpy(), 50)
            if 0 < room < 100:
                return "°F" if room > 42 else "°C"
    warm = _percentile(values, 75)
    if 220 < _percentile(values, 5) <= warm < 330:
        return "K"
    if 48 < warm <= _percentile(values, 95) < 125:
        return "°F"
    if warm <= 48 and not doubtful:
        return "°C"
    raise AmbiguousError(
        f"It does not say which unit its temperatures, such as {warm:.4g}, are in.",
        "--unit",
        {"temperature=C": "", "temperature=F": ""},
    )


def _percentile(values: Floats, percent: float) -> float:
    known = values[~np.isnan(values)]
    return float(np.percentile(known, percent)) if len(known) else np.nan
