"""`microcast backtest`."""

from datetime import UTC, date
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from microcast.cli.common import command_app, parse_day
from microcast.config import load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import midnight, utc_now
from microcast.presentation.backtest_text import render_backtest, write_backtest_csv

app = command_app()


@app.command(epilog="Example: microcast backtest --from=2026-05-01 --refit-days=30 --output=backtest.csv")
def backtest(
    first: Annotated[
        date | None,
        typer.Option("--from", parser=parse_day, metavar="DATE", help="From 00:00 UTC. By default the last 90 days."),
    ] = None,
    refit_days: Annotated[int, typer.Option(min=1, max=36500, help="Days between trainings.")] = 30,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write every forecast to this CSV.")] = None,
) -> None:
    """Show what microcast would have gained in the past, from the stored data alone.

    It issues a forecast for every hour from what was known then. The serving model and live scores are not touched.
    """
    home = Home.locate()
    settings = load_settings(home)
    if output and not output.parent.is_dir():
        raise MicrocastError(f"There is no folder {output.parent}.", "Create it, or choose another --output.")
    start = midnight(first, UTC) if first else None
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Backtesting")
        from microcast.forecasting.backtest import backtest_home

        forecasts, scores = backtest_home(
            home, settings, utc_now(), start, refit_days, lambda share: progress.update(task, completed=100 * share)
        )
    if output:
        with output.open("w", encoding="utf-8", newline="") as file:
            write_backtest_csv(forecasts, file)
    Console().print(render_backtest(scores, settings))
