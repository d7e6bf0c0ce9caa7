"""`microcast forecast`."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Annotated

import typer
from rich.console import Console

from microcast.cli.common import JsonOption, command_app
from microcast.config import Settings, load_settings
from microcast.errors import NotEnoughDataError
from microcast.home import Home
from microcast.issued import Forecast
from microcast.report.forecast_text import forecast_json, is_stale, render_forecast
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from microcast.times import utc_now

app = command_app()


@app.command(epilog="Example: microcast forecast --json")
def forecast(
    as_json: JsonOption = False,
    issue: Annotated[bool, typer.Option("--issue", help="Issue this hour's forecast, unless it exists.")] = False,
) -> None:
    """Show the latest 12-hour forecast. If there is no recent one, issue it from the stored data."""
    home, now = Home.locate(), utc_now()
    settings = load_settings(home)
    with reading(home) as db:
        latest = latest_forecast(db, now)
    if issue or latest is None:
        latest = _issue(home, settings, now)
    elif is_stale(latest, now):
        with suppress(NotEnoughDataError):  # The old one is then shown, marked as old.
            latest = _issue(home, settings, now)
    if as_json:
        print(json.dumps(forecast_json(latest, settings, now), indent=2))
    else:
        Console().print(render_forecast(latest, settings, now))


def _issue(home: Home, settings: Settings, now: datetime) -> Forecast:
    from microcast.forecasting.serving import issue_forecast

    return issue_forecast(home, settings, now)
