"""Which of the stored weather models a forecast reads beside the reference."""

from datetime import datetime

from microcast.config.forecast import MOST_COMPANIONS, ForecastSettings
from microcast.core.times import DAY, Span, to_stored
from microcast.core.weather_models import REANALYSES
from microcast.store.database import Connection
from microcast.store.model_rows import can_forecast


def stored_companions(db: Connection, settings: ForecastSettings, span: Span) -> list[str]:
    """Those that the owner listed, or else every model with rows in the span, in order of their ids.

    Of more than `MOST_COMPANIONS`, those that reach furthest into the span are taken.
    """
    found = db.execute(
        """
        SELECT model FROM model_rows WHERE valid_time BETWEEN ? AND ?
        GROUP BY model ORDER BY max(valid_time) DESC, model
        """,
        [to_stored(span.start), to_stored(span.end)],
    ).fetchall()
    others = [model for (model,) in found if model not in (settings.model, *REANALYSES)]
    listed = settings.companions
    return sorted([model for model in others if listed is None or model in listed][:MOST_COMPANIONS])


def can_issue(db: Connection, settings: ForecastSettings, now: datetime) -> bool:
    """Whether the reference, or else a companion, covers the hours that a forecast needs."""
    return can_forecast(db, settings.model, now) or any(
        can_forecast(db, model, now) for model in stored_companions(db, settings, Span(now, now + DAY))
    )
