"""The outlooks for the app, which neither fetches, fits nor writes."""

from dataclasses import dataclass

from microcast.outlook.from_models import load_for_outlooks, model_outlooks
from microcast.outlook.issued import DayAheadScore, score_issued
from microcast.outlook.present import brought_up_to_date
from microcast.outlook.stored import Outlook, Range, load_outlooks, load_station_outlooks
from microcast.presentation.views.context import ViewContext


@dataclass(frozen=True)
class OutlookView:
    outlooks: dict[Range, Outlook]
    issued: list[DayAheadScore]


def load_outlook_view(context: ViewContext) -> OutlookView:
    """Outlooks that were stored on an earlier day are worked out anew, so that "tomorrow" moves on at midnight."""
    home, settings, now, zone = context.home, context.settings, context.now, context.settings.site.timezone
    outlooks = load_outlooks(home)
    todays = {
        name for name, each in outlooks.items() if each.made_at.astimezone(zone).date() == now.astimezone(zone).date()
    }
    if not todays >= {"day", "weeks"}:
        with context.reading() as db:
            stored = load_for_outlooks(db, settings, now)
        outlooks |= model_outlooks(stored, settings, now, load_station_outlooks(home))
    with context.reading() as db:
        current = {name: brought_up_to_date(db, outlook, zone, now) for name, outlook in outlooks.items()}
        return OutlookView(current, score_issued(db, settings, now))
