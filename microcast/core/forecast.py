"""A forecast as it was issued."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["live", "backtest"]

MEMBER_LABELS = {
    "raw": "weather model",
    "decay": "decay",
    "ridge": "ridge",
    "prior": "starter LSTM",
    "tuned": "tuned LSTM",
    "maximus": "Maximus",
}


@dataclass(frozen=True)
class ForecastHour:
    valid_time: datetime
    temperature: float
    low: float
    high: float
    """`low` and `high` bound the 80 % band."""
    raw: float
    """The weather model's temperature, as it was known at the issue."""


@dataclass(frozen=True)
class Forecast:
    origin: datetime
    """The whole hour from which the leads count."""
    issued_at: datetime
    weather_model: str
    method: str
    """What made it, in words for the owner."""
    model_version: str
    station_silent: bool
    stitched: bool
    """Its weather-model values come from a stitched series, which is fresher than a live run."""
    frost_probability: float
    """That any of its hours is below 0 °C."""
    weights: Mapping[str, float]
    """Each member's share, averaged over the leads."""
    hours: tuple[ForecastHour, ...]
    """Leads 1 to 12."""
