"""The day's lessons, kept between issues. Deleting the file changes no forecast: they are then learned again."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import safetensors.numpy

from microcast.config import Settings
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import HOUR, Span
from microcast.core.variables import HORIZON
from microcast.forecasting.lessons import SETTLING_HOURS, Lessons
from microcast.store.database import Connection
from microcast.store.fingerprints import fingerprint_hours, fingerprint_model_rows

log = logging.getLogger(__name__)


def cache_key(db: Connection, settings: Settings, span: Span, models: Sequence[str], version: str) -> str:
    """It changes with anything that the lessons rest on. The span ends at the midnight with which their day begins."""
    midnight = span.end
    site = settings.site
    parts = (
        span,
        (site.latitude, site.longitude, site.elevation, str(site.timezone)),
        (settings.training.method, settings.training.history_from, models, version),
        fingerprint_hours(db, Span(span.start, midnight - SETTLING_HOURS * HOUR)),
        fingerprint_model_rows(db, models, Span(span.start - 24 * HOUR, midnight + HORIZON * HOUR), midnight),
        # An upgrade may change how they are learned.
        max(path.stat().st_mtime_ns for path in Path(__file__).parent.rglob("*.py")),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _path(home: Home) -> Path:
    return home.cache / "lessons"


def read_lessons(home: Home, key: str, day: int) -> Lessons | None:
    """None unless the file is whole and was written under this key."""
    try:
        content = _path(home).read_bytes()
    except OSError:
        return None
    seal, content = content[:32], content[32:]
    if seal != _seal(key, content):
        return None
    tables = safetensors.numpy.load(content)
    return Lessons(day + 1 - len(next(iter(tables.values()))), day, tables)


def write_lessons(home: Home, key: str, lessons: Lessons) -> None:
    content = safetensors.numpy.save({name: table.copy() for name, table in lessons.tables.items()})
    try:
        write_atomically(_path(home), _seal(key, content) + content)
    except OSError as error:
        log.warning("The day's lessons could not be kept, so each forecast will take longer. %s", error)


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
