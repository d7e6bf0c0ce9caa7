"""What a format may say about itself. Whatever it leaves out is worked out from the file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from microcast.ingest.files.header import Column
from microcast.ingest.files.options import DATE_ORDERS
from microcast.ingest.files.table import Table
from microcast.ingest.files.vocabulary import plain


@dataclass(frozen=True)
class Format:
    """Column names are written as `vocabulary.plain` leaves them: lower-case words without punctuation."""

    name: str
    recognises: Callable[[Table], bool]
    variables: Mapping[str, str | None] = field(default_factory=dict)
    """Column -> variable, where the name misleads or says nothing. None leaves the column out."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Variable -> unit, for columns that name none."""
    units_beside_celsius: Mapping[str, str | None] = field(default_factory=dict)
    """The same for a file that turns out to be metric. None where the owner can choose among several."""
    units_may_differ: bool = False
    """Whether other programs write this layout in other units, so that the temperature's is checked."""
    scales: Mapping[str, float] = field(default_factory=dict)
    """Variable -> factor, for values that are in no unit at all."""
    keeps_every_value: bool = False
    """Whether columns are stored even if their values do not fit, and left to quality control."""
    zone: tzinfo | None = None
    date_orders: Sequence[str] = DATE_ORDERS
    no_value: Sequence[float] = (-999.0, -999.9, -9999.0, -9999.9, -99.9, -888.88, -888.9, -32768.0, 32767.0)
    prepare: Callable[[Table], Table] = lambda table: table
    """Names or reshapes the columns."""
    flag_columns: Callable[[Table], Sequence[int]] = lambda table: ()
    """The columns that mark a row as stamped by a wrong `clock`, or as `excluded` by the owner."""
    daily_rain: bool = False
    """Whether a column called just "rain" is the total of the day so far."""
    mostly_indoors: bool = False
    """Whether a temperature that is not called outdoor is likely to be a room's."""


def names(table: Table) -> list[str]:
    return [plain(column.text) for column in table.columns]


def has(*beginnings: str) -> Callable[[Table], bool]:
    """Recognises a table with a column for each of these beginnings of a name."""

    def recognises(table: Table) -> bool:
        spellings = [*names(table), *(plain(column.name) for column in table.columns)]
        return all(any(name.startswith(start) for name in spellings) for start in beginnings)

    return recognises


def headed(*header: str) -> Callable[[Table], Table]:
    """Names the first columns of a table that has no header."""

    def name_columns(table: Table) -> Table:
        table.columns = [*map(Column, header), *table.columns[len(header) :]][: len(table.columns)]
        return table

    return name_columns


def headerless(table: Table, *patterns: str, columns: int) -> bool:
    """Whether a table without a header has at least so many columns, and the first ones match the patterns."""
    if any(names(table)) or len(table.columns) < columns:
        return False
    return any(all(map(re.fullmatch, patterns, row)) for row in table.sample[:5])
