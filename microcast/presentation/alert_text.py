"""The messages about frost and heat, and the daily one. Each is a title and a body of plain text."""

from datetime import datetime
from typing import Literal

from microcast.config import Settings
from microcast.core.forecast import ExtremeKind, Forecast
from microcast.core.times import DAY
from microcast.presentation.forecast_text import forecast_credit, forecast_warnings
from microcast.presentation.formatting import Units
from microcast.presentation.tonight import Period, describe, period

News = Literal["warning", "worse", "surer", "milder", "clear"]

_NOON = 12
_UPDATES = {
    "low": {"worse": "colder", "surer": "more likely", "milder": "less cold"},
    "high": {"worse": "hotter", "surer": "more likely", "milder": "less hot"},
}
_SPELL = {
    "low": "The day after should stay below {} too. While that lasts, you get a message only if the low changes.",
    "high": "The night after should stay above {} too. While that lasts, you get a message only if the high changes.",
}


def warning_title(news: News, coming: Period, settings: Settings) -> str:
    hazard, name = "Frost" if coming.kind == "low" else "Heat", settings.site.name
    if news == "warning":
        likelihood = {"measured": "", "likely": " likely"}.get(coming.chance.risk, " possible")
        return f"{hazard}{likelihood} at {name}"
    if news == "clear":
        return f"All clear at {name}: {hazard.lower()} is no longer expected"
    return f"{hazard} update for {name}: {_UPDATES[coming.kind][news]}"


def warning_body(
    coming: Period,
    forecast: Forecast,
    settings: Settings,
    now: datetime,
    *,
    told_before: float | None,
    spell_threshold: float | None,
) -> str:
    """`spell_threshold` is given if the spell is expected to last into the next night or day."""
    units, raw = Units.of(settings), coming.estimate.raw
    lines = [f"{describe(coming, settings, now)}."]
    if told_before is not None:
        lines.append(f"The last message said {units.temperature(told_before)}.")
    if raw is not None and coming.time:
        lines.append(f"{settings.label_of(forecast.weather_model)} says {units.temperature(raw)}.")
    if spell_threshold is not None:
        lines.append(_SPELL[coming.kind].format(units.threshold(spell_threshold)))
    return "\n".join([*lines, *forecast_warnings(forecast, settings, now), forecast_credit(forecast, settings)])


def daily_text(forecast: Forecast | None, settings: Settings, now: datetime) -> tuple[str, str]:
    """Tonight and tomorrow, and before noon today as well."""
    local, title = now.astimezone(settings.site.timezone), f"Tonight and tomorrow at {settings.site.name}"
    wanted: list[tuple[ExtremeKind, int]] = [("high", 0), ("low", 1), ("high", 1)]
    found = [
        period(forecast, kind, local.date() + ahead * DAY, settings, now) if forecast else None
        for kind, ahead in wanted[local.hour >= _NOON :]
    ]
    lines = [f"{describe(each, settings, now)}." for each in found if each]
    if found[-2] is None:
        lines.append("There is no forecast for tonight. Run `microcast status`.")
    if forecast and any(found):
        lines += [*forecast_warnings(forecast, settings, now), forecast_credit(forecast, settings)]
    return title, "\n".join(lines)
