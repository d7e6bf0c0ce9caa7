"""Nearby stations' files, as further input for tomorrow."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from microcast.config import Settings
from microcast.core.errors import ConfigError
from microcast.core.home import Home
from microcast.core.series import ONE_HOUR, Series, from_stamp
from microcast.outlook.record import Record
from microcast.store.database import reading
from microcast.store.readings import load_hourly

_MOST_BEHIND = 6 * ONE_HOUR


def with_neighbours(home: Home, settings: Settings, record: Record, *, only_current: bool) -> Record:
    """With `only_current`, a file that stops before the record does is left out, and a note says so."""
    for name in settings.outlook.neighbours:
        hours = _hourly(home, settings, home.config.parent / name.expanduser(), record)
        measured = hours.time[~np.isnan(hours["temperature"])]
        if len(measured) and not (only_current and measured[-1] < record.hours.time[-1] - _MOST_BEHIND):
            record = replace(record, neighbours=(*record.neighbours, hours))
        else:
            record = record.with_note(
                f"The neighbour {name.name} is left out, since it has no readings as recent as yours."
            )
    return record


def _hourly(home: Home, settings: Settings, path: Path, record: Record) -> Series:
    """A neighbour has a store of its own, so that its file is read, checked and averaged just as the owner's are."""
    if not path.is_file():
        raise ConfigError(f"There is no neighbour's file at {path}.", "Correct [outlook] neighbours in the config.")
    store = Home.at(home.data / "outlooks" / "neighbours" / hashlib.sha256(bytes(path)).hexdigest()[:16])
    imported, version = store.data / "imported", f"{path.stat().st_mtime_ns} {path.stat().st_size}"
    if not imported.is_file() or imported.read_text(encoding="utf-8") != version:
        from microcast.ingest.files import import_readings

        shutil.rmtree(store.data, ignore_errors=True)
        import_readings(store, settings, [path])
        imported.write_text(version, encoding="utf-8")
    with reading(store) as db:
        return load_hourly(db, from_stamp(record.hours.time[0]), from_stamp(record.hours.time[-1]))
