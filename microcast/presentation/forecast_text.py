"""An issued forecast in words, as a table and as JSON."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.staleness import forecast_is_old
from microcast.core.text import percent
from microcast.core.times import iso
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.formatting import Units, ago, clock, moment

_FROST_WORTH_NAMING = 0.05


def coming_hours(forecast: Forecast, now: datetime) -> list[ForecastHour]:
    return [hour for hour in forecast.hours if hour.valid_time > now]


def thinned(hours: Sequence[ForecastHour], most: int) -> list[ForecastHour]:
    """Keep at most `most` hours, by dropping every other one from the end. The coldest is always kept."""
    coldest = min(hours, key=lambda hour: hour.temperature, default=None)
    spare = [hour for hour in (*hours[-2::-2], *hours[::-2]) if hour is not coldest]
    return [hour for hour in hours if hour not in spare[: max(len(hours) - most, 0)]]


def forecast_sentence(forecast: Forecast, settings: Settings, now: datetime) -> str:
    """Such as "Low -1.2 °C at 06:00, 2.1 °C colder than ICON-D2; frost 80 %"."""
    hours = coming_hours(forecast, now)
    if not hours:
        return "This forecast has run out"
    units = Units(settings.display.units)
    low, high = (extreme(hours, key=lambda hour: hour.temperature) for extreme in (min, max))
    frost = (forecast.frost_probability or 0) >= _FROST_WORTH_NAMING
    # Name the low, unless it is the first hour, or the hours hold a day's peak and no night's minimum.
    warming = low is hours[0] or (low is hours[-1] and high is not hours[0])
    name, hour = ("High", high) if warming and not frost else ("Low", low)
    difference = hour.temperature - (math.nan if hour.raw is None else hour.raw)
    comparison = f"{units.difference(abs(difference))} {'warmer' if difference > 0 else 'colder'} than"
    return (
        f"{name} {units.temperature(hour.temperature)} at {clock(hour.valid_time, settings.site.timezone)}, "
        f"{comparison if abs(difference) >= 0.05 else 'the same as'} {settings.model_label}"
        + (f"; frost {percent(forecast.frost_probability or 0)}" if frost else "")
    )


def forecast_warnings(forecast: Forecast, settings: Settings, now: datetime) -> list[str]:
    warnings = []
    if forecast_is_old(forecast.issued_at, now):
        warnings.append(f"This forecast is old: issued {ago(now - forecast.issued_at)}. Run `microcast status`.")
    if forecast.station_silent:
        warnings.append(f"The station was silent, so this goes on from {settings.model_label}. Run `microcast doctor`.")
    return warnings


def short_label(settings: Settings) -> str:
    """The weather model's name for a narrow column."""
    return settings.model_label.replace("simulated ", "sim ")


def forecast_table(
    hours: Sequence[ForecastHour], settings: Settings, palette: Palette = TERMINAL, *, narrow: bool = False
) -> Table:
    units = Units(settings.display.units)

    def degrees(name: str) -> list[str]:
        return [units.number("temperature", getattr(hour, name)) for hour in hours]

    widest = max(map(len, degrees("high")), default=0)
    bands = [f"{low} to {high:>{widest}}" for low, high in zip(degrees("low"), degrees("high"), strict=True)]
    changes = [
        units.number("difference", hour.temperature - (math.nan if hour.raw is None else hour.raw), signed=True)
        for hour in hours
    ]
    columns = [
        ("microcast", palette.microcast, degrees("temperature")),
        ("80 % band", palette.muted, bands),
        (short_label(settings), palette.model, degrees("raw")),
        ("Change", "", changes),
    ][:: 2 if narrow else 1]
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 1 if narrow else 2))
    table.add_column(units.unit("temperature").label, no_wrap=True)
    for heading, style, _ in columns:
        table.add_column(heading, justify="right", style=style, header_style=f"bold {style}", no_wrap=True)
    for hour, *cells in zip(hours, *(cells for _, _, cells in columns), strict=True):
        table.add_row(clock(hour.valid_time, settings.site.timezone), *cells)
    return table


def render_forecast(forecast: Forecast, settings: Settings, now: datetime) -> Group:
    issued = f"issued {moment(forecast.issued_at, settings.site.timezone)} ({ago(now - forecast.issued_at)})"
    return Group(
        Text.assemble((settings.site.name, "bold"), f", {issued}"),
        *(Text(warning, TERMINAL.warning) for warning in forecast_warnings(forecast, settings, now)),
        Text(f"{forecast_sentence(forecast, settings, now)}.\n", "bold"),
        forecast_table(forecast.hours, settings),
        Text(f"\nMethod: {forecast.method}"),
        Text(settings.credit, TERMINAL.muted),
    )


def forecast_json(forecast: Forecast, settings: Settings, now: datetime) -> dict[str, Any]:
    """Ready for `json.dumps`. Numbers are metric and times UTC; only `summary` is in the owner's units and zone."""
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "summary": forecast_sentence(forecast, settings, now),
        "origin": iso(forecast.origin),
        "issued_at": iso(forecast.issued_at),
        "weather_model": forecast.weather_model,
        "method": forecast.method,
        "model_version": forecast.model_version,
        "station_silent": forecast.station_silent,
        "stitched": forecast.stitched,
        "frost_probability": forecast.frost_probability,
        "weights": {member: round(weight, 3) for member, weight in forecast.weights.items()},
        "hours": [
            {"valid_time": iso(h.valid_time), "temperature": h.temperature, "low": h.low, "high": h.high, "raw": h.raw}
            for h in forecast.hours
        ],
        "stale": forecast_is_old(forecast.issued_at, now),
        "credit": settings.credit,
    }
