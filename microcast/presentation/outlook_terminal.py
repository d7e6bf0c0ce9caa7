"""An outlook laid out for a terminal: its chart and its tables."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.text import DASH, count, percent
from microcast.core.times import DAY, midnight
from microcast.outlook.issued import DayAheadScore
from microcast.outlook.stored import Outlook, Point, Quantity
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.charts.plot import Label, Line, Plot, ShadedBand
from microcast.presentation.charts.plots import LIKELY_RANGE
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.formatting import Clock, Units, weekday_and_date
from microcast.presentation.outlook_text import (
    outlook_credit,
    outlook_headline,
    outlook_notes,
    outlook_title,
    outlook_warnings,
)

_QUANTITIES: dict[Quantity, str] = {"mean": "mean", "min": "low", "max": "high"}
_METHODS = {
    "served": "microcast",
    "climatology": "normal",
    "persistence": "same as before",
    "weather models": "weather models, corrected",
}

_METRICS = {"MAE": "Typical miss (MAE)", "RMSE": "Miss, large ones counting more (RMSE)"}

_ROWS_FOR_THE_NORMAL = 14
"""A lower chart has no room for a third pair of lines."""


def outlook_plot(outlook: Outlook, settings: Settings, height: int) -> Plot:
    units, zone, points = Units.of(settings), settings.site.timezone, (*outlook.points, *outlook.lows)
    quantities = dict.fromkeys(point.quantity for point in points)

    def trace(field: str | None, measured: slice = slice(0)) -> tuple[list[datetime], list[float]]:
        """One stretch for each quantity, with a gap after it."""
        dots = []
        for quantity in quantities:
            dots += [(past.date, past.temperature) for past in outlook.recent if past.quantity == quantity][measured]
            ahead = [(p.date, getattr(p, field)) for p in points if field and p.quantity == quantity]
            if len(ahead) == 1 and measured == slice(0):
                # A single dot would hardly show, so it becomes a level line from the day before.
                dots.append((ahead[0][0] - DAY, ahead[0][1]))
            dots += ahead
            dots.append((points[-1].date, math.nan))
        values = [math.nan if value is None else units.convert("temperature", value) for _, value in dots]
        return [midnight(day, zone) for day, _ in dots], values

    # The outlook sets out from the last measured value.
    last = slice(-1, None)
    ahead = Line("outlook", "microcast", *trace("temperature", last), dashed=True)
    lines = [Line("measured", "station", *trace(None, slice(None))), ahead]
    if outlook.weather_models:
        lines.insert(0, Line(_model_label(outlook, settings), "model", *trace("raw")))
    if _has_normal(outlook) and (height >= _ROWS_FOR_THE_NORMAL or not outlook.weather_models):
        lines.insert(0, Line("normal", "muted", *trace("climatology")))
    ends = {point.quantity: point for point in points}
    labels = [
        Label(_QUANTITIES[quantity], units.convert("temperature", point.temperature))
        for quantity, point in ends.items()
    ]
    start = min(time for line in lines for time in line.times)
    return Plot(
        start,
        ahead.times[-1],
        zone,
        units.unit("temperature").label,
        lines,
        ShadedBand("likely range", ahead.times, trace("low", last)[1], trace("high", last)[1]),
        freezing=units.convert("temperature", 0),
        twelve_hours=Clock.of(settings).twelve_hours,
        labels=labels,
    )


def outlook_table(outlook: Outlook, settings: Settings, palette: Palette = TERMINAL) -> Table:
    if outlook.lows:
        return _days_table(outlook, settings, palette)
    units, threshold = Units.of(settings), settings.alerts.frost_thresholds[0]

    def degrees(value: float | None) -> str:
        return DASH if value is None else units.number("temperature", value)

    table = Table(units.unit("temperature").label, box=None, pad_edge=False)
    columns: dict[str, tuple[str, list[str]]] = {
        "Outlook": (palette.microcast, [degrees(point.temperature) for point in outlook.points]),
        LIKELY_RANGE: (
            palette.muted,
            [f"{degrees(point.low)} to {degrees(point.high):>4}" for point in outlook.points],
        ),
    }
    if outlook.range == "day":
        chances = [f"{point.percent_below(threshold)} %" * (point.quantity == "min") for point in outlook.points]
        columns[f"Below {units.threshold(threshold)}"] = (palette.frost, chances)
    if outlook.weather_models:
        columns[_model_label(outlook, settings)] = (palette.model, [degrees(point.raw) for point in outlook.points])
    if _has_normal(outlook):
        columns["Normal"] = (palette.muted, [degrees(point.climatology) for point in outlook.points])
    for title, (style, _) in columns.items():
        table.add_column(Text(title), justify="right", style=style)
    for point, *cells in zip(outlook.points, *(cells for _, cells in columns.values()), strict=True):
        names = {
            "day": _QUANTITIES[point.quantity].title(),
            "weeks": weekday_and_date(point.date),
            "year": f"{point.date:%b %Y}",
        }
        table.add_row(names[outlook.range], *cells)
    return table


def _days_table(outlook: Outlook, settings: Settings, palette: Palette) -> Table:
    """All but the outlook itself is in whole degrees, so that it fits 80 columns."""
    units, threshold = Units.of(settings), settings.alerts.frost_thresholds[0]

    def pair(first: float | None, second: float | None) -> str:
        one, two = (DASH if each is None else units.number("temperature", each, digits=0) for each in (first, second))
        return f"{one} / {two:>2}"

    def figure(point: Point) -> tuple[str, str]:
        value, low, high = (units.convert("temperature", each) for each in point.estimate[:3])
        # A narrow range is rounded outwards, so that it still holds the figure.
        likely = f"{min(round(low), math.floor(value))} to {max(round(high), math.ceil(value)):>2}"
        band = "measured" if point.source == "measured" else likely
        return units.number("temperature", point.temperature), band

    table = Table(units.unit("temperature").label, box=None, pad_edge=False)
    likely, model = ("Likely\n(80 %)", palette.muted), _model_label(outlook, settings).replace(" ", "\n")
    columns = [("Low", palette.microcast), likely, (f"Below\n{units.threshold(threshold)}", "")]
    columns += [("High", palette.microcast), likely, (model, palette.model), ("Normal", palette.muted)]
    shown = len(columns) - (not _has_normal(outlook))
    for title, style in columns[:shown]:
        table.add_column(title, justify="right", style=style, no_wrap=True)
    for low, high in zip(outlook.lows, outlook.points, strict=True):
        chance = low.percent_below(threshold)
        frost = Text(
            f"{chance} %", f"bold {palette.frost}" if chance >= settings.alerts.chance_percent else palette.muted
        )
        others = pair(low.raw, high.raw), pair(low.climatology, high.climatology)
        cells: list[RenderableType] = [*figure(low), frost, *figure(high), *others]
        table.add_row(weekday_and_date(high.date), *cells[:shown])
    return table


def methods_table(columns: Sequence[str], errors: Mapping[str, Mapping[str, float]], units: Units) -> Table:
    """Lay out `errors`, which holds each method's error in each column."""
    table = Table(units.unit("difference").label, box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right")
    for method, row in errors.items():
        cells = (units.number("difference", row.get(column, math.nan), digits=2) for column in columns)
        table.add_row(Text(_METHODS.get(method, method)), *cells)
    return table


def scores_section(outlook: Outlook, issued: Sequence[DayAheadScore], settings: Settings) -> list[RenderableType]:
    """How the outlooks that were issued have done, and then each method on the stored past."""
    units, parts = Units.of(settings), list[RenderableType]()
    if issued and outlook.range == "weeks":
        days = count(max(score.days for score in issued), "day")
        parts += [Text(f"\nOutlooks as issued, on up to {days}. {_METRICS['MAE']}:"), _issued_table(issued, units)]
    if outlook.scores:
        periods = {"All": outlook.scores, **outlook.seasons}
        errors = {
            method: {period: scores[method] for period, scores in periods.items() if method in scores}
            for method in outlook.scores
        }
        tried = f"\nEach method{' on the highs' * bool(outlook.lows)}, replayed"
        tried += f" from {outlook.validated_from} to {outlook.validated_to}."
        parts += [Text(f"{tried} {_METRICS[outlook.metric]}:"), methods_table(list(periods), errors, units)]
    return parts


def _issued_table(issued: Sequence[DayAheadScore], units: Units) -> Table:
    table = Table("Days ahead", box=None, padding=(0, 0, 0, 1), pad_edge=False)
    for score in issued:
        table.add_column(str(score.days_ahead), justify="right")
    for name in ("microcast", "model", "normal"):
        if any(math.isfinite(getattr(score, name)) for score in issued):
            cells = (units.number("difference", getattr(score, name)) for score in issued)
            table.add_row(f"{name}, {units.unit('difference').label}", *cells)
    table.add_row("in range, %", *(percent(score.band_held).removesuffix(" %") for score in issued))
    return table


def render_outlook(outlook: Outlook, issued: Sequence[DayAheadScore], settings: Settings, now: datetime) -> Group:
    made, height = f"{outlook_title(outlook)}, made {Clock.of(settings).moment(outlook.made_at)}", 16
    return Group(
        Text.assemble((settings.site.name, "bold"), f". {made}"),
        *(Text(warning, TERMINAL.warning) for warning in outlook_warnings(outlook, settings, now)),
        *(Text(headline, "bold") for headline in [outlook_headline(outlook, settings)] if headline),
        "",
        Chart(outlook_plot(outlook, settings, height), height),
        "",
        outlook_table(outlook, settings),
        Text(f"\n{outlook.verdict}", "bold" if outlook.beats_climatology else TERMINAL.warning),
        Text(" ".join(outlook_notes(outlook))),
        *scores_section(outlook, issued, settings),
        Text(f"\n{outlook_credit(outlook, settings)}".rstrip(), TERMINAL.muted),
    )


def _model_label(outlook: Outlook, settings: Settings) -> str:
    return settings.label_of(outlook.weather_models[0]) if outlook.weather_models else ""


def _has_normal(outlook: Outlook) -> bool:
    return outlook.points[0].climatology is not None
