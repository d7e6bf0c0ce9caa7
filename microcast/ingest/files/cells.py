"""Numbers as stations and spreadsheets write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import polars as pl

_NUMBER = re.compile(r"([+-]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*(?:[eE][+-]?\d+)?) ?([^\d\s:/)-]\D{0,8}[23]?)?")
_NEGATIVE = re.compile(r"^[−–]|^\(([\d.,]+)\)$|^([\d.,]+)-$")
# 1.024 is a thousand in Vienna and one in London.
_EITHER = r"^[1-9][.,]\d{3}$"
_IN_THOUSANDS = ("pressure", "solar_radiation", "rain_counter")

_COMPASS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
_POINTS = {"NORTH": "N", "SOUTH": "S", "EAST": "E", "WEST": "W", "Z": "S", "-": "", " ": ""}


def split_number(cell: str) -> tuple[str, str] | None:
    """A cell's digits, and the unit written after them."""
    text = unicodedata.normalize("NFKC", cell.replace("º", "°")).strip()
    found = _NUMBER.fullmatch(_NEGATIVE.sub(r"-\1\2", text))
    return (re.sub("[ '’]", "", found[1]), found[2] or "") if found else None


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the cells which leave no doubt use."""
    votes: Counter[str] = Counter()
    for cell in set(cells):
        if (number := split_number(cell)) and not re.match(_EITHER, number[0]):
            marks = re.findall("[.,]", number[0])
            if marks and marks.count(marks[-1]) == 1:
                votes[marks[-1]] += 1
    return "," if votes[","] > votes["."] else "."


def parse_number(cell: str, thousands_mark: str = "") -> float | None:
    """The last point or comma is the decimal mark, unless it is `thousands_mark` in a number like 1.024."""
    if not (number := split_number(cell)):
        return None
    digits = number[0]
    if thousands_mark and re.match(_EITHER, digits):
        digits = digits.replace(thousands_mark, "")
    digits = re.sub(r"[.,](?=\d{3}[.,])", "", digits) if "." in digits and "," in digits else digits
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return None


def parse_numbers(cells: pl.Series, variable: str, mark: str) -> pl.Series:
    """Null where a cell holds no number. What polars cannot read directly is read once for each distinct text."""
    thousands_mark = {".": ",", ",": "."}[mark] if variable in _IN_THOUSANDS else ""
    numbers = cells.cast(pl.Float64, strict=False)
    if thousands_mark == ".":
        numbers = numbers.set(cells.str.contains(_EITHER).fill_null(False), None)
    if numbers.null_count() > cells.null_count():
        texts = cells.filter(numbers.is_null()).drop_nulls().unique().to_list()
        words = _words(variable, texts)
        meanings = [words[text] if text in words else parse_number(text, thousands_mark) for text in texts]
        numbers = numbers.fill_null(cells.replace_strict(texts, meanings, default=None, return_dtype=pl.Float64))
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def _upper(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper().strip(".")


def _words(variable: str, texts: list[str]) -> dict[str, float]:
    if variable in ("wind_speed", "wind_gust"):
        return {text: 0.0 for text in texts if text.lower() == "calm"}
    if variable != "wind_direction":
        return {}
    points = {text: re.sub("|".join(_POINTS), lambda word: _POINTS[word[0]], _upper(text)) for text in texts}
    # O is east where west is W (German, Dutch), and west where east is E (French, Spanish, Italian).
    letters = set("".join(point for point in points.values() if re.fullmatch("[NESWO]+", point)))
    meaning_of_o = "E" if "W" in letters else "W" if "E" in letters else "O"
    english = {text: point.replace("O", meaning_of_o) for text, point in points.items()}
    return {text: 22.5 * _COMPASS.index(point) for text, point in english.items() if point in _COMPASS}
