"""`microcast import`."""

from pathlib import Path

from microcast import importers
from microcast.cli.common import command_app
from microcast.config import load_settings
from microcast.home import Home

app = command_app()


@app.command(epilog="Example: microcast import readings.csv")
def import_files(files: list[Path], forecasts: bool = False) -> None:
    """Read station files."""
    home = Home.locate()
    settings = load_settings(home)
    if forecasts:
        for file in files:
            importers.import_forecasts(home, settings, file)
    else:
        importers.import_readings(home, settings, files)
