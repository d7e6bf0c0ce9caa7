"""Weather-model rows."""

from pathlib import Path

import polars as pl

from microcast.config import Settings
from microcast.home import Home
from microcast.series import ModelRows, Series
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows
from microcast.variables import MODEL_VARIABLES


def import_forecasts(home: Home, settings: Settings, path: Path) -> int:
    added = 0
    for (model,), rows in pl.read_csv(path, infer_schema=False).group_by("model"):
        available, valid = (
            rows[name].str.to_datetime("%Y-%m-%dT%H:%M:%SZ").to_numpy().astype("datetime64[s]")
            for name in ("available_at", "valid_time")
        )
        values = {name: rows[name].cast(float).to_numpy() for name in MODEL_VARIABLES if name in rows}
        unknown = available.copy()
        unknown[:] = "NaT"
        with writing(home) as db:
            added += add_model_rows(db, ModelRows(str(model), unknown, available, Series(valid, values)))
    return added
