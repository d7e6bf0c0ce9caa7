"""Whether a night or a day calls for a message. It depends only on the forecast, the settings, the time and what the
owner has been told, so a past winter can be replayed through it.

The comments speak of frost and nights. Heat and days are their mirror image.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.forecast import SIGN_OF, ExtremeKind, Forecast, period_of
from microcast.core.staleness import forecast_is_old
from microcast.core.times import DAY, HOUR
from microcast.presentation.alert_text import News
from microcast.presentation.tonight import Period, period, periods

MOST_MESSAGES = 3
CLEAR_CHANGE = 1.5
"""In °C. A low that has moved this far from the one in the last message is worth another."""
LARGE_CHANGE = 3.0
"""In °C. A low that has fallen this far is told at any hour."""
CLEARLY_SURER_PERCENT = 40
SAFE_SHARE = 1 / 3
"""Of `chance_percent`. The gap between the two keeps a wavering chance from bringing a message at every turn."""
EARLY_NOTICE = 6 * HOUR
"""A frost that begins early in the evening is announced this long before."""
LAST_HOURS = 3 * HOUR
"""This near the end of a night, a low that has been measured leaves nothing to warn of."""
BEDTIME, MORNING = time(22, 30), time(6)

EVENTS = {"low": "frost", "high": "heat"}


class MessageTimes(NamedTuple):
    """Local times, counted from the midnight that begins a period's date."""

    first_message: timedelta
    last_call: timedelta
    """The last message of the three is kept until now, so that the owner's final figure is a fresh one."""
    too_late: timedelta
    """From now on the owner is disturbed only by a first warning, or by much worse news."""


MESSAGE_TIMES = {
    "low": MessageTimes(14 * HOUR - DAY, 21 * HOUR - DAY, 22.5 * HOUR - DAY),
    "high": MessageTimes(18 * HOUR - DAY, 8 * HOUR, 14 * HOUR),
}


@dataclass(frozen=True)
class Told:
    """What the owner last heard about one night."""

    kind: ExtremeKind
    date: date
    value: float
    percent: int
    thresholds: tuple[float, ...]
    """Those that were at risk, the mildest first. Empty after an all-clear."""
    warned_at: datetime
    """When the night, or the spell that it belongs to, was first announced."""
    messages: int


class Decision(NamedTuple):
    news: News | None
    """None for a further night of an announced spell, which needs no message."""
    period: Period
    before: Told | None
    told: Told
    spell_goes_on: bool
    """The day after the night is expected to stay below the threshold too."""


def decide(forecast: Forecast, settings: Settings, now: datetime, told: Sequence[Told]) -> list[Decision]:
    """At most one decision for each night and day. Its `told` replaces what was known of that night or day."""
    known = {(each.kind, each.date): each for each in told}
    decisions = []
    for coming in periods(forecast, settings, now):
        if EVENTS[coming.kind] not in settings.alerts.events or not _is_time_to_tell(coming, settings, now):
            continue
        at_risk = tuple(each.threshold for each in coming.chances if each.percent >= settings.alerts.chance_percent)
        before, earlier = known.get((coming.kind, coming.date)), known.get((coming.kind, coming.date - DAY))
        joins_spell = False
        if before is None and earlier and at_risk and at_risk[-1] in earlier.thresholds:
            joins_spell = _stays_beyond(at_risk[-1], forecast, earlier.kind, earlier.date, settings, now)
            before = replace(earlier, date=coming.date, messages=0) if joins_spell else None
        goes_on = bool(at_risk) and _stays_beyond(at_risk[-1], forecast, coming.kind, coming.date, settings, now)
        news = _news(coming, at_risk, before, settings, now)
        # An old forecast may still warn, but it is too weak a ground for taking a warning back.
        if news and not (news in ("milder", "clear") and forecast_is_old(forecast.issued_at, now)):
            warned_at, messages = (before.warned_at, before.messages + 1) if before else (now, 1)
            after = Told(
                coming.kind, coming.date, coming.estimate.value, coming.chance.percent, at_risk, warned_at, messages
            )
            if news == "milder" and before and not at_risk:
                after = replace(after, thresholds=before.thresholds[:1])
            decisions.append(Decision(news, coming, before, after, goes_on))
        elif before and joins_spell:
            decisions.append(Decision(None, coming, before, before, goes_on))
    return decisions


def _since_midnight(coming: Period, settings: Settings, now: datetime) -> timedelta:
    """By the clock on the wall, so that 14:00 is 14:00 on the day before the clocks change too."""
    return now.astimezone(settings.site.timezone).replace(tzinfo=None) - datetime.combine(coming.date, time())


def _is_time_to_tell(coming: Period, settings: Settings, now: datetime) -> bool:
    zone = settings.site.timezone
    if coming.time is None and now >= period_of(coming.kind, coming.date, zone).end - LAST_HOURS:
        return False
    if coming.kind == "high" and not MORNING <= now.astimezone(zone).time() < BEDTIME:
        return False
    starts_at = coming.chance.starts_at
    night_before_is_over = now >= period_of(coming.kind, coming.date - DAY, zone).end
    starts_soon = night_before_is_over and starts_at is not None and now >= starts_at - EARLY_NOTICE
    return starts_soon or _since_midnight(coming, settings, now) >= MESSAGE_TIMES[coming.kind].first_message


def _stays_beyond(
    threshold: float, forecast: Forecast, kind: ExtremeKind, on: date, settings: Settings, now: datetime
) -> bool:
    """Whether the day between the night of `on` and the next stays below the threshold."""
    if kind == "low":
        between = period(forecast, "high", on, settings, now)
    else:
        between = period(forecast, "low", on + DAY, settings, now)
    return between is not None and not between.until and SIGN_OF[kind] * (between.estimate.value - threshold) > 0


def _news(
    coming: Period, at_risk: tuple[float, ...], before: Told | None, settings: Settings, now: datetime
) -> News | None:
    if before and before.messages >= MOST_MESSAGES:
        return None
    if before is None or not before.thresholds:
        return "warning" if at_risk else None
    schedule, elapsed, chance = MESSAGE_TIMES[coming.kind], _since_midnight(coming, settings, now), coming.chance
    sign = SIGN_OF[coming.kind]
    worse_by = round(sign * (coming.estimate.value - before.value), 1)
    if at_risk and (worse_by >= LARGE_CHANGE or sign * (at_risk[-1] - before.thresholds[-1]) > 0):
        return "worse" if worse_by > 0 else "surer"
    is_last_call = elapsed >= schedule.last_call
    if elapsed >= schedule.too_late or (before.messages == MOST_MESSAGES - 1 and not is_last_call):
        return None
    # A forecast that ends before the night does cannot tell that the night has become milder.
    if chance.percent < SAFE_SHARE * settings.alerts.chance_percent:
        return None if coming.until else "clear"
    if worse_by >= CLEAR_CHANGE and at_risk:
        return "worse"
    if chance.risk == "likely" and chance.percent - before.percent >= CLEARLY_SURER_PERCENT:
        return "surer"
    return "milder" if worse_by <= -CLEAR_CHANGE and is_last_call and not coming.until else None
