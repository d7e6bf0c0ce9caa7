"""Showing the demo: in the app, or printed where there is no terminal."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from microcast.config import load_settings
from microcast.core.home import Home
from microcast.presentation.forecast_text import render_forecast
from microcast.presentation.report.text import render_text
from microcast.presentation.report.weekly import build_report


def run_demo(site: Path | None) -> None:
    # The owner's overrides are meant for the real station, and could take the "simulated" label off this one.
    for name in [name for name in os.environ if name.startswith("MICROCAST_") and "_DISPLAY__" not in name]:
        del os.environ[name]
    with TemporaryDirectory(prefix="microcast-demo-") as folder:
        home = Home.at(Path(folder))
        with Console(stderr=True).status("Starting") as status:
            from microcast.simulation.demo import prepare_demo

            forecast = prepare_demo(home, site, announce=status.update)
        now = forecast.issued_at
        if sys.stdin.isatty() and sys.stdout.isatty():
            from .app import MicrocastApp

            MicrocastApp(home, lambda: now, demo=True).run()
            return
        settings = load_settings(home)
        Console().print(render_forecast(forecast, settings, now), "")
        print(render_text(build_report(home, settings, now)), end="")
