"""Filling a throw-away home for the demo, through the real store, training and backtest."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from microcast.config import Settings, load_settings
from microcast.config.document import render
from microcast.core.errors import MicrocastError, NotEnoughDataError
from microcast.core.files import write_atomically
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, utc_now
from microcast.forecasting.backtest import backtest_home
from microcast.forecasting.retraining import train
from microcast.forecasting.serving import issue_forecast
from microcast.store.arrays import EARLIEST
from microcast.store.database import reading, writing
from microcast.store.model_rows import add_model_rows, overlap
from microcast.store.readings import add_readings

SIMULATED_DAYS = 75
SCORED_DAYS = 21


def prepare_demo(
    home: Home, site: Path | None, now: datetime | None = None, announce: Callable[[str], object] = lambda step: None
) -> Forecast:
    """Its issue is the demo's present: `now` for the simulated valley, and the end of the record for a real site."""
    now = now or utc_now()
    announce("Reading the site" if site else "Simulating a valley")
    settings = import_site(home, site) if site else _simulate(home, now)
    if site:
        with reading(home) as db:
            now = overlap(db, settings.forecast.model, EARLIEST, now).last
    announce("Training, and scoring the last three weeks")
    backtest = backtest_home(home, settings, now, now - SCORED_DAYS * DAY, SCORED_DAYS + 1)
    if site:
        # A site's weather-model rows may end with its readings.
        now = backtest.span.end
    announce("Training again, and forecasting")
    with suppress(NotEnoughDataError):
        train(home, settings, now)
    return issue_forecast(home, settings, now)


def _configure(home: Home, tables: dict[str, dict[str, object]]) -> Settings:
    write_atomically(home.config, render(tables).encode())
    return load_settings(home)


def _simulate(home: Home, now: datetime) -> Settings:
    from microcast.simulation.valley import SITE, simulate_companions, simulate_valley

    hours = SIMULATED_DAYS * 24
    start = now.replace(minute=now.minute // 10 * 10, second=0) - hours * HOUR
    readings, rows = simulate_valley(start, hours)
    with writing(home) as db:
        add_readings(db, readings, now)
        for each in (rows, *simulate_companions(start, hours)):
            add_model_rows(db, each)
    return _configure(home, {"site": SITE})


def import_site(home: Home, folder: Path) -> Settings:
    from microcast.ingest.files.forecasts import import_forecasts
    from microcast.ingest.files.run import import_readings

    try:
        about = json.loads((folder / "site.json").read_bytes())
        site = {key: about[key] for key in ("latitude", "longitude", "elevation", "timezone")}
        site |= {"name": f"{about.get('name', folder.name)} (replay)", "credit": about.get("credit", "")}
        model = about.get("model", "icon_d2")
        [readings, *_], [forecasts, *_] = (sorted(folder.glob(f"{name}.csv*")) for name in ("readings", "forecasts"))
    except (OSError, ValueError, KeyError, TypeError):
        raise MicrocastError(
            f"{folder} is not a site.",
            "It needs readings.csv, forecasts.csv and a site.json with latitude, longitude, elevation and timezone.",
        ) from None
    settings = _configure(home, {"site": site, "forecast": {"model": model}})
    import_readings(home, settings, [readings])
    import_forecasts(home, settings, forecasts)
    return settings
