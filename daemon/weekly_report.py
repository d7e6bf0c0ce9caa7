"""Saving last week's report every Monday, and sending it if asked."""

from datetime import datetime

from microcast.config import Settings
from microcast.files import write_atomically
from microcast.home import Home
from microcast.report import build_report, render_html, wording
from microcast.report.weekly import WEEK, midnight
from microcast.times import DAY, HOUR

from .delivery import Message
from .outbox import editing, send_waiting

_AFTER_MIDNIGHT = 8 * HOUR
"""Nobody wants scores in the night."""


def report_if_due(home: Home, settings: Settings, now: datetime) -> None:
    """A report missed on Monday is made later in the week. A week without scores gets none."""
    zone = settings.site.timezone
    today = (now.astimezone(zone) - _AFTER_MIDNIGHT).date()
    monday = today - today.weekday() * DAY
    end = midnight(monday, zone)
    with editing(home) as outbox:
        if outbox.reported_until and outbox.reported_until >= end:
            return
        report = build_report(home, settings, end, kind="live")
        if not (totals := report.totals):
            return
        path = home.reports / f"{monday - WEEK:%G-W%V}.html"
        write_atomically(path, render_html(report).encode())
        outbox.reported_until = end
        if not (settings.alerts.weekly_report and settings.alerts.urls):
            return
        lines = [
            f"{wording.period(report)}.",
            wording.verdict(totals, settings),
            *wording.caveats(report.kind, totals, settings),
            *(f"{heading}: {fact}" for heading, fact in wording.facts(report, totals).items()),
            settings.credit,
        ]
        outbox.post(Message(f"The week at {settings.site.name}", "\n".join(lines), attachment=str(path)), end + WEEK)
    send_waiting(home, settings, now)
