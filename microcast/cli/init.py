import tomlkit
import typer

from microcast.cli.common import command_app
from microcast.config.settings import parse_settings
from microcast.errors import ConfigError
from microcast.files import write_atomically
from microcast.home import Home

app = command_app()


@app.command()
def init(
    latitude: float = typer.Option(),
    longitude: float = typer.Option(),
    elevation: float = typer.Option(),
    timezone: str = typer.Option(),
    model: str = "icon_d2",
    source: str = "none",
    yes: bool = typer.Option(False, "--yes"),
) -> None:
    """Set up the place and the station."""
    home = Home.locate()
    if home.config.exists():
        raise ConfigError(f"There is a config at {home.config} already.", "Edit it, or delete it first.")
    site = {"latitude": latitude, "longitude": longitude, "elevation": elevation, "timezone": timezone}
    tables = {"site": site, "station": {"source": source}, "forecast": {"model": model}}
    parse_settings(tables)
    write_atomically(home.config, tomlkit.dumps(tables).encode())
