"""The report as JSON: metric, in UTC, with null for whatever is undefined."""

import json
from typing import Any

from microcast.core.times import iso
from microcast.presentation import score_text
from microcast.presentation.formatting import json_number
from microcast.presentation.report.weekly import Report
from microcast.presentation.seasons_json import seasons_json
from microcast.scoring.nights import FrostCalls, Night, TrackRecord
from microcast.scoring.scorecards import Scorecard, Scores
from microcast.scoring.totals import Errors, Totals
from microcast.scoring.weather_models import ModelError


def render_json(report: Report) -> str:
    settings, totals = report.settings, report.totals
    document = {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "weather_model": settings.forecast.model,
        "kind": report.kind,
        "start": iso(report.start),
        "end": iso(report.end),
        "verdict": score_text.verdict(totals, settings) if totals else score_text.NO_SCORES,
        "caveats": score_text.caveats(report.kind, totals),
        "completeness": {
            "hours": report.hours,
            "observed": report.observed_hours,
            "scored": totals.hours if totals else 0,
        },
        "totals": _totals(totals) | _frost_totals(report.record) if totals else None,
        "by_day": {day.isoformat(): _errors(errors) for day, errors in report.by_day.items()},
        "before": _totals(report.before) | _frost_totals(report.record_before) if report.before else None,
        "variables": {name: _totals(each) for name, each in report.others.items()},
        "track_record": _track_record(report.record),
        "weather_models": [
            {"model": each.model, "first_hours": _own_error(each.first_hours), "day_two": _own_error(each.day_two)}
            for each in report.models
        ],
        "seasons": seasons_json(report.seasons),
        "credit": report.credit,
    }
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _totals(totals: Totals) -> dict[str, Any]:
    return {
        "hours": totals.hours,
        "stitched": totals.stitched,
        "microcast": _scores(totals.microcast),
        "model": _scores(totals.model),
        "gain": _numbers(gain=totals.gain.gain, low=totals.gain.low, high=totals.gain.high),
        **_numbers(band_coverage=totals.band_coverage),
        "by_lead": [_errors(errors) for errors in totals.by_lead],
        "won": totals.won,
        "lost": totals.lost,
        "tied": totals.tied,
        "best": _scorecard(totals.best) if totals.best else None,
        "worst": _scorecard(totals.worst) if totals.worst else None,
    }


def _scorecard(card: Scorecard) -> dict[str, Any]:
    span = {"start": iso(card.start), "end": iso(card.end), "hours": card.hours}
    return span | {"microcast": _scores(card.microcast), "model": _scores(card.model), "winner": card.winner}


def _scores(scores: Scores) -> dict[str, float | None]:
    return _numbers(mae=scores.mae, mse=scores.mse, rmse=scores.rmse, bias=scores.bias, r=scores.r)


def _errors(errors: Errors) -> dict[str, float | None]:
    return _numbers(microcast=errors.microcast, model=errors.model)


def _own_error(error: ModelError) -> dict[str, Any]:
    figures = _numbers(mae=error.mae, bias=error.bias, reference_mae=error.reference_mae)
    return {"hours": error.hours, **figures, "stitched": error.stitched}


def _track_record(record: TrackRecord) -> dict[str, Any]:
    return {
        "warnings_sent": record.sent,
        "totals": [
            {"threshold": each, "microcast": _calls(record.calls(each)), "model": _calls(record.model_calls(each))}
            for each in record.thresholds
        ],
        "mae": _errors(record.errors),
        "nights": [_night(record, night) for night in record.nights],
    }


def _night(record: TrackRecord, night: Night) -> dict[str, Any]:
    said, threshold = night.said, record.thresholds[0]
    warned_at = record.warned_at(night, threshold)
    return {
        "date": night.date.isoformat(),
        "temperature": said.value if said else None,
        "low": said.low if said else None,
        "high": said.high if said else None,
        "frost_probability": round(said.chance_below(threshold), 3) if said else None,
        "model": said.raw if said else None,
        "measured": night.measured,
        "complete": night.complete,
        "warned_at": iso(warned_at) if warned_at else None,
        "outcome": record.outcome(night, threshold),
    }


def _frost_totals(record: TrackRecord) -> dict[str, Any]:
    threshold = record.thresholds[0]
    return {"microcast_frost": _calls(record.calls(threshold)), "model_frost": _calls(record.model_calls(threshold))}


def _calls(calls: FrostCalls) -> dict[str, int]:
    return {"hits": calls.caught, "misses": calls.missed, "false_alarms": calls.false_alarms}


def _numbers(**values: float) -> dict[str, float | None]:
    return {key: json_number(value, 4) for key, value in values.items()}
