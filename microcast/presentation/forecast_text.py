"""An issued forecast in words and tables, always under the name and credit of the weather models that it read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.forecast import COVERAGE, Fault, Forecast, ForecastHour
from microcast.core.staleness import forecast_is_old
from microcast.core.text import percent, wrapped
from microcast.core.times import HOUR
from microcast.core.weather_models import listed
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.formatting import Clock, Units, ago
from microcast.presentation.tonight import Period, Risk, Tonight, periods, title, tonight

RUN_OLD_AFTER = 12 * HOUR
"""The slowest weather models publish every six hours, so by this age a run has been missed."""

_RISK_TONES: dict[Risk, str] = {
    "none": "good",
    "slight": "good",
    "possible": "warning",
    "likely": "bad",
    "measured": "bad",
}
"""The name of each risk's colour, in a palette and in the pages' styles."""

_SYMPTOMS: dict[Fault, str] = {
    "stuck": "has been stuck at one value",
    "indoors": "has read as if it were indoors",
    "implausible": "has read what no weather here explains",
}

LIKELY_RANGE = f"The likely range should hold {percent(COVERAGE)} of the readings."
UNCORRECTED = "* Rain in the hour before, and cloud, are the weather models' own: uncorrected."


class Column(NamedTuple):
    """A table's column, for the terminal and the page alike."""

    heading: str
    unit: str
    cells: list[str]
    role: str = ""
    """The name of its colour."""


def coming_hours(forecast: Forecast, now: datetime) -> list[ForecastHour]:
    return [hour for hour in forecast.hours if hour.valid_time > now]


def thinned(hours: Sequence[ForecastHour], most: int) -> list[ForecastHour]:
    """Keep at most `most` hours, by dropping every other one from the end. The coldest is always kept."""
    coldest = min(hours, key=lambda hour: hour.temperature, default=None)
    spare = [hour for hour in (*hours[-2::-2], *hours[::-2]) if hour is not coldest]
    return [hour for hour in hours if hour not in spare[: max(len(hours) - most, 0)]]


def forecast_warnings(forecast: Forecast, settings: Settings, now: datetime, *, remedies: bool = True) -> list[str]:
    """Why this forecast deserves less trust than usual. A page that others read does without the `remedies`."""
    found = []
    if forecast_is_old(forecast.issued_at, now):
        found.append((f"This forecast is old: issued {ago(now - forecast.issued_at)}.", "status"))
    if forecast.run_arrived_at and forecast.issued_at - forecast.run_arrived_at > RUN_OLD_AFTER:
        found.append((f"It rests on an old weather model run, from {ago(now - forecast.run_arrived_at)}.", "doctor"))
    if forecast.reference_missing:
        others = listed(map(settings.label_of, forecast.companions))
        missing = settings.label_of(forecast.weather_model)
        found.append((f"This goes on from {others} alone, since {missing} was missing.", "doctor"))
    if forecast.sensor_fault:
        found.append((sensor_fault_sentence(forecast, settings), ""))
    elif forecast.station_silent:
        found.append(("The station was silent, so this goes on without fresh readings.", "doctor"))
    return [f"{fault} Run `microcast {command}`." if remedies and command else fault for fault, command in found]


def sensor_fault_sentence(forecast: Forecast, settings: Settings) -> str:
    symptom = _SYMPTOMS[forecast.sensor_fault or "implausible"]
    since = Clock.of(settings).moment(forecast.sensor_fault_since or forecast.origin)
    return f"The thermometer {symptom} since {since}, so the forecast goes on without it."


def answer_tone(answer: Tonight, forecast: Forecast, now: datetime) -> str:
    """The name of the answer's colour. One that is old, or ends before dawn, must not look like an all-clear."""
    is_doubtful = not answer.night or answer.night.until or forecast_is_old(forecast.issued_at, now)
    tone = _RISK_TONES[answer.risk]
    return "warning" if is_doubtful and tone == "good" else tone


def forecast_credit(forecast: Forecast, settings: Settings) -> str:
    return settings.credit_for([forecast.weather_model, *forecast.companions])


def short_label(settings: Settings, model: str | None = None) -> str:
    """A weather model's name for a narrow column. By default it is the configured one's."""
    return settings.label_of(model or settings.forecast.model).replace("simulated ", "sim ")


def _numbers(quantity: str, values: Sequence[float | None], units: Units, *, signed: bool = False) -> list[str]:
    return [units.number(quantity, math.nan if value is None else value, signed=signed) for value in values]


def _temperature_columns(rows: Sequence[Sequence[float | None]], model: str | None, settings: Settings) -> list[Column]:
    """Each row has the fields of an `Estimate`."""
    units = Units.of(settings)
    values, lows, highs, raw = (_numbers("temperature", [row[n] for row in rows], units) for n in range(4))
    widest, unit = max(map(len, highs), default=0), units.unit("temperature").label
    ranges = [f"{low} to {high:>{widest}}" for low, high in zip(lows, highs, strict=True)]
    return [
        Column("microcast", unit, values, "microcast"),
        Column("Likely range", unit, ranges, "muted"),
        Column(short_label(settings, model), unit, raw, "model"),
    ]


def hour_columns(hours: Sequence[ForecastHour], model: str | None, settings: Settings) -> list[Column]:
    """The temperature's three columns, and one for each other quantity that the forecast has."""
    units = Units.of(settings)
    others = (
        ("Humidity", "humidity", [hour.humidity and hour.humidity.value for hour in hours]),
        ("Dew point", "temperature", [hour.dew_point and hour.dew_point.value for hour in hours]),
        ("Wind", "wind_speed", [hour.wind_speed and hour.wind_speed.value for hour in hours]),
        ("Rain*", "rain", [hour.rain for hour in hours]),
        ("Cloud*", "cloud_cover", [hour.cloud_cover for hour in hours]),
    )
    return _temperature_columns([hour.estimate for hour in hours], model, settings) + [
        Column(heading, units.unit(quantity).label, _numbers(quantity, values, units))
        for heading, quantity, values in others
        if any(value is not None for value in values)
    ]


def hour_notes(columns: Sequence[Column]) -> list[str]:
    return [LIKELY_RANGE, *[UNCORRECTED] * any(column.heading.endswith("*") for column in columns)]


def _period_columns(found: Sequence[Period], model: str, settings: Settings) -> list[Column]:
    """The temperature's three columns, when it is expected, and the chance of frost or heat."""
    clock, threshold = Clock.of(settings), Units.of(settings).threshold

    def chance(period: Period) -> str:
        side = f"{'below' if period.kind == 'low' else 'above'} {threshold(period.chance.threshold)}"
        return {"none": "", "measured": f"was {side}"}.get(period.chance.risk, f"{period.chance.percent} % {side}")

    return [
        *_temperature_columns([period.estimate for period in found], model, settings),
        Column("Around", "", [clock.time(period.time) if period.time else "so far" for period in found]),
        Column("Chance", "", list(map(chance, found))),
    ]


def _table(corner: str, columns: Sequence[Column], palette: Palette, gap: int = 2) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, gap))
    table.add_column(corner, no_wrap=True)
    for column in columns:
        style = getattr(palette, column.role) if column.role else ""
        table.add_column(Text(column.heading), justify="right", style=style, header_style=f"bold {style}", no_wrap=True)
    return table


def forecast_table(
    hours: Sequence[ForecastHour],
    settings: Settings,
    palette: Palette = TERMINAL,
    *,
    narrow: bool = False,
    model: str | None = None,
) -> Table:
    """The temperature alone, against the weather model. `model` is the forecast's own."""
    changes = [None if hour.raw is None else hour.temperature - hour.raw for hour in hours]
    ours, ranges, theirs, *_ = hour_columns(hours, model, settings)
    change = Column(f"vs {theirs.heading}", "", _numbers("difference", changes, Units.of(settings), signed=True))
    columns = [ours, theirs] if narrow else [ours, ranges, theirs, change]
    table = _table(ours.unit, columns, palette, 1 if narrow else 2)
    for row, hour in enumerate(hours):
        table.add_row(Clock.of(settings).time(hour.valid_time), *(column.cells[row] for column in columns))
    return table


def _periods_table(found: Sequence[Period], model: str, settings: Settings) -> Table:
    columns = [column for column in _period_columns(found, model, settings) if any(column.cells)]
    table = _table(columns[0].unit, columns, TERMINAL, 1)
    table.columns[0].no_wrap = False
    for row, period in enumerate(found):
        table.add_row(f"{title(period, settings)}, {period.kind}", *(column.cells[row] for column in columns))
    return table


def _hours_table(hours: Sequence[ForecastHour], columns: Sequence[Column], clock: Clock) -> Table:
    """Headings are stacked, so that every column fits into 80 characters."""

    def stacked(column: Column) -> Column:
        words = column.heading.split(" ", 1) if len(column.heading) > max(map(len, column.cells)) else [column.heading]
        return column._replace(heading="\n".join([*words, column.unit]))

    table, day = _table("", list(map(stacked, columns)), TERMINAL, 1 if len(columns) > 6 else 2), ""
    for row, hour in enumerate(hours):
        if day != (day := clock.day(hour.valid_time)):
            table.add_row(Text(day, "bold"))
        table.add_row(clock.time(hour.valid_time), *(column.cells[row] for column in columns))
    return table


@dataclass(frozen=True)
class _Prose:
    text: str
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        yield Text(wrapped(self.text, options.max_width), self.style)


def render_answer(forecast: Forecast, settings: Settings, now: datetime) -> Group:
    """Tonight and the day after it, and any reason to doubt them."""
    answer = tonight(forecast, settings, now)
    colour = getattr(TERMINAL, answer_tone(answer, forecast, now))
    return Group(
        _Prose(f"{answer.night_sentence}.", f"bold {colour}"),
        *([_Prose(f"{answer.day_sentence}.")] if answer.day else []),
        *(_Prose(warning, TERMINAL.warning) for warning in forecast_warnings(forecast, settings, now)),
    )


def render_forecast(forecast: Forecast, settings: Settings, now: datetime) -> Group:
    clock, hours = Clock.of(settings), coming_hours(forecast, now)
    issued = f"issued {clock.moment(forecast.issued_at)} ({ago(now - forecast.issued_at)})"
    parts: list[RenderableType] = [
        render_answer(forecast, settings, now),
        "",
        _Prose(f"{settings.site.name}, {issued}"),
    ]
    if found := periods(forecast, settings, now):
        parts += ["", _periods_table(found, forecast.weather_model, settings)]
    notes = [f"Method: {forecast.method}.", forecast_credit(forecast, settings)]
    if hours:
        columns = hour_columns(hours, forecast.weather_model, settings)
        parts += ["", _hours_table(hours, columns, clock)]
        notes[:0] = hour_notes(columns)
    return Group(*parts, "", *(_Prose(note, TERMINAL.muted) for note in notes))
