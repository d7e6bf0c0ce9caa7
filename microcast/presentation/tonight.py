"""The answer to "will it freeze tonight?", as figures and as a sentence. Every screen and message takes it from here.

Figures are in °C and UTC; only text is in the owner's units and clock. Nothing here needs numpy.
Load the forecast with `store.present.current_forecast`, so that the readings since its issue count.
"""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from microcast.config import Settings
from microcast.core.forecast import (
    SIGN_OF,
    Estimate,
    Extreme,
    ExtremeKind,
    Forecast,
    ForecastHour,
    period_of,
    whole_percent,
)
from microcast.core.times import DAY, HOUR
from microcast.presentation.formatting import Clock, Units

Risk = Literal["none", "slight", "possible", "likely", "measured"]
"""Under 5 %; under the owner's `chance_percent`; from there to 50 %; from 50 %; and it has already happened."""

_WORTH_NAMING_PERCENT = 5
_SHOWN_STEP = 0.1
"""Two temperatures this far apart in °C never round to the same figure, in either unit."""
_MORNING_HOUR = 6
_UNTIL_NOON = 6 * HOUR
"""From a day's start. Hours that end sooner say nothing of its high."""
_SETTLED_BEFORE_END = 2 * HOUR
"""Hours that end this near the end of a night or a day have passed its turning point."""


@dataclass(frozen=True)
class Chance:
    """That a night goes below a threshold, or a day above one."""

    threshold: float
    percent: int
    """100 only once it has been measured."""
    risk: Risk
    starts_at: datetime | None
    """About when the threshold would be passed. None if that is not expected, or is not still to come."""


@dataclass(frozen=True)
class Period:
    """A night with its low, or a day with its high."""

    kind: ExtremeKind
    date: date
    """A night bears its morning's date."""
    name: str
    """Such as "Tonight", "This morning", "Tomorrow" or "Monday night"."""
    estimate: Estimate
    """Of the whole period, with what has been measured."""
    time: datetime | None
    """When it is expected. None if the value is one that has been measured."""
    measured: float | None
    """The lowest, or highest, reading so far."""
    until: datetime | None
    """Where the forecast ends, if that is too early to know the period's low or high."""
    chances: tuple[Chance, ...]
    """For each of the owner's thresholds, the mildest first. A day has one, for heat."""

    @property
    def chance(self) -> Chance:
        """The one figure to show where there is room for one."""
        return self.chances[0]


@dataclass(frozen=True)
class Tonight:
    night: Period | None
    """The night that ends next. None if the forecast does not reach it."""
    day: Period | None
    """The day after that night."""
    night_sentence: str
    day_sentence: str
    """Empty without a `day`. Neither sentence has a full stop."""

    @property
    def risk(self) -> Risk:
        return self.night.chance.risk if self.night else "none"

    @property
    def sentence(self) -> str:
        return ". ".join(filter(None, (self.night_sentence, self.day_sentence)))


def tonight(forecast: Forecast, settings: Settings, now: datetime) -> Tonight:
    morning = next_morning(settings, now)
    night, day = (period(forecast, kind, morning, settings, now) for kind in ("low", "high"))
    missing = "does not reach tonight" if forecast.hours[-1].valid_time > now else "has run out"
    return Tonight(
        night,
        day,
        describe(night, settings, now) if night else f"This forecast {missing}",
        describe(day, settings, now) if day else "",
    )


def next_morning(settings: Settings, now: datetime) -> date:
    """The date of the night that ends next."""
    today = now.astimezone(settings.site.timezone).date()
    return today if now < period_of("low", today, settings.site.timezone).end else today + DAY


def periods(forecast: Forecast, settings: Settings, now: datetime) -> list[Period]:
    """Every night and day within reach that is not over, in order of time."""
    today = now.astimezone(settings.site.timezone).date()
    found = (
        period(forecast, kind, today + ahead * DAY, settings, now) for ahead in range(4) for kind in ("low", "high")
    )
    return [each for each in found if each]


def period(forecast: Forecast, kind: ExtremeKind, on: date, settings: Settings, now: datetime) -> Period | None:
    """None if it is over, or out of reach."""
    start, end = period_of(kind, on, settings.site.timezone)
    if end <= now:
        return None
    hours = [hour for hour in forecast.hours if now - HOUR < hour.valid_time <= end]
    extreme = next((each for each in forecast.extremes if (each.kind, each.date) == (kind, on)), None)
    until = None
    if extreme is None:
        # Forecasts of 0.1.0 have no extremes, so their hours stand in.
        inside = [hour for hour in hours if hour.valid_time >= start and hour.valid_time > now]
        if forecast.extremes or not inside or (kind == "high" and inside[-1].valid_time < start + _UNTIL_NOON):
            return None
        hour = (min if kind == "low" else max)(inside, key=lambda hour: hour.temperature)
        extreme = Extreme(kind, on, hour.valid_time, hour.estimate)
        until = inside[-1].valid_time if inside[-1].valid_time < end - _SETTLED_BEFORE_END else None
    thresholds = settings.alerts.frost_thresholds if kind == "low" else (settings.alerts.heat_above_celsius,)
    is_measured = extreme.whole.value == extreme.measured
    return Period(
        kind=kind,
        date=on,
        name=_name(kind, on, is_measured, settings, now),
        estimate=_clear_of(thresholds, extreme.whole, kind),
        time=None if is_measured else extreme.time,
        measured=extreme.measured,
        until=until,
        chances=tuple(_chance(extreme, threshold, hours, start, settings, now) for threshold in thresholds),
    )


def _clear_of(thresholds: tuple[float, ...], estimate: Estimate, kind: ExtremeKind) -> Estimate:
    """Round a value that has only just passed a threshold away from it: "0.0 °C, already below 0 °C" reads as wrong."""
    sign, value = SIGN_OF[kind], estimate.value
    passed = [threshold for threshold in thresholds if 0 < sign * (value - threshold) < _SHOWN_STEP]
    if not passed:
        return estimate
    moved = passed[-1] + sign * _SHOWN_STEP
    low, high = (moved if edge == value else edge for edge in (estimate.low, estimate.high))
    return Estimate(moved, min(low, moved), max(high, moved), estimate.raw)


def _chance(
    extreme: Extreme, threshold: float, hours: list[ForecastHour], start: datetime, settings: Settings, now: datetime
) -> Chance:
    """`hours` run from the one under way, if the forecast has it, to the period's end."""
    sign = SIGN_OF[extreme.kind]
    if extreme.measured is not None and sign * (extreme.measured - threshold) > 0:
        return Chance(threshold, 100, "measured", None)
    probability = extreme.chance_of_passing(threshold)
    percent = whole_percent(probability)
    if percent < min(settings.alerts.chance_percent, 50):
        return Chance(threshold, percent, "slight" if percent >= _WORTH_NAMING_PERCENT else "none", None)

    def has_begun(hour: ForecastHour) -> bool:
        """By the hour that holds half of the period's chance, it is as likely to have begun as to begin later."""
        below = hour.estimate.chance_below(threshold)
        return (below if extreme.kind == "low" else 1 - below) >= probability / 2

    begun = [hour.valid_time for hour in hours if has_begun(hour)]
    first = next((time for time in begun if time >= start and time > now), None)
    while first and first - HOUR in begun:
        first -= HOUR
    # A spell that is under way already, or before the period begins, has no start to come.
    under_way = first is not None and (first <= now or first == hours[0].valid_time < start)
    return Chance(threshold, percent, "likely" if percent >= 50 else "possible", None if under_way else first)


def _name(kind: ExtremeKind, on: date, is_measured: bool, settings: Settings, now: datetime) -> str:
    local = now.astimezone(settings.site.timezone)
    ahead = (on - local.date()).days
    if kind == "high":
        return {0: "Today", 1: "Tomorrow"}.get(ahead, f"{on:%A}")
    if ahead == 0 and local.hour >= _MORNING_HOUR:
        return "Last night" if is_measured else "This morning"
    if on == next_morning(settings, now):
        return "Tonight"
    return f"{on - DAY:%A} night"


def describe(period: Period, settings: Settings, now: datetime) -> str:
    """Such as "Tonight: low -2.4 °C around 06:00 (likely -3.5 to -1.2), 91 % chance below 0 °C, from about 01:00"."""
    parts = (describe_value(period, settings, now), describe_chances(period, settings, now))
    return f"{title(period, settings)}: {', '.join(filter(None, parts))}"


def title(period: Period, settings: Settings) -> str:
    """Its name, and where the forecast ends if that is too early."""
    return f"{period.name} until {Clock.of(settings).time(period.until)}" if period.until else period.name


def describe_value(period: Period, settings: Settings, now: datetime) -> str:
    value = Units.of(settings).temperature(period.estimate.value)
    return f"{period.kind} {value} {describe_time_and_range(period, settings, now)}"


def describe_time_and_range(period: Period, settings: Settings, now: datetime) -> str:
    units, estimate = Units.of(settings), period.estimate
    low, middle, high = (units.number("temperature", each) for each in (estimate.low, estimate.value, estimate.high))
    if period.time is None:
        further, verb = (low, "fall") if period.kind == "low" else (high, "rise")
        return "measured so far" + (f" (may still {verb} to {further})" if further != middle else "")
    around = f"around {Clock.of(settings).time(period.time)}"
    return f"{'was expected ' if period.time < now else ''}{around} (likely {low} to {high})"


def describe_chances(period: Period, settings: Settings, now: datetime) -> str:
    """Empty for a day on which heat is not expected."""
    degrees, side = Units.of(settings).threshold, "below" if period.kind == "low" else "above"
    if period.chance.risk == "none":
        return f"should stay above {degrees(period.chance.threshold)}" if period.kind == "low" else ""
    measured = [chance for chance in period.chances if chance.risk == "measured"]
    parts = [f"has been {side} {degrees(chance.threshold)}" for chance in measured[-1:]]
    open_chances = [chance for chance in period.chances if chance.risk not in ("measured", "none")]
    for chance in open_chances:
        is_first = chance is open_chances[0]
        parts.append(f"{chance.percent} % {'chance ' if is_first else ''}{side} {degrees(chance.threshold)}")
        if is_first and chance.starts_at and period.time and now < chance.starts_at < period.time:
            parts.append(f"from about {Clock.of(settings).time(chance.starts_at)}")
    return ", ".join(parts)
