"""Which columns hold which variable, and in which unit: from their names, their cells or their values."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from microcast.core.errors import MicrocastError
from microcast.core.series import Floats
from microcast.core.units import conversion
from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.cells import parse_numbers, split_number
from microcast.ingest.files.declaration import Format
from microcast.ingest.files.layout import Column
from microcast.ingest.files.options import AmbiguousError
from microcast.ingest.files.table import Table
from microcast.ingest.files.vocabulary import QUANTITIES, plain, tags, unknown_words

MOST_CANDIDATES = 8

# Rain and pressure are chosen as the live sources choose them, so that a file and a cloud continue one series.
_PREFERRED = {"pressure": "absolute", "rain_counter": "daily"}


def column_tags(column: Column) -> frozenset[str]:
    """A group qualifies a name. It gives the quantity only where the name has none, as "Daily" under "Rainfall"."""
    own, group = tags(column.name), tags(column.group)
    return own | (group - QUANTITIES.keys() if own & QUANTITIES.keys() else group)


def meaning(column: Column) -> str | None:
    found = column_tags(column)
    extreme = found & {"high", "low"}
    if found & {"other", "elsewhere"}:
        return None
    if "temperature" in found or "humidity" in found:
        variable = "temperature" if "temperature" in found else "humidity"
        wrong = extreme or found & {"indoor", "time"} or ("channel" in found and "outdoor" not in found)
        return None if wrong or (variable == "humidity" and "absolute" in found) else variable
    if "direction" in found:
        return None if extreme or "gust" in found else "wind_direction"
    if "gust" in found or (found & {"wind", "speed"} and "high" in found):
        return None if found & {"daily", "time"} else "wind_gust"
    if extreme:
        return None
    if "rain" in found:
        return None if "rate" in found else "rain_counter" if found & {"daily", "total"} else "rain"
    simple = {"pressure": "pressure", "solar": "solar_radiation", "wind": "wind_speed", "speed": "wind_speed"}
    return next((variable for tag, variable in simple.items() if tag in found), None)


def column_rank(column: Column, variable: str) -> tuple[bool, bool, bool, int]:
    """A sort key that puts the likeliest column for the variable first."""
    found = column_tags(column)
    preferred = _PREFERRED.get(variable, "outdoor")
    vague = not found & {"air", "wind"} if variable in ("temperature", "wind_speed") else False
    return preferred not in found, "channel" in found, vague, unknown_words(column.name)


def find_candidates(
    table: Table, declared: Format, chosen: Mapping[str, str], taken: Collection[int]
) -> dict[str, list[int]]:
    """For each variable the columns worth reading, best first. An empty column gives way to the next."""
    found: dict[str, list[int]] = {}
    for place, column in enumerate(table.columns):
        name = plain(column.name)
        variable = declared.variables[name] if name in declared.variables else meaning(column)
        if variable and place not in taken:
            found.setdefault(variable, []).append(place)
    for variable, places in found.items():
        places.sort(key=lambda place: column_rank(table.columns[place], variable))
        filled = [place for place in places if sample_numbers(table, place, variable).count()]
        # A second temperature is read too: it may be empty at first, or turn out to be a rival.
        if filled and variable != "temperature":
            del places[places.index(filled[0]) + 1 :]
        del places[MOST_CANDIDATES:]
    named = {variable: _named(table, name) for variable, name in chosen.items()}
    others = {
        variable: [place for place in places if [place] not in named.values()] for variable, places in found.items()
    }
    return {variable: places for variable, places in (others | named).items() if places}


def sample_numbers(table: Table, place: int, variable: str) -> pl.Series:
    return parse_numbers(pl.Series(table.cells(place), dtype=pl.String), variable, table.decimal_mark)


def _named(table: Table, name: str) -> list[int]:
    """Find a column by its name, or by its number from 1. An empty name leaves the variable out."""
    if not name:
        return []
    for place, column in enumerate(table.columns):
        if name == str(place + 1) or name.casefold() in (str(column).casefold(), column.name.casefold()):
            return [place]
    names = ", ".join(filter(None, map(str, table.columns)))
    raise MicrocastError(f"It has no column {name!r}.", f"Give a column's number, or one of: {names[:400]}.")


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
    """Add to `known` the units that the values make plain. The owner is asked only about the temperature."""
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
