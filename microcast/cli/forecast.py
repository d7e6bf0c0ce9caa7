"""`microcast forecast`."""

import json
from datetime import datetime
from typing import Annotated

import typer
from rich.console import Console

from microcast.cli.common import JsonOption, command_app
from microcast.config import Settings, load_settings
from microcast.core.clock import require_right_clock
from microcast.core.home import Home
from microcast.core.staleness import forecast_is_old
from microcast.core.times import utc_now
from microcast.presentation.forecast_json import forecast_json
from microcast.presentation.forecast_text import render_answer, render_forecast
from microcast.store.database import Connection, reading
from microcast.store.places import follow_site
from microcast.store.present import current_forecast

app = command_app()


@app.command(epilog="Example: microcast forecast --json")
def forecast(
    as_json: JsonOption = False,
    issue: Annotated[bool, typer.Option("--issue", help="Issue this hour's forecast, unless it exists.")] = False,
) -> None:
    """Will it freeze tonight? Show the next 48 hours, issuing them first if there is no recent forecast."""
    home, now = Home.locate(), utc_now()
    settings = load_settings(home)
    with reading(home) as db:
        latest = current_forecast(db, settings.site.timezone, now)
        # Where no newer one can be made, the old one is shown, marked as old.
        renew = latest and forecast_is_old(latest.issued_at, now) and _can_issue(db, settings, now)
    if issue or renew or latest is None:
        from microcast.forecasting.serving import issue_forecast

        require_right_clock(home, now)
        follow_site(home, settings.site)
        issued = issue_forecast(home, settings, now)
        # The hour may have had a forecast already, and the readings since then count.
        with reading(home) as db:
            latest = current_forecast(db, settings.site.timezone, now) or issued
    if as_json:
        print(json.dumps(forecast_json(latest, settings, now), indent=2))
    else:
        console = Console()
        with console.capture() as page:
            console.print(render_forecast(latest, settings, now))
        print(page.get(), end="")
        if console.is_terminal and page.get().count("\n") >= console.height:
            # The answer has scrolled out of sight.
            console.print("", render_answer(latest, settings, now))


def _can_issue(db: Connection, settings: Settings, now: datetime) -> bool:
    from microcast.store.companions import can_issue  # It brings numpy, which the usual case does without.

    return can_issue(db, settings.forecast, now)
