"""`microcast init`."""

from typing import Annotated

import typer

from microcast.cli.common import command_app
from microcast.core.errors import ConfigError
from microcast.core.home import Home
from microcast.core.station_sources import SOURCES

app = command_app()


@app.command(
    epilog="Example: microcast init --latitude=46.6 --longitude=15.88 --elevation=291 --timezone=Europe/Ljubljana "
    "--model=icon_d2 --source=none --yes"
)
def init(
    latitude: Annotated[float | None, typer.Option(help="Degrees north.")] = None,
    longitude: Annotated[float | None, typer.Option(help="Degrees east.")] = None,
    elevation: Annotated[float | None, typer.Option(help="Metres above sea level.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as Europe/Berlin.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call the place.")] = None,
    model: Annotated[str | None, typer.Option(help="The weather model. By default, the best for the place.")] = None,
    source: Annotated[str | None, typer.Option(help=f"One of {', '.join(SOURCES)}.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and start nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing config, keeping a copy.")] = False,
) -> None:
    """Set up the station, the place and the warnings. Whatever no option settles is asked for."""
    from microcast.operations.setup.prompts import confirm
    from microcast.operations.setup.saving import InitOptions, set_up_without_questions

    home = Home.locate()
    site = {"name": name, "latitude": latitude, "longitude": longitude, "elevation": elevation, "timezone": timezone}
    given = InitOptions({key: value for key, value in site.items() if value is not None}, model, source)
    exists = f"There is a config at {home.config} already."
    if home.config.exists() and not force and (yes or not confirm(f"{exists} Set it up anew?", False)):
        raise ConfigError(f"{exists} It was left as it is.", "Edit it, or replace it with `microcast init --force`.")
    if yes:
        set_up_without_questions(home, given)
    else:
        from microcast.operations.setup.interview import interview

        interview(home, given)
