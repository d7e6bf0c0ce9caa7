"""A backtest's scores for the terminal, and its forecasts as CSV."""

import csv
import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.forecast import MEMBER_LABELS, Forecast
from microcast.core.text import count, percent
from microcast.core.times import iso
from microcast.presentation.charts.palette import TERMINAL
from microcast.presentation.formatting import Units
from microcast.presentation.score_text import gain_with_interval, verdict

if TYPE_CHECKING:  # Importing it would load torch.
    from microcast.forecasting.backtest_scores import BacktestScores


def render_backtest(scores: "BacktestScores", settings: Settings) -> Group:
    units = Units(settings.display.units)
    labels = MEMBER_LABELS | {"microcast": "microcast", "raw": settings.model_label, "persistence": "no change"}
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column("Lead", justify="right")
    for name in scores.errors:
        style = {"microcast": TERMINAL.microcast, "raw": TERMINAL.model}.get(name, "")
        table.add_column(labels[name].replace(" ", "\n"), justify="right", style=style)
    table.add_column("Gain", justify="right")
    for row, lead in enumerate([*(f"{lead} h" for lead in range(1, len(scores.skill.by_lead) + 1)), "all"]):
        errors = (units.number("difference", error[row], digits=2) for error in scores.errors.values())
        gain = 1 - scores.errors["microcast"][row] / (scores.errors["raw"][row] or math.nan)
        table.add_row(lead, *errors, percent(gain), style="bold" if lead == "all" else "")
    return Group(
        Text.assemble((settings.site.name, "bold"), f": backtest of {count(scores.issues, 'hourly forecast')}"),
        Text(verdict(scores.skill, settings), "bold"),
        Text(f"Gain: {gain_with_interval(scores.gain)}\n"),
        Text(f"Mean absolute error in {units.unit('difference').label}", TERMINAL.muted),
        table,
        Text(f"\nThe 80 % band held {percent(scores.coverage)} of the readings."),
        *(Text(note, TERMINAL.warning) for note in _notes(scores, settings.model_label)),
        Text(settings.credit, TERMINAL.muted),
    )


def _notes(scores: "BacktestScores", model: str) -> Iterator[str]:
    if scores.stitched_share:
        yield (
            f"These errors are optimistic: {percent(scores.stitched_share)} of the forecasts used a stitched {model} "
            "series, which is fresher than a live run."
        )
    if 0 < scores.tuned_share < 1:
        yield f"A tuned LSTM served {percent(scores.tuned_share)} of the time; otherwise its column is the starter's."


def write_backtest_csv(forecasts: Iterable[Forecast], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["issued_at", "valid_time", "temperature", "low", "high"])
    for forecast in forecasts:
        issued_at = iso(forecast.issued_at)
        writer.writerows([issued_at, iso(h.valid_time), h.temperature, h.low, h.high] for h in forecast.hours)
