"""`microcast backup`."""

from pathlib import Path
from typing import Annotated

import typer

from microcast.cli.common import command_app
from microcast.config import load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import utc_now
from microcast.operations.backups import back_up, backup_folder
from microcast.store.archives import archive_name

app = command_app()


@app.command(epilog="Example: microcast backup /media/usb")
def backup(
    target: Annotated[
        Path | None, typer.Argument(help="A folder, or a new .zip file. By default, beside the automatic backups.")
    ] = None,
) -> None:
    """Copy the database and the models now, and print the copy's path. The daemon may keep running."""
    home = Home.locate()
    target = target or backup_folder(home, load_settings(home))
    if target.suffix.lower() != ".zip" or target.is_dir():
        target /= archive_name(utc_now(), "manual")
    elif target.exists():
        raise MicrocastError(f"{target} exists already.", "Choose another name, or give only the folder.")
    print(back_up(home, target.parent, target.name))
