"""How the first lines of a file are laid out: the separator, the title, the header and where the data begins."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from microcast.ingest.files.cells import split_number
from microcast.ingest.files.dates import split_stamp
from microcast.ingest.files.options import UnusableFileError
from microcast.ingest.files.vocabulary import QUANTITIES, tags

# A comma is also a decimal mark and a space also parts date from time, so they are tried last.
SEPARATORS = ("\t", ";", "|", ",", " ")
MOST_COLUMNS = 1000
# Unix time, or a spreadsheet's days since 1900.
_COUNTED_TIME = r"1\d{9}(\d{3}|\.\d+)?|[34]\d{4}\.\d{4,}"

# These two patterns serve polars too.
SPACED_AM_PM = r"(?i)(:\d\d) +([ap]m?)\b"
LINE_BREAK_TAG = r"<br ?/?>"


@dataclass(frozen=True)
class Column:
    """`group` is what stands above the name, such as "Outdoor" over "Temperature"."""

    name: str
    group: str = ""

    def __str__(self) -> str:
        return f"{self.group} {self.name}".strip()


@dataclass(frozen=True)
class Layout:
    separator: str
    title: str
    columns: Sequence[Column]
    first_data_line: int
    sample: Sequence[Sequence[str]]


def find_layout(lines: Sequence[str]) -> Layout:
    lines = [re.sub(LINE_BREAK_TAG, "", line) for line in lines]
    trial = [line for line in lines[:: max(1, len(lines) // 40)] + lines[-3:] if line.strip()]
    fit = {separator: sum(_is_data(_split(line, separator)) for line in trial) for separator in SEPARATORS}
    if not any(fit.values()):
        raise UnusableFileError("It has no rows with a date and a value.", "Export the station's readings as CSV.")
    separator = next(separator for separator in SEPARATORS if 2 * fit[separator] >= max(fit.values()))
    rows = [_split(line, separator) for line in lines]

    data = [number for number, row in enumerate(rows[:200]) if _is_data(row)]
    wordy = [number for number in range(min(len(rows), 200)) if number not in data]
    header = max(wordy, key=lambda number: _known_names(rows[number]), default=0)
    if _known_names(rows[header]) < 2 and (not data or data[0] <= header):
        header = -1
    first = next((number for number in range(header + 1, len(rows)) if _is_data(rows[number])), None)
    if first is None:
        raise UnusableFileError("It has no rows below its header.", "Export a span in which the station was logging.")
    sample = [row for row in rows[first:] if any(row)]
    usual = sorted(map(len, sample))[len(sample) // 2]
    width = max(len(rows[header]), usual) if header >= 0 else usual
    if width > MOST_COLUMNS:
        raise UnusableFileError(f"It has more than {MOST_COLUMNS:,} columns.", "Delete those of other sensors.")

    def cells(number: int) -> list[str]:
        row = rows[number]
        if separator != " " or len(row) == usual:
            return row
        one_stamp = ["time" in tags(name) for name in row[:2]] == [True, False]
        if number == header and len(row) == usual - 1 and one_stamp and ":" in sample[0][1]:
            return [row[0], *row]  # One name for a stamp that the space has cut in two.
        return _align(lines[number], next(lines[n] for n in range(first, len(rows)) if len(rows[n]) == usual))

    above = cells(header - 1) if header > 0 and header - 1 not in data and _filled(rows[header - 1]) > 1 else []
    below = [cells(number) for number in range(header + 1, min(first, header + 3)) if _has_words(rows[number])]
    columns = _columns([above, cells(header), *below], width) if _known_names(rows[header]) and header >= 0 else []
    padded = [(row + [""] * width)[:width] for row in sample]
    return Layout(separator, "\n".join(lines[: max(header, 0)]), columns or [Column("")] * width, first, padded)


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = re.sub(SPACED_AM_PM, r"\1\2", line.strip())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _has_words(row: Sequence[str]) -> bool:
    return any(re.search(r"[^\W\d]|[%℃℉]", cell) for cell in row)


def _is_data(row: Sequence[str]) -> bool:
    if len(row) < 2:
        return False
    numbers = sum(split_number(cell) is not None for cell in row[:12])
    if numbers >= max(2, 0.6 * _filled(row[:12])):
        return True
    return any(split_stamp(cell) or re.fullmatch(_COUNTED_TIME, cell) for cell in row[:MOST_COLUMNS])


def _known_names(row: Sequence[str]) -> int:
    return sum(bool(tags(cell) & {*QUANTITIES, "time"}) for cell in row[:MOST_COLUMNS] if len(cell) < 200)


def _align(header: str, data: str) -> list[str]:
    """For a report printed in columns: each word of the header goes to the value that it stands over."""
    values = [value.span() for value in re.finditer(r"\S+(?: [AaPp][Mm]?\b)?", data)]
    names = [""] * len(values)
    for word in re.finditer(r"\S+", header):
        overlaps = [min(end, word.end()) - max(start, word.start()) for start, end in values]
        nearest = overlaps.index(max(overlaps))
        names[nearest] = f"{names[nearest]} {word[0]}".strip()
    return names


def _columns(header: Sequence[Sequence[str]], width: int) -> list[Column]:
    """From the row above the best header row, that row, and any below it."""
    # NFKC spells ℃ as °C and makes full-width brackets plain, but would turn the º that stands in for ° into an o.
    tidy = ([unicodedata.normalize("NFKC", cell.replace("º", "°"))[:200] for cell in row] for row in header)
    above, best, *below = ([*row, *[""] * (width - len(row))][:width] for row in tidy)
    if below and not any(above) and _filled(best) < _filled(below[0]):
        above, best, *below = best, *below
    # Merged cells leave a group's name over its first column only.
    merged = _filled(above) < 0.7 * _filled(best)
    groups = list(above)
    for place in range(1, width if merged else 0):
        groups[place] = groups[place] or groups[place - 1]
    names = (" ".join(filter(None, parts)) for parts in zip(best, *below, strict=True))
    return [Column(name, group) if name else Column(own) for name, group, own in zip(names, groups, above, strict=True)]
