"""From the lines of a header to one name for each column."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from microcast.ingest.files.vocabulary import QUANTITIES, plain, tags, unknown_words

PLACES = frozenset({"indoor", "outdoor", "elsewhere", "channel"})
_AND = r"& ?| (?:and|und|et|en|y|e) "
_AIR = frozenset({"temperature", "humidity"})
_WIND = frozenset({"wind", "speed", "gust", "direction"})
_INSTRUMENTS = (_WIND, *(frozenset({name}) for name in ("temperature", "humidity", "pressure", "rain", "solar")))


@dataclass(frozen=True)
class Column:
    """`group` is the part of the name that stands above the rest, such as "Outdoor" over "Temperature".

    `device` is the name of a product or a station. It tells nothing about the column but the `place` of its sensor.
    """

    name: str
    group: str = ""
    device: str = ""
    place: frozenset[str] = frozenset()

    @property
    def text(self) -> str:
        return f"{self.group} {self.name}".strip()

    @property
    def tags(self) -> frozenset[str]:
        """A qualifier holds wherever it stands. A group names the instrument only where the name itself does not."""
        own = tags(self.name)
        found = own | tags(self.group) | tags(self.text) | self.place
        named = any(own & instrument for instrument in _INSTRUMENTS) and not tags(self.group) & _WIND
        return found - (QUANTITIES.keys() - own - {"other"}) if named else found

    def __str__(self) -> str:
        return f"{self.device} {self.text}".strip()


def known_names(line: Sequence[str]) -> int:
    """A name that is repeated counts once, so that a row of product names does not pass for the header."""
    return sum(bool(tags(cell) & {*QUANTITIES, "time"}) for cell in set(line) if len(cell) < 200)


def join_lines(lines: Sequence[Sequence[str]]) -> list[Column]:
    """The lines are equally long, and line up with the rows."""
    # NFKC spells ℃ as °C and makes full-width brackets plain, but would turn the º that stands in for ° into an o.
    tidy = [[unicodedata.normalize("NFKC", cell.replace("º", "°"))[:200] for cell in line] for line in lines]
    for upper, lower in pairwise(tidy):
        for place, cell in enumerate(upper):
            if re.search(f"(?:{_AND})$", f"{cell} ") or (cell and re.match(_AND, f" {lower[place]}")):
                upper[place], lower[place] = "", f"{cell} {lower[place]}"
    main = max(range(len(tidy)), key=lambda n: (min(2, known_names(tidy[n])), sum(map(bool, tidy[n])), n))
    columns = [Column(name) for name in tidy[main]]
    for line in tidy[main + 1 :]:
        columns = _with_line(columns, line, above=False)
    for number in reversed(range(main)):
        columns = _with_line(columns, _spread(tidy[number], tidy[:number], columns), above=True)
    return [column if column.name else replace(column, name=column.group, group="") for column in columns]


def _with_line(columns: Sequence[Column], line: Sequence[str], *, above: bool) -> list[Column]:
    joined: list[Column] = []
    for cell, pairs in groupby(zip(line, columns, strict=True), key=lambda pair: pair[0]):
        covered = [column for _, column in pairs]
        measured = {tag for column in covered if "other" not in column.tags for tag in column.tags}
        if _is_list(cell) or (unknown_words(cell) and sum(bool(measured & each) for each in _INSTRUMENTS) > 1):
            # Whatever has a wind vane or a rain gauge stands outdoors, even if it is called "Pond Farm".
            place = tags(cell) & ({"outdoor"} if measured & {*_WIND, "rain"} else PLACES)
            joined += [
                replace(each, device=f"{cell} {each.device}".strip(), place=each.place | place) for each in covered
            ]
        elif above:
            joined += [replace(each, group=f"{cell} {each.group}".strip()) for each in covered]
        else:
            joined += [replace(each, name=f"{each.name} {cell}".strip()) for each in covered]
    return joined


def _is_list(cell: str) -> bool:
    """Such as "Solar and UVI" or "Inside Temp/Hum"."""
    parts = re.split(f"[/,+]|{_AND}", re.sub(r"[(\[].*", "", cell))
    return sum(bool(tags(part) & QUANTITIES.keys()) for part in parts) > 1


def _spread(line: Sequence[str], higher: Sequence[Sequence[str]], columns: Sequence[Column]) -> list[str]:
    """Merged cells leave a group's name over its first column only. It is copied to those that can belong to it."""
    spread, first = list(line), 0
    for place, cell in enumerate(line):
        if cell:
            first = place
        elif any(each[place] for each in higher):
            continue
        elif place and spread[place - 1] and _belongs(columns[place], line[first], columns[first:place]):
            spread[place] = line[first]
    return spread


def _belongs(column: Column, group: str, members: Sequence[Column]) -> bool:
    own, above = column.tags, tags(group)
    if not column.text or "time" in own | above or plain(column.text) in (plain(each.text) for each in members):
        return False
    if above & QUANTITIES.keys() and not _is_list(group):
        # "Daily" belongs under "Rainfall", but "Hum" does not belong under "Wind".
        measures = own & QUANTITIES.keys()
        return not (members[0].tags & {"other"} or measures - above or (not measures and unknown_words(column.text)))
    of_the_air = all(each.tags & {*_AIR, "other"} for each in (members[0], column))
    return of_the_air and not own & PLACES and bool(above & PLACES or (unknown_words(group) and not above))
