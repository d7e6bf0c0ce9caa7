"""An outlook as JSON."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from microcast.config import Settings
from microcast.core.times import iso
from microcast.outlook.issued import DayAheadScore
from microcast.outlook.stored import Measured, Outlook, Point
from microcast.presentation.formatting import json_number
from microcast.presentation.outlook_text import outlook_credit, outlook_warnings


def outlook_json(
    outlook: Outlook, issued: Sequence[DayAheadScore], settings: Settings, now: datetime
) -> dict[str, Any]:
    """Ready for `json.dumps`. Temperatures are in °C, and dates are local."""
    threshold = settings.alerts.frost_thresholds[0]

    def value(point: Point | Measured) -> dict[str, Any]:
        return {"date": point.date.isoformat(), "quantity": point.quantity, "temperature": point.temperature}

    def estimate(point: Point) -> dict[str, Any]:
        frost = {"frost_percent": point.percent_below(threshold)} if point.quantity == "min" else {}
        return (
            value(point)
            | {name: getattr(point, name) for name in ("low", "high", "climatology", "raw", "source")}
            | frost
        )

    def score(each: DayAheadScore) -> dict[str, float | None]:
        figures = {
            "mae": each.microcast,
            "model_mae": each.model,
            "normal_mae": each.normal,
            "band_coverage": each.band_held,
        }
        known = {name: json_number(figure, 3) for name, figure in figures.items()}
        return {"days_ahead": each.days_ahead, "days": each.days, **known}

    drawn = {point.quantity for point in outlook.points}
    return {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "range": outlook.range,
        "made_at": iso(outlook.made_at),
        "points": [estimate(point) for point in outlook.points],
        "lows": [estimate(point) for point in outlook.lows],
        "frost_below": threshold,
        "recent": [value(past) for past in outlook.recent if past.quantity in drawn],
        "method": outlook.method,
        "weights": outlook.weights,
        "weather_models": list(outlook.weather_models),
        "beats_climatology": outlook.beats_climatology,
        "verdict": outlook.verdict,
        "notes": list(outlook.notes),
        "metric": outlook.metric,
        "scores": outlook.scores,
        "seasons": outlook.seasons,
        "validated_from": outlook.validated_from and outlook.validated_from.isoformat(),
        "validated_to": outlook.validated_to and outlook.validated_to.isoformat(),
        "issued_scores": [score(each) for each in issued],
        "stale": bool(outlook_warnings(outlook, settings, now)),
        "credit": outlook_credit(outlook, settings),
    }
