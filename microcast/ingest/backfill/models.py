"""The weather model's past, for the span of the readings: whole runs where they are kept, else the stitched series."""

from datetime import datetime
from functools import partial

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, Span, midnight
from microcast.core.weather_models import WEATHER_MODELS
from microcast.ingest.backfill.stage import Stage, Step
from microcast.ingest.openmeteo.archives import days_to_fetch, fetch_days
from microcast.ingest.openmeteo.client import RunUnavailableError
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.ingest.openmeteo.runs import RUN_HOURS, Run, fetch_run
from microcast.store import gaps
from microcast.store.database import Connection, reading, writing
from microcast.store.model_rows import add_model_rows, newest_run
from microcast.store.readings import readings_span


def _needed(db: Connection, settings: Settings, now: datetime) -> Span | None:
    """The span of the readings. It ends at the last one, so that a clock that is ahead asks for no future data."""
    span = readings_span(db)
    if span is None:
        return None
    first, last = span
    return Span(midnight(settings.history_start(first)), min(now, last))


def _plan_runs(home: Home, settings: Settings, now: datetime) -> list[Step]:
    source, model = ModelSource(settings), WEATHER_MODELS[settings.forecast.model]
    every, delay = model.archived_run_hours * HOUR, model.delay_hours * HOUR
    with reading(home) as db:
        if not (needed := _needed(db, settings, now)):
            return []
        start = max(needed.start, midnight(model.runs_from))
        # A polled station that is silent may yet upload what it has logged.
        polled_until = newest_run(db, source.model) if settings.station.source != "none" else None
        end = min(max(needed.end, polled_until or needed.end), now - delay)
        runs = gaps.missing_runs(db, source.model, Span(start, end), every, now)
    return [
        Step(gaps.runs_of(source.model), span, partial(_fetch_run, home, source, span, Run(run, run + delay)))
        for run in runs
        for span in [Span(run, run + every)]
    ]


def _fetch_run(home: Home, source: ModelSource, span: Span, run: Run, now: datetime) -> int:
    source.reserve(home, RUN_HOURS / 24, now)
    try:
        rows = fetch_run(source, run, now)
    except RunUnavailableError:
        rows = None
    with writing(home) as db:
        if rows and add_model_rows(db, rows):
            return 1
        gaps.note_asked(db, gaps.runs_of(source.model), span, now)
    return 0


def _plan_stitched(home: Home, settings: Settings, now: datetime) -> list[Step]:
    source = ModelSource(settings)
    with reading(home) as db:
        if not (needed := _needed(db, settings, now)):
            return []
    start = max(needed.start, midnight(WEATHER_MODELS[source.model].stitched_from))
    # Fetch only days that are over, since the poll fetches today.
    span = Span(start, min(midnight(needed.end) + DAY, midnight(now)))
    return [
        Step(gaps.days_of(source.model), days, partial(fetch_days, home, source, days))
        for days in days_to_fetch(home, source.model, span, now)
    ]


RUNS = Stage("Past runs", "run", _plan_runs)
STITCHED = Stage("Stitched archive", "hour", _plan_stitched)


MODEL_STAGES = (RUNS, STITCHED)
