"""The report as JSON: metric, in UTC, with null for whatever is undefined."""

import json
import math
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any

from microcast.core.times import iso
from microcast.presentation import score_text as wording
from microcast.presentation.report.weekly import Report


def render_json(report: Report) -> str:
    settings, totals = report.settings, report.totals
    document = {
        "site": settings.site.name,
        "simulated": settings.site.simulated,
        "weather_model": settings.forecast.model,
        "kind": report.kind,
        "start": report.start,
        "end": report.end,
        "verdict": wording.verdict(totals, settings) if totals else wording.NO_SCORES,
        "caveats": wording.caveats(report.kind, totals, settings),
        "completeness": {
            "hours": report.hours,
            "observed": report.observed_hours,
            "scored": totals.hours if totals else 0,
        },
        "totals": totals,
        "by_day": {day.isoformat(): errors for day, errors in report.by_day.items()},
        "before": report.before,
        "credit": settings.credit,
    }
    return json.dumps(_plain(document), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _plain(value: Any) -> Any:
    match value:
        case float():
            return round(value, 4) if math.isfinite(value) else None
        case datetime():
            return iso(value)
        case list():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case tuple():
            return _plain(value._asdict())  # type: ignore[attr-defined]
    return _plain(vars(value)) if is_dataclass(value) else value
