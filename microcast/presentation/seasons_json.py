"""The garden's seasons as JSON."""

from datetime import date
from typing import Any

from microcast.outlook.seasons import FrostDate, FrostHabit, Seasons, Total
from microcast.presentation.seasons_text import COUNTS


def seasons_json(seasons: Seasons | None) -> dict[str, Any] | None:
    """Metric, with local dates."""

    def iso(day: date | None) -> str | None:
        return day.isoformat() if day else None

    def frost(each: FrostDate | None) -> dict[str, Any] | None:
        return {"date": iso(each.date), "gaps": each.gaps, "so_far": each.open} if each else None

    def total(each: Total | None) -> dict[str, Any] | None:
        if each is None:
            return None
        usual = None if each.usual is None else round(each.usual, 1)
        return {"value": round(each.value, 1), "usual": usual, "missing_days": each.missing_days, "so_far": each.open}

    def habit(each: FrostHabit) -> dict[str, Any]:
        usual, safe = (f"{day:%m-%d}" if day else None for day in (each.usual, each.safe))
        return {"years": each.years, "usual": usual, "safe": safe, "extreme": iso(each.extreme)}

    if seasons is None:
        return None
    return {
        "frost_below": seasons.frost_below,
        "growing_base": seasons.growing_base,
        "last_frost": habit(seasons.spring),
        "first_frost": habit(seasons.autumn),
        "years": [
            {
                "summer": year.summer,
                "winter": year.winter,
                "gaps": year.has_gaps,
                "last_frost": frost(year.last_frost),
                "first_frost": frost(year.first_frost),
                "frost_free_days": year.frost_free_days,
                **{name: total(year.totals.get(name)) for name in COUNTS},
            }
            for year in seasons.years
        ],
        "records": {kind: {"value": value, "date": iso(day)} for kind, (value, day) in seasons.records.items()},
    }
