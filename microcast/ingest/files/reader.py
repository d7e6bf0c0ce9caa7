"""One file, of any format, as metric readings in UTC."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from microcast.core.series import Floats, Mask, Series
from microcast.core.units import conversion, to_metric
from microcast.ingest.files import weewx
from microcast.ingest.files.cells import parse_numbers
from microcast.ingest.files.columns import column_rank, column_tags, find_candidates, infer_units, written_unit
from microcast.ingest.files.declaration import Format
from microcast.ingest.files.formats import recognise
from microcast.ingest.files.options import AmbiguousError, ImportOptions, UnusableFileError
from microcast.ingest.files.plausibility import (
    check_readings,
    daily_summaries,
    is_running_total,
    shows_weather,
    stray_stamps,
)
from microcast.ingest.files.stamps import StampReader, find_time_columns, zone_in_title
from microcast.ingest.files.table import Progress, Table


@dataclass
class Parsed:
    """`sources` names each variable's column and unit. `skipped` counts rows by the reason."""

    format: str
    readings: Series
    strays: Series = field(default_factory=Series)
    sources: dict[str, str] = field(default_factory=dict)
    unused: Sequence[str] = ()
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def read_file(path: Path, options: ImportOptions, site_zone: ZoneInfo, now: datetime, progress: Progress) -> Parsed:
    if weewx.is_archive(path):
        return Parsed("WeeWX", weewx.read_whole_archive(path))
    declared, table = recognise(Table(path, progress))
    return _TableFile(table, declared, options).read(site_zone, now)


class _TableFile:
    def __init__(self, table: Table, declared: Format, options: ImportOptions) -> None:
        self._table, self._declared, self._options = table, declared, options
        self._parsed = Parsed(declared.name, Series())
        self._stamps = StampReader(find_time_columns(table))
        self._candidates = find_candidates(table, declared, options.columns, self._stamps.source.columns)

    def read(self, site_zone: ZoneInfo, now: datetime) -> Parsed:
        table, declared, options, parsed = self._table, self._declared, self._options, self._parsed
        columns, marked = self._read_columns()
        places = self._choose(columns)
        values = self._in_metric({name: columns[place] for name, place in places.items()}, places, str(site_zone))
        del columns
        filled = np.logical_or.reduce([~np.isnan(column) for column in values.values()])
        zone = options.zone or self._stamps.source.zone or zone_in_title(table) or declared.zone
        orders = [options.date_order] if options.date_order else declared.date_orders
        time = self._stamps.finish(filled, orders, zone or site_zone, now.date(), certain=zone is not None)
        if self._stamps.used_zone:
            parsed.sources["time"] = str(zone or site_zone)

        dated = ~np.isnat(time)
        if not dated.any():
            raise UnusableFileError("None of its dates can be read.", "Check --date-order, if you gave it.")
        rows = np.flatnonzero(filled)[dated]
        readings = Series(time[dated], {name: values.pop(name)[rows] for name in list(values)})
        check_readings(readings)
        self._check_outdoors(readings, places.get("temperature"))
        stray = stray_stamps(readings.time) | marked[rows]
        parsed.readings, parsed.strays = (readings.take(~stray) if stray.any() else readings), readings.take(stray)
        parsed.skipped += Counter(
            {
                "broken": table.broken_lines,
                "without values": int((~filled).sum()),
                "without a time": int((~dated).sum()),
            }
        )
        used = {*places.values(), *self._stamps.source.columns}
        parsed.unused = [str(column) for place, column in enumerate(table.columns) if place not in used and column.name]
        return parsed

    def _read_columns(self) -> tuple[dict[int, Floats], Mask]:
        """The numbers of every candidate column, and the rows that the file itself marks as stray."""
        table, marker = self._table, self._declared.stray_marker(self._table)
        variables = {place: variable for variable, places in self._candidates.items() for place in places}
        blocks: dict[int, list[Floats]] = {place: [] for place in variables}
        marked: list[Mask] = []
        codes = unreadable = 0
        for block in table.blocks([*variables, *self._stamps.source.columns, *marker]):
            self._stamps.add(block)
            for place, variable in variables.items():
                numbers = parse_numbers(block[place], variable, table.decimal_mark)
                coded = numbers.is_in(list(self._declared.no_value)).fill_null(False)
                codes += int(coded.sum())
                unreadable += int(block[place].filter(numbers.is_null()).str.contains(r"\d").sum())
                blocks[place].append(numbers.set(coded, None).clip(-1e30, 1e30).to_numpy().astype(np.float32))
            marks = [block[place].str.contains(word).fill_null(False).to_numpy() for place, word in marker.items()]
            marked.append(marks[0] if marks else np.zeros(len(block[self._stamps.source.columns[0]]), bool))
        if not marked:
            raise UnusableFileError("All its lines are broken.", "Export it again.")
        if unreadable:
            self._parsed.notes.append(f"Cells that are not numbers were left out: {unreadable:,}.")
        if codes:
            self._parsed.notes.append(f"Codes for no value, such as -9999, were left out: {codes:,}.")
        return {place: np.concatenate(blocks.pop(place)) for place in variables}, np.concatenate(marked)

    def _choose(self, columns: Mapping[int, Floats]) -> dict[str, int]:
        filled = {
            variable: [place for place in places if not np.isnan(columns[place]).all()]
            for variable, places in self._candidates.items()
        }
        if filled.get("temperature"):
            self._check_unambiguous(filled["temperature"], self._candidates["temperature"][0], columns)
        places = {variable: found[0] for variable, found in filled.items() if found}
        found_rain = "rain" in places and not {"rain", "rain_counter"} & self._options.columns.keys()
        undeclared = found_rain and "rain" not in self._declared.variables.values()
        if undeclared and (self._declared.daily_rain or is_running_total(columns[places["rain"]])):
            places.setdefault("rain_counter", places.pop("rain"))
        return places

    def _check_unambiguous(self, places: Sequence[int], surest: int, columns: Mapping[int, Floats]) -> None:
        """Ask when two temperatures that differ have equal claims, or when the one called outdoor is empty."""
        table = self._table
        ranks = {place: column_rank(table.columns[place], "temperature") for place in (*places, surest)}
        rivals = [place for place in places if ranks[place] == ranks[places[0]]]
        first, *others = (
            to_metric("temperature", self._unit("temperature", place) or "°C", columns[place]) for place in rivals
        )
        if ranks[surest][0] < ranks[places[0]][0]:
            raise self._which_column("Its outdoor temperature is empty, and the others may be indoors.", places)
        if any(np.mean(np.abs(other - first) > 1) > 0.1 or np.isnan(other - first).all() for other in others):
            raise self._which_column("It has several temperatures, and does not say which is the outdoor one.", rivals)

    def _check_outdoors(self, readings: Series, place: int | None) -> None:
        if place is None or not self._declared.mostly_indoors or "temperature" in self._options.columns:
            return
        if "outdoor" not in column_tags(self._table.columns[place]) and not shows_weather(readings):
            raise self._which_column("Its temperature may be that of a room.", [place])

    def _which_column(self, cause: str, places: Sequence[int]) -> AmbiguousError:
        choices = {f"temperature={place + 1}": str(self._table.columns[place]) for place in places}
        if self._declared.mostly_indoors:
            choices = {f"temperature={name}": "" for name in choices.values()}
        return AmbiguousError(cause, "--column", choices)

    def _unit(self, variable: str, place: int) -> str | None:
        """What the file says comes before --unit, which in a folder may be meant for other files."""
        written = written_unit(self._table, place, variable)
        return written or self._options.units.get(variable) or self._declared.units.get(variable)

    def _in_metric(self, values: Mapping[str, Floats], places: Mapping[str, int], site_zone: str) -> dict[str, Floats]:
        known = {variable: unit for variable, place in places.items() if (unit := self._unit(variable, place))}
        units = infer_units(self._table, values, known, site_zone)
        metric = {}
        for variable, place in places.items():
            column, unit = self._table.columns[place], units.get(variable)
            if unit is None:
                flag = f"--unit {variable.split('_')[0]}=UNIT"
                self._parsed.notes.append(
                    f'"{column}" was left out because it has no unit. To add it, repeat with {flag}.'
                )
            elif conversion(variable, unit) is None:
                self._parsed.notes.append(f'"{column}" was left out because {unit} cannot be converted.')
            else:
                metric[variable] = to_metric(variable, unit, values[variable])
                self._parsed.sources[variable] = f'"{column}" in {unit}'
        if not metric:
            raise self._nothing_usable()
        return metric

    def _nothing_usable(self) -> UnusableFileError:
        if any({"temperature", "high"} <= column_tags(column) for column in self._table.columns):
            return daily_summaries()
        return no_temperature([str(column) for column in self._table.columns])


def no_temperature(columns: Sequence[str]) -> UnusableFileError:
    names = ", ".join(filter(None, columns))
    return UnusableFileError(
        f"It has no outdoor temperature{f' among: {names[:300]}' if names else ', or no header that names one'}.",
        "If a column does hold it, add --column temperature=NAME or its number.",
    )
