"""Homes of any age for the benchmarks: simulated one-minute readings, model runs and a forecast for every hour."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from shutil import rmtree

import numpy as np
from filelock import FileLock

from benchmarks.measure import SHARED
from microcast.config import load_settings
from microcast.config.document import render
from microcast.core.errors import NotEnoughDataError
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.series import ONE_HOUR, from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, floor_hour, utc_now
from microcast.forecasting.forecaster import LOOK_BACK, forecast_hours
from microcast.forecasting.history import load_history
from microcast.forecasting.serving import issue_forecast, train
from microcast.simulation.demo import import_site
from microcast.simulation.valley import SITE, simulate_valley
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings

_YEAR = 8760 * ONE_HOUR


def build_home(folder: Path, days: int) -> Home:
    """It ends now. Its past forecasts are the real forecaster's, without a tuned LSTM, stored as live ones."""
    home, now = Home.at(folder), utc_now()
    write_atomically(home.config, render({"site": SITE}).encode())
    settings = load_settings(home)
    start = now.replace(second=0) - days * DAY
    readings, rows = simulate_valley(start, 24 * days, seed=days, minutes=1)
    with writing(home) as db:
        add_readings(db, readings, now)
        add_model_rows(db, rows)
    end = to_stamp(floor_hour(now))
    for first in np.arange(to_stamp(floor_hour(start) + HOUR), end, _YEAR):
        last = min(first + _YEAR, end) - ONE_HOUR
        history = load_history(home, settings, from_stamp(first) - LOOK_BACK, from_stamp(last))
        forecasts = forecast_hours(history, {}, first, last).forecasts(settings.forecast.model, "starter")
        with writing(home) as db:
            add_forecasts(db, forecasts)
    with suppress(NotEnoughDataError):
        train(home, settings, now)
    issue_forecast(home, settings, now)
    return home


def cached_home(days: int) -> Home:
    """One in the temporary folder, built again once it is an hour old. Copy it before changing it."""
    folder = Path(tempfile.gettempdir(), "microcast-benchmarks", f"{days}-days")
    built = folder / "built"
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not built.exists() or utc_now().timestamp() - built.stat().st_mtime > 3600:
            rmtree(folder, ignore_errors=True)
            build_home(folder, days)
            built.touch()
    return Home.at(folder)


def site_home(folder: Path, site: str) -> Home:
    """One of the real stations."""
    if not SHARED.is_dir():
        sys.exit("Skipped: the reference data in ../shared is absent.")
    import_site(Home.at(folder), SHARED / "sites" / site)
    return Home.at(folder)
