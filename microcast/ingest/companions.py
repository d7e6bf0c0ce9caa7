"""Which companion models are fetched, and polling them. None of their failures touches the reference."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from microcast.config import Settings
from microcast.core.clock import ClockBehindError
from microcast.core.errors import MicrocastError, ServiceError, ThrottledError
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import DAY
from microcast.core.weather_models import WEATHER_MODELS, companion_candidates, label_of, provider_of
from microcast.ingest.openmeteo import covers
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.ingest.openmeteo.runs import poll_companion
from microcast.store.places import claim_place

MOST_PICKED = 4
COVERAGE_HOLDS = 30 * DAY
"""Grids change and models are retired, so each is asked about again after this long."""


class _Probe(NamedTuple):
    at: datetime
    covers: bool | None
    """None while the service has failed to say, which it has since `at`."""


class _Coverage(BaseModel):
    """Which models cover a place. It is only a cache: the choice follows from it and the config."""

    place: tuple[float, float, str]
    probes: dict[str, _Probe] = {}


def fetched_companions(home: Home, settings: Settings, now: datetime) -> list[str]:
    """Those that the owner listed, or else those picked so far. It uses no network."""
    coverage = _read_coverage(home, settings)
    return _choose(settings, coverage.probes.get, now)


def pick_companions(home: Home, settings: Settings, now: datetime) -> tuple[list[str], dict[str, MicrocastError]]:
    """The same after asking what is not known yet, with the failure of each model that could not be asked about."""
    coverage = _read_coverage(home, settings)
    failures: dict[str, MicrocastError] = {}
    known = dict(coverage.probes)

    def probe(model: str) -> _Probe:
        last = known.get(model)
        if last and last.covers is not None and last.at <= now < last.at + COVERAGE_HOLDS:
            return last
        try:
            found = _Probe(now, covers(settings, model, home))
        except ThrottledError:
            raise
        except ServiceError as error:
            failures[model], found = error, last or _Probe(now, None)
        coverage.probes[model] = found
        return found

    try:
        return _choose(settings, probe, now), failures
    finally:
        if coverage.probes != known:
            write_atomically(_path(home), coverage.model_dump_json().encode())


def _choose(settings: Settings, probe: Callable[[str], _Probe | None], now: datetime) -> list[str]:
    reference, listed = settings.forecast.model, settings.forecast.companions
    if listed is not None:
        return [model for model in dict.fromkeys(listed) if model in WEATHER_MODELS and model != reference]
    picked = []
    services: set[str | None] = set()
    for model in companion_candidates(reference, settings.site.latitude, settings.site.longitude):
        if len(services) < MOST_PICKED and provider_of(model) not in services and (found := probe(model)):
            # A model that cannot be asked about keeps its place for a day, so that a hiccup changes no choice.
            if found.covers or (found.covers is None and now < found.at + DAY):
                services.add(provider_of(model))
            if found.covers:
                picked.append(model)
    return picked


def poll_companions(home: Home, settings: Settings, now: datetime) -> None:
    """Store each companion's newest run. One that fails is reported once the others are stored."""
    claim_place(home, settings.site)
    models, failures = pick_companions(home, settings, now)
    for model in models:
        try:
            poll_companion(home, ModelSource(settings, model, home), now)
        except ThrottledError:
            raise
        except (ServiceError, ClockBehindError) as error:
            failures[model] = error
    if failures:
        causes: dict[str, list[str]] = {}
        for model, failure in failures.items():
            causes.setdefault(failure.cause, []).append(label_of(model))
        named = " ".join(f"{', '.join(labels)}: {cause}" for cause, labels in causes.items())
        raise ServiceError(named, "The forecast goes on from the other weather models.")


def _read_coverage(home: Home, settings: Settings) -> _Coverage:
    fresh = _Coverage(place=(settings.site.latitude, settings.site.longitude, settings.forecast.base_url))
    try:
        stored = _Coverage.model_validate_json(_path(home).read_bytes())
    except (FileNotFoundError, ValidationError):
        return fresh
    return stored if stored.place == fresh.place else fresh


def _path(home: Home) -> Path:
    return home.state / "coverage.json"
