"""`microcast backtest`."""

from datetime import UTC, date
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from microcast.cli.common import command_app, parse_day, require_in_order
from microcast.config import load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import HOUR, Span, midnight, utc_now
from microcast.core.variables import HORIZON, WINDOW_HOURS
from microcast.store.places import follow_site

app = command_app()


@app.command(epilog="Example: microcast backtest --from=2026-05-01 --refit-days=30 --output=backtest.csv")
def backtest(
    first: Annotated[
        date | None,
        typer.Option("--from", parser=parse_day, metavar="DATE", help="From 00:00 UTC. By default the last 90 days."),
    ] = None,
    last: Annotated[
        date | None,
        typer.Option("--to", parser=parse_day, metavar="DATE", help="To the end of this day in UTC."),
    ] = None,
    refit_days: Annotated[int, typer.Option(min=1, max=36500, help="Days between trainings.")] = 30,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write every forecast to this CSV.")] = None,
    hours: Annotated[int, typer.Option(min=1, max=HORIZON, help="How many hours ahead --output goes.")] = WINDOW_HOURS,
    nights: Annotated[Path | None, typer.Option(help="Write each forecast's coming night to this CSV.")] = None,
) -> None:
    """Show what microcast would have gained in the past, from the stored data alone.

    It issues a forecast for every hour from what was known then. The serving model and live scores are not touched.
    """
    home = Home.locate()
    settings = load_settings(home)
    follow_site(home, settings.site)
    for option, path in (("--output", output), ("--nights", nights)):
        if path and (path.is_dir() or not path.parent.is_dir()):
            cause = f"{path} is a folder." if path.is_dir() else f"There is no folder {path.parent}."
            raise MicrocastError(cause, f"Give {option} the name of a file in a folder that exists.")
    require_in_order(first, last)
    start, end = (midnight(day, UTC) if day else None for day in (first, last))
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Backtesting")
        from microcast.forecasting.backtest import backtest_home
        from microcast.presentation.backtest_csv import write_hours, write_nights
        from microcast.presentation.backtest_text import render_backtest
        from microcast.scoring.nights import load_track_record
        from microcast.scoring.weather_models import score_weather_models
        from microcast.store.database import reading

        result = backtest_home(
            home,
            settings,
            utc_now(),
            start,
            refit_days,
            lambda share: progress.update(task, completed=100 * share),
            end and end + 23 * HOUR,
        )
    if output:
        write_hours(result.tables, hours, output)
    if nights:
        write_nights(result.tables, nights)
    span = Span(result.span.start, result.span.end + WINDOW_HOURS * HOUR)
    with reading(home) as db:
        record, models = load_track_record(db, settings, "backtest", *span), score_weather_models(db, settings, span)
    Console().print(render_backtest(result.scores, record, models, settings))
