"""Which columns hold which variable, by the meaning of their names."""

from collections.abc import Collection, Mapping

import polars as pl

from microcast.core.errors import MicrocastError
from microcast.ingest.files.cells import parse_numbers
from microcast.ingest.files.formats import Format
from microcast.ingest.files.layout import Column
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


def doubt(column: Column, variable: str) -> tuple[bool, bool, bool, int]:
    """Lower for a column that is more surely the one wanted."""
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
        places.sort(key=lambda place: doubt(table.columns[place], variable))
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
    """By name or by number from 1. No name leaves the variable out."""
    if not name:
        return []
    for place, column in enumerate(table.columns):
        if name == str(place + 1) or name.casefold() in (str(column).casefold(), column.name.casefold()):
            return [place]
    names = ", ".join(filter(None, map(str, table.columns)))
    raise MicrocastError(f"It has no column {name!r}.", f"Give a column's number, or one of: {names[:400]}.")
