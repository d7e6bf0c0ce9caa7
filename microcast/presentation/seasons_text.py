"""The garden's seasons as sentences, tables and charts."""

from dataclasses import dataclass
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.text import DASH, count
from microcast.core.times import DAY, midnight
from microcast.outlook.seasons import (
    CHILL_RANGE,
    YEARS_FOR_SAFE_DATES,
    Count,
    FrostDate,
    FrostHabit,
    RecordKind,
    Seasons,
    Year,
)
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.charts.plot import Line, Plot
from microcast.presentation.formatting import Units, day_and_month

COUNTS: dict[Count, str] = {
    "frost_nights": "Frost nights",
    "chill_hours": "Chill hours",
    "degree_days": "Growing degree days",
}
_RECORDS: dict[RecordKind, tuple[str, str]] = {
    "coldest": ("Coldest", "temperature"),
    "hottest": ("Hottest", "temperature"),
    "warmest_night": ("Warmest night's low", "temperature"),
    "coldest_day": ("Coldest day's high", "temperature"),
    "wettest_day": ("Wettest day", "rain"),
    "strongest_gust": ("Strongest gust", "wind_speed"),
}
_GAPS, _OPEN = "*", "…"


@dataclass(frozen=True)
class SeasonsText:
    """The words and cells that the app and each form of the report lay out."""

    seasons: Seasons
    settings: Settings

    HEADINGS: ClassVar = (
        *("Summer", "Last frost", "First frost", "Frost-free days", "Degree days"),
        *("Winter", "Frost nights", "Chill hours"),
    )

    @property
    def units(self) -> Units:
        return Units.of(self.settings)

    @property
    def title(self) -> str:
        return f"Seasons, with frost below {self.units.threshold(self.seasons.frost_below)}"

    @property
    def records_title(self) -> str:
        return f"Records since {day_and_month(self.seasons.first_day, year=True)}"

    def findings(self) -> dict[str, str]:
        findings = {
            "Last spring frost": _habit(self.seasons.spring, "after", "latest"),
            "First autumn frost": _habit(self.seasons.autumn, "before", "earliest"),
        }
        for name, heading in COUNTS.items():
            if year := self.seasons.latest(name):
                findings[heading] = self._comparison(name, year)
        return findings

    def _comparison(self, name: Count, year: Year) -> str:
        total = year.totals[name]
        words = f"{self._amount(name, total.value)}{' so far' * total.open} in {year.label(name)}"
        if total.missing_days:
            words += f" ({count(total.missing_days, 'day')} missing)"
        if total.usual is None:
            return words
        when = " on the same days" if total.missing_days else " by now" if total.open else ""
        return f"{words}; usually {self._amount(name, total.usual)}{when}"

    def _amount(self, name: Count, value: float) -> str:
        return f"{self._converted(name, value):,.0f}"

    def _converted(self, name: Count, value: float) -> float:
        return self.units.convert("difference", value) if name == "degree_days" else value

    def rows(self) -> list[list[str]]:
        """The cells under HEADINGS. Each figure ends in its mark or a space, so that the digits line up."""
        return [
            [
                year.summer,
                _frost(year.last_frost),
                _frost(year.first_frost),
                _marked(DASH if year.frost_free_days is None else str(year.frost_free_days)),
                self._total("degree_days", year),
                year.winter,
                self._total("frost_nights", year),
                self._total("chill_hours", year),
            ]
            for year in self.seasons.years
        ]

    def _total(self, name: Count, year: Year) -> str:
        total = year.totals.get(name)
        return _marked(self._amount(name, total.value), total.missing_days > 0, total.open) if total else _marked(DASH)

    def records(self) -> list[tuple[str, str, str]]:
        """Each record's name, value and date."""
        return [
            (_RECORDS[kind][0], self.units.format(_RECORDS[kind][1], value), day_and_month(day, year=True))
            for kind, (value, day) in self.seasons.records.items()
        ]

    def key(self) -> str:
        degrees, cells = self.units.threshold, "".join(cell for row in self.rows() for cell in row)
        marks = {_GAPS: "Readings are missing, so there may have been more.", _OPEN: "So far."}
        meanings = [f"{mark} {meaning}" for mark, meaning in marks.items() if mark in cells]
        months = "April to August" if self.settings.site.latitude < 0 else "October to February"
        meanings.append(
            f"Degree days count warmth above {degrees(self.seasons.growing_base)}. Chill hours are those at "
            f"{degrees(CHILL_RANGE[0])} to {degrees(CHILL_RANGE[1])}, from {months}."
        )
        return " ".join(meanings)

    def plot(self, name: Count) -> Plot | None:
        """The latest season's count as it grew, beside the usual one."""
        year, zone = self.seasons.latest(name), self.settings.site.timezone
        if year is None or len((total := year.totals[name]).running) < 2:
            return None
        times = [midnight(total.start + n * DAY, zone) for n in range(len(total.running))]
        lines = [Line(year.label(name), "microcast", times, [self._converted(name, each) for each in total.running])]
        if total.usual_running is not None:
            lines.insert(0, Line("usual", "model", times, [self._converted(name, n) for n in total.usual_running]))
        return Plot(times[0], times[-1], zone, "", lines)


def _marked(text: str, gaps: bool = False, is_open: bool = False) -> str:
    return text + (_GAPS if gaps else _OPEN if is_open else " ")


def _frost(frost: FrostDate | None) -> str:
    if frost is None:
        return _marked(DASH)
    return _marked(day_and_month(frost.date) if frost.date else "none", frost.gaps, frost.open)


def _habit(habit: FrostHabit, side: str, furthest: str) -> str:
    extreme = f"{furthest} {day_and_month(habit.extreme, year=True)}" if habit.extreme else "none measured"
    if habit.years >= YEARS_FOR_SAFE_DATES:
        safe = f"safe {side} {day_and_month(habit.safe)}" if habit.safe else "none"
        usual = f"usually {day_and_month(habit.usual)}; " if habit.usual else ""
        return f"{safe} in 9 years of 10; {usual}{extreme}"
    usual = f"usually {day_and_month(habit.usual)}; " if habit.usual and habit.years >= 3 else ""
    return f"{usual}{extreme}; a safe date needs {count(YEARS_FOR_SAFE_DATES - habit.years, 'more year')}"


def findings_table(text: SeasonsText) -> Table:
    table = Table.grid(padding=(0, 2))
    for heading, finding in text.findings().items():
        table.add_row(Text(heading, "bold"), Text(finding))
    return table


def years_table(text: SeasonsText, palette: Palette = TERMINAL, *, wide: bool = False) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in text.HEADINGS:
        is_label = heading in ("Summer", "Winter")
        lines = [heading] if wide else heading.rsplit(" ", 1)
        table.add_column("\n".join(lines), justify="left" if is_label else "right", style="bold" if is_label else "")
    for row in text.rows():
        table.add_row(*(Text(cell, palette.warning if cell.endswith(_GAPS) else "") for cell in row))
    return table


def records_table(text: SeasonsText, palette: Palette = TERMINAL, *, columns: int = 1) -> Table:
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left") * columns:
        table.add_column(justify=justify)
    cells = [(name, value, Text(f"{day:>11}    ", palette.muted)) for name, value, day in text.records()]
    for first in range(0, len(cells), columns):
        table.add_row(*(cell for record in cells[first : first + columns] for cell in record))
    return table


def seasons_section(seasons: Seasons | None, settings: Settings) -> list[RenderableType]:
    """For the report as text. It is empty without readings."""
    if seasons is None:
        return []
    text = SeasonsText(seasons, settings)
    years = Group(years_table(text), Text(text.key(), TERMINAL.muted))
    records = Group(Text(text.records_title, "bold"), records_table(text))
    return ["", Text(text.title, "bold"), findings_table(text), "", years, "", records]
