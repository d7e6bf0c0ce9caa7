"""An outlook in sentences."""

from datetime import datetime

from microcast.config import Settings
from microcast.core.text import count
from microcast.outlook.stored import Outlook
from microcast.presentation.formatting import Units, weekday_and_date


def outlook_title(outlook: Outlook) -> str:
    if outlook.range == "day":
        return f"Mean, low and high for {weekday_and_date(outlook.points[0].date)}"
    if outlook.range == "year":
        return "Monthly means for 12 months"
    return "Lows and highs for 15 days" if outlook.lows else "Highs for 15 days"


def outlook_warnings(outlook: Outlook, settings: Settings, now: datetime) -> list[str]:
    """Today is the earliest that a fresh outlook can begin with, or this month."""
    today, first = now.astimezone(settings.site.timezone).date(), outlook.points[0].date
    if first >= (today.replace(day=1) if outlook.range == "year" else today):
        return []
    return [f"This outlook is old: it begins on {first}, where the data behind it ends. Run `microcast status`."]


def outlook_headline(outlook: Outlook, settings: Settings) -> str:
    """What the nights that are not over hold. Empty without the lows of 15 days."""
    nights = [night for night in outlook.lows if night.source != "measured"]
    if not nights:
        return ""
    units, threshold = Units.of(settings), settings.alerts.frost_thresholds[0]
    coldest, below = min(nights, key=lambda night: night.temperature), f"below {units.threshold(threshold)}"
    lowest = f"Coldest: {units.temperature(coldest.temperature)} early on {weekday_and_date(coldest.date)}."
    for word, least in (("Likely", 50), ("Possibly", settings.alerts.chance_percent)):
        if frosts := [night for night in nights if night.percent_below(threshold) >= least]:
            return f"{word} {below} on {count(len(frosts), 'night')}. {lowest}"
    return f"No night is expected {below}. {lowest}"


def outlook_notes(outlook: Outlook) -> list[str]:
    notes = [f"Method: {outlook.method}."]
    if foretold := [point.date for point in (*outlook.points, *outlook.lows) if point.source == "forecast"]:
        notes.append(f"The 48-hour forecast takes its place as far as it reaches, into {max(foretold):%A}.")
    if outlook.weather_models:
        notes.append("A low is that of the night before.")
    return [*notes, *outlook.notes]


def outlook_credit(outlook: Outlook, settings: Settings) -> str:
    uses_models = settings.site.simulated or outlook.weather_models
    return settings.credit_for(outlook.weather_models) if uses_models else settings.site.credit
