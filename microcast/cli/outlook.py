"""`microcast outlook`."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from microcast.cli.common import JsonOption, command_app
from microcast.config import load_settings
from microcast.core.errors import MicrocastError, NotEnoughDataError
from microcast.core.home import Home
from microcast.core.text import count, percent
from microcast.core.times import utc_now
from microcast.outlook.stored import TITLES, Range
from microcast.presentation.formatting import Units
from microcast.presentation.outlook_text import errors_table, outlook_json, render_outlook

app = command_app()


@app.callback(no_args_is_help=True, epilog="Example: microcast outlook weeks")
def outlook() -> None:
    """Look further: tomorrow, 15 days or 12 months. Each uses the methods that did best on your own record."""


@app.command(epilog="Example: microcast outlook day --backtest-from=2025-01-01 --output=days.csv")
def day(
    as_json: JsonOption = False,
    backtest_from: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Train before this day, and score every day from it."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the backtest's days here, as date,mean,min,max in °C.")
    ] = None,
) -> None:
    """Tomorrow's mean, minimum and maximum."""
    if backtest_from:
        _backtest(backtest_from, output, as_json)
    elif output:
        raise MicrocastError("--output is for a backtest.", "Add --backtest-from=DATE, or use --json for the outlook.")
    else:
        _show("day", as_json)


@app.command(epilog="Example: microcast outlook weeks --json")
def weeks(as_json: JsonOption = False) -> None:
    """The daily maximum for 15 days."""
    _show("weeks", as_json)


@app.command(epilog="Example: microcast outlook year")
def year(as_json: JsonOption = False) -> None:
    """Monthly means for 12 months."""
    _show("year", as_json)


@app.command(epilog="Example: microcast outlook refresh")
def refresh() -> None:
    """Bring all three up to date, as the daemon does daily. One that lacks history is skipped."""
    from microcast.outlook.build import current_outlook

    home = Home.locate()
    settings, failure = load_settings(home), None
    for name in TITLES:
        try:
            print(f"{name}: {current_outlook(home, settings, name, utc_now()).method}")
        except NotEnoughDataError as error:
            print(error, file=sys.stderr)
        except MicrocastError as error:
            failure = error  # A neighbour's broken file must not hold up the other two.
    if failure:
        raise failure


def _show(name: Range, as_json: bool) -> None:

    from microcast.outlook.build import current_outlook

    home, now = Home.locate(), utc_now()
    settings = load_settings(home)
    with Console(stderr=True).status("Learning from your record"):
        made = current_outlook(home, settings, name, now)
    if as_json:
        print(json.dumps(outlook_json(made, settings, now), indent=2))
    else:
        Console().print(render_outlook(made, settings, now))


def _backtest(start: datetime, output: Path | None, as_json: bool) -> None:

    from microcast.outlook.backtest import backtest_day
    from microcast.outlook.day import QUANTITIES

    home = Home.locate()
    settings = load_settings(home)
    result = backtest_day(home, settings, start.date(), utc_now())
    if output:
        output.write_text(result.csv(), encoding="utf-8")
    days, simulated = len(result.cases.scorable), settings.site.simulated
    if as_json:
        figures = {"simulated": simulated, "days": days, "mae": result.errors(), "band_coverage": result.coverage()}
        print(json.dumps(figures, indent=2))
        return
    print(
        f"Backtest on {count(days, 'simulated day' if simulated else 'day')} from {start.date()}, from readings alone."
    )
    Console().print(errors_table("MAE", QUANTITIES, result.errors(), Units(settings.display.units)))
    print(f"The 80 % band held {percent(result.coverage())} of the temperatures.")
