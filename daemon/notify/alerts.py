"""The daemon's check for anything that the owner should hear of: trouble, frost, heat and the daily message."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.forecast import Forecast, period_of
from microcast.core.home import Home
from microcast.core.job_health import JobHealth
from microcast.core.times import DAY, HOUR, midnight
from microcast.operations.delivery import Message
from microcast.operations.troubles import find_troubles, gather_facts
from microcast.presentation.alert_text import daily_text, warning_body, warning_title
from microcast.store.database import writing
from microcast.store.warnings import SentWarning, add_warnings

from .decision import BEDTIME, decide
from .outbox import Outbox, editing, send_waiting
from .trouble_messages import post_troubles

REMEMBERED_FOR = 3 * DAY


def check_alerts(
    home: Home,
    settings: Settings,
    now: datetime,
    jobs: Mapping[str, JobHealth] | None = None,
    unstored: Forecast | None = None,
) -> None:
    """Nothing here needs the disk to take a write. `unstored` is a forecast that it has refused."""
    try:
        facts = gather_facts(home, settings, now, jobs or {}, unstored=unstored)
        troubles = find_troubles(facts)
        with editing(home) as outbox:
            post_troubles(outbox, troubles, settings, now)
        # By a wrong clock, "tonight" may be any night.
        if not any(text for trouble, text in troubles.items() if trouble.name == "clock"):
            with editing(home) as outbox:
                if facts.forecast:
                    post_warnings(outbox, facts.forecast, settings, now)
                _post_daily(outbox, facts.forecast, settings, now)
    finally:
        try:
            send_waiting(home, settings.alerts.urls, now)
        finally:
            _record_warnings(home)


def compute_unstored(home: Home, settings: Settings, now: datetime) -> Forecast:
    """For a child process: the forecaster's libraries must stay out of the daemon."""
    from microcast.forecasting.serving import compute_forecast

    return compute_forecast(home, settings, now)


def post_warnings(outbox: Outbox, forecast: Forecast, settings: Settings, now: datetime) -> None:
    zone = settings.site.timezone
    # What lies in the future was written by a clock that ran ahead.
    outbox.told = [
        told for told in outbox.told if told.warned_at <= now + HOUR and now < midnight(told.date) + REMEMBERED_FOR
    ]
    for news, coming, before, told, spell_goes_on in decide(forecast, settings, now, outbox.told):
        outbox.told = [*(each for each in outbox.told if (each.kind, each.date) != (told.kind, told.date)), told]
        warnings = [SentWarning(told.kind, told.date, threshold, told.warned_at) for threshold in told.thresholds]
        if before and not before.messages:
            outbox.unrecorded += [SentWarning(told.kind, told.date, each, told.warned_at) for each in before.thresholds]
        if news:
            body = warning_body(
                coming,
                forecast,
                settings,
                now,
                told_before=before.value if before else None,
                spell_threshold=told.thresholds[-1] if spell_goes_on else None,
            )
            message = Message(warning_title(news, coming, settings), body, "success" if news == "clear" else "warning")
            outbox.post(message, period_of(told.kind, told.date, zone).end, f"{told.kind} {told.date}", warnings)


def _post_daily(outbox: Outbox, forecast: Forecast | None, settings: Settings, now: datetime) -> None:
    alerts, local = settings.alerts, now.astimezone(settings.site.timezone)
    is_time = alerts.daily_hour <= local.hour and local.time() < BEDTIME
    if alerts.daily_message and is_time and outbox.daily_sent_on != local.date():
        outbox.daily_sent_on = local.date()
        end_of_day = midnight(local.date() + DAY, settings.site.timezone)
        outbox.post(Message(*daily_text(forecast, settings, now)), end_of_day, "daily")


def _record_warnings(home: Home) -> None:
    """If the database takes nothing now, they stay in the outbox until it does."""
    with suppress(StoreError, OSError), editing(home) as outbox:
        if outbox.unrecorded:
            with writing(home) as db:
                add_warnings(db, outbox.unrecorded)
            outbox.unrecorded = []
