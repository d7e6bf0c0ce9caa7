"""Weather-model rows, as Open-Meteo names them: `model,available_at,valid_time,temperature_2m,...`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC
from pathlib import Path

import numpy as np
import polars as pl

from microcast.config import Settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.series import ModelRows, Series, Stamps
from microcast.core.times import utc_now
from microcast.core.variables import MODEL_VARIABLES
from microcast.ingest.files.cells import parse_numbers
from microcast.ingest.files.options import DATE_ORDERS
from microcast.ingest.files.run import scratch_folder
from microcast.ingest.files.stamps import StampReader, TimeColumns
from microcast.ingest.files.table import Table
from microcast.ingest.files.unpack import list_files, unpack
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows
from microcast.store.revisions import stretches

_REQUIRED = ("available_at", "valid_time", "temperature_2m")
_TIMES = ("run_time", "available_at", "valid_time")


def import_forecasts(home: Home, settings: Settings, path: Path) -> Counter[str]:
    """Gives the number of new rows of each model. A file without a `model` column is of the configured one."""
    added: Counter[str] = Counter()
    with scratch_folder(home) as scratch:
        for file in list_files(path):
            try:
                found = [rows for part in unpack(file, scratch) for rows in _read(Table(part.path), settings)]
            except MicrocastError as error:
                raise MicrocastError(f"{file.name}: {error.cause}", error.remedy) from error
            for rows in found:
                for stretch in stretches(rows.valid.time):
                    with writing(home) as db:
                        added[rows.model] += add_model_rows(db, rows.take(stretch))
    return added


def _read(table: Table, settings: Settings) -> Iterator[ModelRows]:
    places = {column.name.lower().split()[0]: place for place, column in enumerate(table.columns) if column.name}
    if missing := [name for name in _REQUIRED if name not in places]:
        raise MicrocastError(
            f"It has no column {missing[0]}.",
            f"Weather-model rows need {', '.join(_REQUIRED)}. For a station's readings, leave out --forecasts.",
        )
    places = {name: place for name, place in places.items() if name in ("model", *_TIMES, *MODEL_VARIABLES)}
    readers = {name: StampReader(TimeColumns("text", [places[name]])) for name in _TIMES if name in places}
    blocks = []
    for block in table.blocks(list(places.values())):
        for reader in readers.values():
            reader.add(block)
        numbers = {name: parse_numbers(block[places[name]], "", ".") for name in MODEL_VARIABLES if name in places}
        blocks.append(pl.DataFrame({name: block[place].replace("", None) for name, place in places.items()} | numbers))
    if table.broken_lines or not blocks:
        raise MicrocastError(f"It has broken lines: {table.broken_lines:,}.", "Mend or delete them.")
    frame = pl.concat(blocks)
    frame = frame if "model" in frame else frame.with_columns(model=None)
    models = frame["model"].cast(str).str.to_lowercase().fill_null(settings.forecast.model)
    times = {name: _times(name, frame, readers) for name in _TIMES}
    valid = Series(times["valid_time"], {name: frame[name].to_numpy() for name in MODEL_VARIABLES if name in frame})
    usable = ~np.isnat(valid.time) & (np.abs(valid["temperature_2m"]) < 100)
    if not usable.any():
        raise MicrocastError("It has no row with a valid_time and a temperature_2m in °C.", "Check those columns.")
    for model in models.unique(maintain_order=True):
        rows = ModelRows(model, times["run_time"], times["available_at"], valid)
        yield rows.take(usable & (models == model).to_numpy())


def _times(name: str, frame: pl.DataFrame, readers: Mapping[str, StampReader]) -> Stamps:
    if name not in readers:
        return np.full(len(frame), np.datetime64("NaT"), "datetime64[s]")
    time = readers[name].finish(np.ones(len(frame), bool), DATE_ORDERS, UTC, utc_now().date(), certain=True)
    # An unreadable available_at must not pass for an empty one, which would make the row known at every time.
    if len(unreadable := frame[name].filter(np.isnat(time)).drop_nulls()):
        raise MicrocastError(f"Its {name} {unreadable[0]!r} is not a time.", "Write times as 2026-01-31T06:00:00Z.")
    return time
