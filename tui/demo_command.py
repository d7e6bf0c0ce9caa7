"""`microcast demo`."""

from pathlib import Path
from typing import Annotated

import typer

from microcast.cli.common import command_app

app = command_app()


@app.command(epilog="Example: microcast demo --page today.html")
def demo(
    site: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Replay a real site: site.json, readings.csv.gz and forecasts.csv.gz."),
    ] = None,
    page: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the page for a phone here.")] = None,
) -> None:
    """Try it all on a simulated station before a frosty night, offline.

    It runs in a throw-away home and leaves yours alone. Without a terminal it prints the forecast and the report.
    """
    from .demo import run_demo

    run_demo(site, page)
