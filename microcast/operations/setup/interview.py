"""From the first question to a saved config and a running daemon."""

import subprocess
import sys

import typer

from microcast.config import Settings
from microcast.config.settings import parse_settings
from microcast.core.home import Home
from microcast.core.job_health import is_running
from microcast.core.station_sources import SOURCES
from microcast.operations.setup.place import ask_site, describe, position_of
from microcast.operations.setup.prompts import ask, say
from microcast.operations.setup.saving import InitOptions, Table, first_draft, save, with_best_model
from microcast.operations.setup.station import ask_source, connect, console_steps


def interview(home: Home, given: InitOptions) -> None:
    """Nothing is saved until every question is answered, so Ctrl-C is safe."""
    tables = first_draft(home, given)
    source = given.source.lower() if given.source else ask_source()
    while not (answers := _station_and_site(source, given, tables, home)):
        source = ask_source()
    tables |= answers
    display = tables.get("display", {})
    units = ask("Show temperatures in C or F", _read_units, "F" if display.get("units") == "imperial" else "C")
    tables["display"] = display | {"units": units}
    say()
    _offer_start(home, save(home, tables if given.model else with_best_model(tables)))


def _station_and_site(source: str, given: InitOptions, tables: Table, home: Home) -> Table | None:
    base_url = parse_settings(tables).forecast.base_url
    site = ask_site(given.site, None, base_url) if SOURCES[source].public else None
    if not (connected := connect(source, tables | {"site": site or tables["site"]}, home)):
        return None
    station, device = connected
    if site is None:
        site = ask_site(given.site, device, base_url)
    elif device:
        site |= position_of(device) | {"name": device.name.partition(" (")[0]}
        say(f"The forecast will be for that station, at {describe(site)}.")
    return {"site": site, "station": station}


def _read_units(answer: str) -> str:
    try:
        return {"c": "metric", "m": "metric", "f": "imperial", "i": "imperial"}[answer.lstrip("°")[:1].lower()]
    except KeyError:
        raise ValueError("Type C or F.") from None


def _offer_start(home: Home, settings: Settings) -> None:
    if settings.station.source == "push":
        say(f"\n{console_steps(settings.station.listen)}")
    say()
    if is_running(home):
        say("The daemon is running, and takes up the new config by itself.")
    elif typer.confirm("Run microcast in the background, now and at every boot?", True) and _run("daemon", "install"):
        say("It fetches past readings and forecasts by itself, and learns from them.")
    else:
        say("`microcast daemon start` runs it until the next boot.")
        has_history = bool(SOURCES[settings.station.source].station)
        if has_history and typer.confirm(
            "Fetch past readings and forecasts now? It takes minutes; Ctrl-C loses nothing.", True
        ):
            _run("backfill")
    say("\nBring logged files with `microcast import FILE`, and see the forecast with `microcast tui`.")


def _run(*words: str) -> bool:
    """Run a command in the owner's terminal. It cannot be called directly, since the core never imports the daemon."""
    return subprocess.run([sys.executable, "-m", "microcast", *words], check=False).returncode == 0
