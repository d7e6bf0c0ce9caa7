"""An issued forecast in words and columns, always under the name and credit of the weather models that it read."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.forecast import COVERAGE, Fault, Forecast, ForecastHour
from microcast.core.staleness import forecast_is_old
from microcast.core.text import listed, percent
from microcast.core.times import HOUR
from microcast.presentation.formatting import Clock, Units, ago
from microcast.presentation.tonight import Risk, Tonight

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

_RANGE_NOTE = f"The likely range should hold {percent(COVERAGE)} of the readings."
_UNCORRECTED_NOTE = "* Rain in the hour before, and cloud, are the weather models' own: uncorrected."


class ForecastColumn(NamedTuple):
    """A table's column, for the terminal and the page alike."""

    heading: str
    unit: str
    cells: list[str]
    role: str = ""
    """The name of its colour."""


def coming_hours(forecast: Forecast, now: datetime) -> list[ForecastHour]:
    return [hour for hour in forecast.hours if hour.valid_time > now]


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


def forecast_credit(forecast: Forecast | None, settings: Settings) -> str:
    return settings.credit_for([forecast.weather_model, *forecast.companions]) if forecast else settings.credit


def short_label(settings: Settings, model: str | None = None) -> str:
    """A weather model's name for a narrow column. By default it is the configured one's."""
    return settings.label_of(model or settings.forecast.model).replace("simulated ", "sim ")


def number_cells(quantity: str, values: Sequence[float | None], units: Units, *, signed: bool = False) -> list[str]:
    return [units.number(quantity, math.nan if value is None else value, signed=signed) for value in values]


def temperature_columns(
    rows: Sequence[Sequence[float | None]], model: str | None, settings: Settings
) -> list[ForecastColumn]:
    """Each row has the fields of an `Estimate`."""
    units = Units.of(settings)
    values, lows, highs, raw = (number_cells("temperature", [row[n] for row in rows], units) for n in range(4))
    widest, unit = max(map(len, highs), default=0), units.unit("temperature").label
    ranges = [f"{low} to {high:>{widest}}" for low, high in zip(lows, highs, strict=True)]
    return [
        ForecastColumn("microcast", unit, values, "microcast"),
        ForecastColumn("Likely range", unit, ranges, "muted"),
        ForecastColumn(short_label(settings, model), unit, raw, "model"),
    ]


def hour_columns(hours: Sequence[ForecastHour], model: str | None, settings: Settings) -> list[ForecastColumn]:
    """The temperature's three columns, and one for each other quantity that the forecast has."""
    units = Units.of(settings)
    others = (
        ("Humidity", "humidity", [hour.humidity and hour.humidity.value for hour in hours]),
        ("Dew point", "temperature", [hour.dew_point and hour.dew_point.value for hour in hours]),
        ("Wind", "wind_speed", [hour.wind_speed and hour.wind_speed.value for hour in hours]),
        ("Rain*", "rain", [hour.rain for hour in hours]),
        ("Cloud*", "cloud_cover", [hour.cloud_cover for hour in hours]),
    )
    return temperature_columns([hour.estimate for hour in hours], model, settings) + [
        ForecastColumn(heading, units.unit(quantity).label, number_cells(quantity, values, units))
        for heading, quantity, values in others
        if any(value is not None for value in values)
    ]


def hour_notes(columns: Sequence[ForecastColumn]) -> list[str]:
    return [_RANGE_NOTE, *[_UNCORRECTED_NOTE] * any(column.heading.endswith("*") for column in columns)]
