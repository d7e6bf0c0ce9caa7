"""The weather models' past, for the span of the readings: whole runs where they are kept, else an archive's days."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from itertools import groupby

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.series import ModelRows
from microcast.core.times import DAY, HOUR, Span, midnight
from microcast.core.weather_models import WEATHER_MODELS
from microcast.ingest.backfill.stage import Stage, Step
from microcast.ingest.companions import fetched_companions
from microcast.ingest.openmeteo.archives import days_to_fetch, fetch_days, fetch_previous_days
from microcast.ingest.openmeteo.client import RunUnavailableError
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.ingest.openmeteo.runs import Run, fetch_run
from microcast.store import gaps
from microcast.store.database import reading, writing
from microcast.store.model_rows import newest_run
from microcast.store.places import claim_place
from microcast.store.readings import readings_span

COMPANION_RUNS_SPAN = 400 * DAY
"""A companion's runs cost a request each, so its older days come from the Previous Runs API, a year at a time."""
PREVIOUS_RUNS_FROM = date(2024, 1, 1)

Planner = Callable[[Home, Settings, ModelSource, Span, datetime], Iterator[Step]]


def _plan(planner: Planner, of_companions: bool, home: Home, settings: Settings, now: datetime) -> list[Step]:
    """For the span of the readings. It ends at the last one, so that a clock that is ahead asks for no future data."""
    models = fetched_companions(home, settings, now) if of_companions else [settings.forecast.model]
    if not models:
        return []
    claim_place(home, settings.site)
    with reading(home) as db:
        if not (span := readings_span(db)):
            return []
    needed = Span(midnight(settings.history_start(span[0])), min(now, span[1]))
    sources = (ModelSource(settings, model, home) for model in models)
    steps = [step for source in sources for step in planner(home, settings, source, needed, now)]
    return sorted(steps, key=lambda step: step.span.end, reverse=True)


def _runs(home: Home, settings: Settings, source: ModelSource, needed: Span, now: datetime) -> Iterator[Step]:
    model = WEATHER_MODELS[source.model]
    every, delay = model.archived_run_hours * HOUR, model.delay_hours * HOUR
    start = max(needed.start, midnight(model.runs_from))
    if source.is_companion:
        start = max(start, midnight(needed.end - COMPANION_RUNS_SPAN))
    with reading(home) as db:
        # A polled station that is silent may yet upload what it has logged.
        polled_until = newest_run(db, source.model, needed.end) if settings.station.source != "none" else None
    end = min(max(needed.end, polled_until or needed.end), now - delay)
    times = gaps.missing_runs(home, source.model, Span(start, end), every, now)
    # A companion's runs are stored a day at a time, which spares the disk thousands of writes.
    for _, group in groupby(times, key=lambda time: time.date() if source.is_companion else time):
        runs = [Run(time, time + delay) for time in group]
        span = Span(runs[-1].time, runs[0].time + every)
        yield Step(gaps.runs_of(source.model), span, partial(_fetch_runs, home, source, runs), _optional(source))


def _fetch_runs(home: Home, source: ModelSource, runs: Sequence[Run], now: datetime) -> int:
    fetched: dict[datetime, ModelRows | None] = {}
    try:
        for run in runs:
            source.reserve(home, 1, now)
            try:
                fetched[run.time] = fetch_run(source, run, now)
            except RunUnavailableError:
                fetched[run.time] = None
    finally:
        stored = _store_runs(home, source, fetched, now) if fetched else 0
    return stored


def _store_runs(home: Home, source: ModelSource, fetched: dict[datetime, ModelRows | None], now: datetime) -> int:
    every = WEATHER_MODELS[source.model].archived_run_hours * HOUR
    with writing(home) as db:
        lacking = [time for time, rows in fetched.items() if not (rows and source.store(db, rows))]
        for time in lacking:
            gaps.note_asked(db, gaps.runs_of(source.model), Span(time, time + every), now)
    return len(fetched) - len(lacking)


def _days(home: Home, settings: Settings, source: ModelSource, needed: Span, now: datetime) -> Iterator[Step]:
    """A companion is never stitched: beside honest runs of the reference, hindsight would earn it undue weight."""
    start = max(needed.start, midnight(WEATHER_MODELS[source.model].stitched_from))
    if source.is_companion:
        start = max(start, midnight(PREVIOUS_RUNS_FROM))
    # Fetch only days that are over, since the poll fetches today.
    span = Span(start, min(midnight(needed.end) + DAY, midnight(now)))
    fetch = fetch_previous_days if source.is_companion else fetch_days
    for days in days_to_fetch(home, source.model, span, now):
        yield Step(gaps.days_of(source.model), days, partial(fetch, home, source, days), _optional(source))


def _optional(source: ModelSource) -> str:
    return source.label if source.is_companion else ""


RUNS = Stage("Past runs", "run", partial(_plan, _runs, False))
STITCHED = Stage("Stitched archive", "hour", partial(_plan, _days, False))
COMPANION_RUNS = Stage("Other models' runs", "run", partial(_plan, _runs, True))
COMPANION_DAYS = Stage("Other models' archive", "row", partial(_plan, _days, True))

MODEL_STAGES = (RUNS, STITCHED, COMPANION_RUNS, COMPANION_DAYS)
