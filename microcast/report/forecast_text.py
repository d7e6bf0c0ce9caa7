"""An issued forecast in words, as a table and as JSON."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.display import Units, ago, clock, moment, percent
from microcast.issued import Forecast, ForecastHour
from microcast.report.palette import TERMINAL, Palette
from microcast.times import HOUR, iso

STALE_AFTER = 2 * HOUR
"""A forecast is issued every hour, so by now one has been missed."""

_FROST_WORTH_NAMING = 0.05


def is_stale(forecast: Forecast, now: datetime) -> bool:
    return now - forecast.issued_at > STALE_AFTER


def coming_hours(forecast: Forecast, now: datetime) -> list[ForecastHour]:
    return [hour for hour in forecast.hours if hour.valid_time > now]


def forecast_sentence(forecast: Forecast, settings: Settings, now: datetime) -> str:
    """Such as "Low -1.2 °C at 06:00, 2.1 °C colder than ICON-D2; frost 80 %"."""
    hours = coming_hours(forecast, now)
    if not hours:
        return "This forecast has run out"
    units = Units(settings.display.units)
    low, high = (extreme(hours, key=lambda hour: hour.temperature) for extreme in (min, max))
    frost = forecast.frost_probability >= _FROST_WORTH_NAMING
    # The news is whichever extreme lies further from the next hour, unless there may be frost.
    warming = high.temperature + low.temperature > 2 * hours[0].temperature
    name, hour = ("High", high) if warming and not frost else ("Low", low)
    difference = hour.temperature - hour.raw
    comparison = f"{units.difference(abs(difference))} {'warmer' if difference > 0 else 'colder'} than"
    return (
        f"{name} {units.temperature(hour.temperature)} at {clock(hour.valid_time, settings.site.timezone)}, "
        f"{comparison if abs(difference) >= 0.05 else 'the same as'} {settings.model_label}"
        + (f"; frost {percent(forecast.frost_probability)}" if frost else "")
    )


def forecast_warnings(forecast: Forecast, settings: Settings, now: datetime) -> list[str]:
    warnings = []
    if is_stale(forecast, now):
        warnings.append(f"This forecast is old: issued {ago(now - forecast.issued_at)}. Run `microcast status`.")
    if forecast.station_silent:
        warnings.append(f"The station was silent, so this goes on from {settings.model_label}. Run `microcast doctor`.")
    return warnings


def forecast_table(forecast: Forecast, settings: Settings, palette: Palette = TERMINAL) -> Table:
    units = Units(settings.display.units)
    table = Table(box=None, pad_edge=False)
    table.add_column(units.unit("temperature").label)
    table.add_column("microcast", justify="right", style=palette.microcast)
    table.add_column("80 % band", justify="right", style=palette.muted)
    table.add_column(settings.model_label, justify="right", style=palette.model)
    table.add_column("Difference", justify="right")
    for hour in forecast.hours:
        ours, low, high, raw = (
            units.number("temperature", value) for value in (hour.temperature, hour.low, hour.high, hour.raw)
        )
        difference = units.number("difference", hour.temperature - hour.raw, signed=True)
        table.add_row(clock(hour.valid_time, settings.site.timezone), ours, f"{low} to {high:>4}", raw, difference)
    return table


def render_forecast(forecast: Forecast, settings: Settings, now: datetime) -> Group:
    issued = f"issued {moment(forecast.issued_at, settings.site.timezone)} ({ago(now - forecast.issued_at)})"
    return Group(
        Text.assemble((settings.site.name, "bold"), f", {issued}"),
        *(Text(warning, TERMINAL.warning) for warning in forecast_warnings(forecast, settings, now)),
        Text(f"{forecast_sentence(forecast, settings, now)}.\n", "bold"),
        forecast_table(forecast, settings),
        Text(f"\nMethod: {forecast.method}"),
        Text(settings.credit, TERMINAL.muted),
    )


def forecast_json(forecast: Forecast, settings: Settings, now: datetime) -> dict[str, Any]:
    """Ready for `json.dumps`. Numbers are metric and times UTC; only `summary` is in the owner's units and zone."""
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "summary": forecast_sentence(forecast, settings, now),
        **vars(forecast),
        "origin": iso(forecast.origin),
        "issued_at": iso(forecast.issued_at),
        "stale": is_stale(forecast, now),
        "frost_probability": round(forecast.frost_probability, 3),
        "weights": {member: round(weight, 3) for member, weight in forecast.weights.items()},
        "hours": [asdict(hour) | {"valid_time": iso(hour.valid_time)} for hour in forecast.hours],
        "credit": settings.credit,
    }
