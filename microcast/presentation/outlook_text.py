"""An outlook as a chart, as text and as JSON."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.times import iso, midnight
from microcast.outlook.stored import Measured, Outlook, Point
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.charts.plot import Band, Line, Plot
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.formatting import Units, moment


def outlook_warnings(outlook: Outlook, settings: Settings, now: datetime) -> list[str]:
    """Today is the earliest that a fresh outlook can begin with, or this month."""
    today, first = now.astimezone(settings.site.timezone).date(), outlook.points[0].date
    if first >= (today.replace(day=1) if outlook.range == "year" else today):
        return []
    return [f"This outlook is old: it begins on {first}, where the readings behind it end. Run `microcast status`."]


def outlook_plot(outlook: Outlook, settings: Settings) -> Plot:
    units, zone = Units(settings.display.units), settings.site.timezone

    def trace(
        field: str, *, ahead: bool = True, measured: slice = slice(-1, None)
    ) -> tuple[list[datetime], list[float]]:
        """One stretch for each quantity, with a gap after it. Those ahead set out from the last measured value."""
        dots = []
        for quantity in dict.fromkeys(point.quantity for point in outlook.points):
            dots += [(past.date, past.temperature) for past in outlook.recent if past.quantity == quantity][measured]
            dots += [(p.date, getattr(p, field)) for p in outlook.points if ahead and p.quantity == quantity]
            dots.append((outlook.points[-1].date, math.nan))
        times = [midnight(day, zone) for day, _ in dots]
        return times, [units.convert("temperature", value) for _, value in dots]

    station = Line("station", "station", *trace("temperature", ahead=False, measured=slice(None)))
    usual = Line("climatology", "model", *trace("climatology", measured=slice(0)))
    ahead = Line("outlook", "microcast", *trace("temperature"), dashed=True)
    band = Band("80 % band", ahead.times, trace("low")[1], trace("high")[1])
    unit, freezing = units.unit("temperature").label, units.convert("temperature", 0)
    return Plot(
        min(*station.times, *ahead.times), ahead.times[-1], zone, unit, [usual, station, ahead], band, freezing=freezing
    )


def outlook_table(outlook: Outlook, settings: Settings, palette: Palette = TERMINAL) -> Table:
    units = Units(settings.display.units)
    table = Table(units.unit("temperature").label, box=None, pad_edge=False)
    for title, style in (("Outlook", palette.microcast), ("80 % band", palette.muted), ("Climatology", palette.model)):
        table.add_column(title, justify="right", style=style)
    for point in outlook.points:
        values = (point.temperature, point.low, point.high, point.climatology)
        value, low, high, usual = (units.number("temperature", value) for value in values)
        table.add_row(outlook.label(point), value, f"{low} to {high:>4}", usual)
    return table


def errors_table(metric: str, columns: Sequence[str], errors: Mapping[str, Mapping[str, float]], units: Units) -> Table:
    """Lay out `errors`, which holds each method's error in each column."""
    table = Table(f"{metric}, {units.unit('difference').label}", box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right")
    for method, row in errors.items():
        table.add_row(method, *(units.number("difference", row[column], digits=2) for column in columns))
    return table


def scores_table(outlook: Outlook, settings: Settings) -> Table:
    periods = {"All": outlook.scores, **outlook.seasons}
    errors = {method: {period: scores[method] for period, scores in periods.items()} for method in outlook.scores}
    return errors_table(outlook.metric, list(periods), errors, Units(settings.display.units))


def _credit(outlook: Outlook, settings: Settings) -> str:
    return (
        settings.credit if settings.site.simulated or settings.model_label in outlook.scores else settings.site.credit
    )


def render_outlook(outlook: Outlook, settings: Settings, now: datetime) -> Group:
    made = f"{outlook.title}, made {moment(outlook.made_at, settings.site.timezone)}"
    return Group(
        Text.assemble((settings.site.name, "bold"), f". {made}"),
        *(Text(warning, TERMINAL.warning) for warning in outlook_warnings(outlook, settings, now)),
        Text(f"{outlook.verdict}\n", "bold" if outlook.beats_climatology else TERMINAL.warning),
        Chart(outlook_plot(outlook, settings), height=14),
        "",
        outlook_table(outlook, settings),
        Text(f"\nMethod: {outlook.method}, the best from {outlook.validated_from} to {outlook.validated_to}:"),
        scores_table(outlook, settings),
        *(Text(note, TERMINAL.muted) for note in (*outlook.notes, _credit(outlook, settings)) if note),
    )


def outlook_json(outlook: Outlook, settings: Settings, now: datetime) -> dict[str, Any]:
    """Ready for `json.dumps`. Temperatures are in °C, and dates are local."""

    def value(point: Point | Measured) -> dict[str, Any]:
        return {"date": point.date.isoformat(), "quantity": point.quantity, "temperature": point.temperature}

    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "range": outlook.range,
        "made_at": iso(outlook.made_at),
        "points": [value(p) | {"low": p.low, "high": p.high, "climatology": p.climatology} for p in outlook.points],
        "recent": [value(past) for past in outlook.recent],
        "method": outlook.method,
        "weights": outlook.weights,
        "beats_climatology": outlook.beats_climatology,
        "verdict": outlook.verdict,
        "notes": list(outlook.notes),
        "metric": outlook.metric,
        "scores": outlook.scores,
        "seasons": outlook.seasons,
        "validated_from": outlook.validated_from.isoformat(),
        "validated_to": outlook.validated_to.isoformat(),
        "stale": bool(outlook_warnings(outlook, settings, now)),
        "credit": _credit(outlook, settings),
    }
