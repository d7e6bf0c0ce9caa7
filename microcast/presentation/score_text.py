"""The sentences and table cells in which scores are told, the same in the app and in every report."""

import math

from microcast.config import Settings
from microcast.core.forecast import Kind
from microcast.core.text import count, number, percent
from microcast.core.times import HOUR
from microcast.core.variables import HORIZON
from microcast.presentation.formatting import Clock, Units
from microcast.presentation.report.weekly import WEEK, Report
from microcast.presentation.track_record import record_totals
from microcast.scoring.bootstrap import CONFIDENCE, LEAST_DAYS, Gain
from microcast.scoring.scorecards import Scorecard, Scores
from microcast.scoring.totals import Errors, Skill, Totals

HOW_TO_SCORE = (
    "Live scores begin an hour after the first forecast: run `microcast daemon start`. "
    "`microcast backtest` scores your past readings."
)
NO_SCORES = f"No forecast has been scored in this period. {HOW_TO_SCORE}"

VARIABLE_LABELS = {"temperature": "Temperature", "humidity": "Humidity", "dew_point": "Dew point", "wind_speed": "Wind"}
_ERROR_QUANTITIES = {name: name for name in VARIABLE_LABELS} | dict.fromkeys(("temperature", "dew_point"), "difference")

MEANINGS = {
    "MAE": "the typical miss",
    "RMSE": "large misses count more",
    "MSE": "RMSE squared",
    "Bias": "above 0 is too warm",
    "r": "1 is the right shape",
}
_LEAD_CHOICES = (
    range(1, HORIZON),
    (*range(1, 12), *range(12, HORIZON, 6)),
    (1, 2, 3, 6, 9, *range(12, HORIZON, 6)),
    (1, 3, 6, 9, 12, 24, 36),
    (1, 3, 6, 12, 24),
    (1, 6, 12, 24),
    (1, 12, 24),
)


def verdict(skill: Skill, settings: Settings) -> str:
    """Only a gain whose whole interval is above zero is called a win."""
    gain, model = skill.gain, settings.model_label
    if math.isnan(skill.model.mae):
        return "No forecast could be compared with a reading."
    if math.isnan(gain.gain):
        return f"{model} made no error, so there was nothing to gain."
    change = f"{percent(abs(gain.gain))} {'smaller' if gain.gain >= 0 else 'larger'} misses"
    if gain.is_win:
        return f"microcast beat {model}, with {change}."
    if gain.is_loss:
        return f"microcast lost to {model}, with {change}."
    if math.isnan(gain.low):
        return f"Too early to tell: {change} than {model} so far."
    return f"No clear winner: {change} than {model}, which could be chance."


def tone(totals: Totals) -> str:
    """The name of the verdict's colour."""
    return "good" if totals.gain.is_win else "bad" if totals.gain.gain < 0 else "warning"


def caveats(kind: Kind, totals: Totals | None, settings: Settings) -> list[str]:
    notes = []
    if kind == "backtest":
        notes.append("Backtest: replayed from your past, not issued live.")
    if totals and totals.stitched:
        notes.append("Live results will be somewhat worse: the archive is fresher than a forecast.")
    return notes


def label(kind: Kind, totals: Totals) -> str:
    """The caveats in a word or two."""
    return f"{kind}; live will be somewhat worse" if totals.stitched else kind


def interval(gain: Gain) -> str:
    if math.isnan(gain.low):
        return f"needs {LEAST_DAYS} days"
    return f"{number(100 * gain.low, 0, signed=True)} to {percent(gain.high, signed=True)}"


def gain_with_interval(gain: Gain) -> str:
    return f"{percent(gain.gain, signed=True)} ({percent(CONFIDENCE)} interval: {interval(gain)})"


def period(report: Report) -> str:
    clock, last = Clock.of(report.settings), report.end - report.end.resolution
    return f"{clock.day(report.start, year=True)} to {clock.day(last, year=True)}, {report.kind} scores"


def error_unit(units: Units, variable: str = "temperature") -> str:
    return units.unit(_ERROR_QUANTITIES[variable]).label


def error(value: float, units: Units, variable: str = "temperature", *, signed: bool = False) -> str:
    """An error of a variable, without its unit."""
    return units.number(_ERROR_QUANTITIES[variable], value, digits=1 if variable == "humidity" else 2, signed=signed)


def score_cells(scores: Scores, units: Units) -> dict[str, str]:
    return {
        "MAE": error(scores.mae, units),
        "RMSE": error(scores.rmse, units),
        "MSE": units.number("squared_difference", scores.mse),
        "Bias": error(scores.bias, units, signed=True),
        "r": number(scores.r),
    }


def total_cells(totals: Totals, settings: Settings) -> dict[str, str]:
    units = Units.of(settings)
    ours, theirs = (score_cells(scores, units) for scores in (totals.microcast, totals.model))
    cells = {
        "Gain": percent(totals.gain.gain, signed=True),
        "95 % interval": interval(totals.gain),
        "Windows won": f"{totals.won}/{totals.windows}",
        "Inside the band": percent(totals.band_coverage),
    }
    for name in ("MAE", "MSE", "Bias", "r"):
        cells |= {f"{name}, microcast": ours[name], f"{name}, {settings.model_label}": theirs[name]}
    return cells


def facts(report: Report, totals: Totals) -> dict[str, str]:
    """The report's findings, each under a short heading."""
    settings = report.settings
    tied = f", {totals.tied} tied" if totals.tied else ""
    is_week = abs(report.end - report.start - WEEK) <= HOUR
    found = {
        "Gain": gain_with_interval(totals.gain),
        "Week before" if is_week else "Period before": _change(report, totals),
        "Windows won": f"{totals.won} of {totals.windows} that do not overlap{tied}",
    }
    if totals.best and totals.worst:
        found |= {"Best window": _window(totals.best, settings), "Worst window": _window(totals.worst, settings)}
    if report.record.nights:
        found["Frost"] = " ".join(record_totals(report.record, settings))
    return found | {
        "80 % band": f"held {percent(totals.band_coverage)} of the readings",
        "Completeness": f"of {count(report.hours, 'hour')}, {report.observed_hours:,} have a reading and "
        f"{totals.hours:,} are scored",
    }


def by_lead(skill: Skill, most: int = 12) -> dict[str, Errors]:
    """The errors at up to `most` leads, closer together in the first hours and always with the last."""
    reach = len(skill.by_lead)
    choices = ([lead for lead in leads if lead < reach] + [reach] for leads in _LEAD_CHOICES)
    chosen = next((leads for leads in choices if len(leads) <= most), [reach])
    return {f"{lead:>2} h": skill.by_lead[lead - 1] for lead in chosen}


def error_breakdowns(report: Report, totals: Totals) -> dict[str, dict[str, Errors]]:
    # Beyond a year, a weekday and a date no longer tell the days apart.
    layout = "%a %d %b" if len(report.by_day) <= 366 else "%Y-%m-%d"
    by_day = {day.strftime(layout): errors for day, errors in report.by_day.items()}
    return {"MAE by lead": by_lead(totals), "MAE by day": by_day}


def _change(report: Report, totals: Totals) -> str:
    if not report.before:
        return f"no {report.kind} scores"
    units, before = Units.of(report.settings), report.before
    return (
        f"gain {percent(before.gain.gain, signed=True)}, MAE {units.difference(before.microcast.mae, digits=2)} "
        f"(change since: {units.difference(totals.microcast.mae - before.microcast.mae, digits=2, signed=True)})"
    )


def _window(card: Scorecard, settings: Settings) -> str:
    units = Units.of(settings)
    return (
        f"from {Clock.of(settings).moment(card.start)}, MAE {error(card.microcast.mae, units)} against "
        f"{units.difference(card.model.mae, digits=2)}"
    )
