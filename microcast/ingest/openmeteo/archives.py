"""Series that belong to no run: the stitched archive of a weather model, and the reanalyses."""

import time
from datetime import date, datetime

from microcast.config import Settings
from microcast.core.errors import ServiceError
from microcast.core.home import Home
from microcast.core.series import to_stamp
from microcast.core.times import DAY, HOUR, Span, merged, midnight, pieces, utc_now
from microcast.ingest.openmeteo.client import NotCoveredError
from microcast.ingest.openmeteo.hourly import AllowanceSpentError, ModelSource
from microcast.store import gaps
from microcast.store.database import reading, writing
from microcast.store.model_rows import add_model_rows, has_model_rows

REANALYSES = {"cerra": (date(1985, 1, 1), date(2021, 6, 30)), "era5": (date(1940, 1, 1), date.max)}
ERA5_DELAY = 6 * DAY


def days_to_fetch(home: Home, model: str, span: Span, now: datetime) -> list[Span]:
    """One span for each request, newest first. Up to 14 days cost the same as one, so near gaps share a request."""
    with reading(home) as db:
        return pieces(merged(gaps.missing_days(db, model, span, now), within=14 * DAY), 366 * DAY)


def fetch_days(home: Home, source: ModelSource, days: Span, now: datetime) -> int:
    """Store whole days from the archive. Gives the number of new rows."""
    source.reserve(home, (days.end - days.start) / DAY, now)
    dates = {"start_date": f"{days.start:%Y-%m-%d}", "end_date": f"{days.end - DAY:%Y-%m-%d}"}
    series = source.hourly("archive-api" if source.model in REANALYSES else "historical-forecast-api", dates, now)
    rows = source.rows(series.take(series.time < to_stamp(min(now, days.end))))
    with writing(home) as db:
        # A server that is out of step answers with nulls throughout, so an empty reply is soon asked for again.
        gaps.note_asked(db, gaps.days_of(source.model), days, now, gaps.LONGEST_WAIT if len(rows) else 6 * HOUR)
        return add_model_rows(db, rows)


def ensure_reanalysis(home: Home, settings: Settings, start: date, end: date, model: str | None = None) -> str:
    """Fetch what is missing from `start` to `end` inclusive, and give the model under which it is stored.

    Without `model` that is CERRA, or ERA5 where CERRA has nothing: outside Europe, and after June 2021.
    """
    for name in [model] if model else REANALYSES:
        first, last = REANALYSES[name]
        span = Span(midnight(max(start, first)), midnight(min(end, last, (utc_now() - ERA5_DELAY).date())) + DAY)
        source = ModelSource(settings, name)
        try:
            for days in days_to_fetch(home, name, span, utc_now()):
                _fetch_after_short_wait(home, source, days)
        except NotCoveredError:
            continue
        with reading(home) as db:
            if has_model_rows(db, name, span):
                return name
    raise ServiceError(
        f"Open-Meteo has no {model.upper() if model else 'reanalysis'} data for this place from {start} to {end}.",
        "CERRA covers Europe from 1985 to June 2021, and ERA5 the world from 1940. Within those, try again later.",
    )


def _fetch_after_short_wait(home: Home, source: ModelSource, days: Span) -> None:
    """Wait for the minute's limit to reset. The hourly and daily limits raise an error."""
    try:
        fetch_days(home, source, days, utc_now())
    except AllowanceSpentError as pause:
        if not pause.retry_after or pause.retry_after > 60:
            raise
        time.sleep(pause.retry_after)
        fetch_days(home, source, days, utc_now())
