"""How each weather model does at this station, in the owner's words."""

import math
from collections.abc import Sequence

from microcast.config import Settings
from microcast.core.text import DASH, listed, percent
from microcast.presentation.formatting import Units
from microcast.presentation.score_text import Sheet
from microcast.scoring.weather_models import ModelError, ModelScore


def weather_model_sheet(scores: Sequence[ModelScore], settings: Settings) -> Sheet:
    """The result of `score_weather_models`, for `backtest` and the report. It fits in 80 columns."""
    units, reference = Units.of(settings), settings.model_label
    compares = any(score.model != settings.forecast.model for score in scores)
    periods = {"1-12 h ahead": [score.first_hours for score in scores]}
    if any(score.day_two.hours for score in scores):
        periods["Day two"] = [score.day_two for score in scores]
    columns = [("Model", *(settings.label_of(score.model) for score in scores))]
    for heading, errors in periods.items():
        columns.append((heading, *(units.format("difference", error.mae, digits=2) for error in errors)))
        if compares:
            changes = (
                "" if score.model == settings.forecast.model else _change(error)
                for score, error in zip(scores, errors, strict=True)
            )
            columns.append((f"vs {reference}", *changes))
        columns.append(("Hours", *(f"{error.hours:,}" for error in errors)))
    headings, *rows = zip(*columns, strict=True)
    notes = [f"Each model is compared with {reference} on the hours that both forecast."] if compares else []
    if stitched := [settings.label_of(score.model) for score in scores if score.first_hours.stitched]:
        notes.append(f"Live, {listed(stitched)} will do somewhat worse: the archive is fresher than a real forecast.")
    title = "Typical miss (MAE) of each weather model at this station, before correction"
    return Sheet(title, headings, rows, notes)


def _change(error: ModelError) -> str:
    change = error.mae / (error.reference_mae or math.nan) - 1
    if not math.isfinite(change):
        return DASH
    return f"{percent(abs(change))} {'worse' if change > 0 else 'better'}" if abs(change) >= 0.005 else "the same"
