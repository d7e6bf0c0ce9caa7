"""`microcast restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from microcast.cli.common import command_app
from microcast.config import load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.text import count
from microcast.core.times import utc_now
from microcast.operations.backups import list_backups, restore
from microcast.store.archives import Archive

app = command_app()


@app.command("restore", epilog="Example: microcast restore --list")
def restore_command(
    file: Annotated[Path | None, typer.Argument(help="A backup's path or name. By default the newest.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Show the backups and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take the newest backup without asking.")] = False,
) -> None:
    """Go back to a backup. It is checked first, and what it replaces is kept as another backup."""
    home = Home.locate()
    # On a new machine the backup may come before the config.
    backups = list_backups(home, load_settings(home) if home.config.exists() else None)
    if only_list:
        for each in backups:
            print(f"{each.path}  {each.path.stat().st_size / 1e6:.1f} MB")
        if not backups:
            print("There are no backups yet.", file=sys.stderr)
        return
    if file is None:
        file = _newest(backups, ask=not yes)
    elif not file.exists():
        file = next((each.path for each in backups if each.path.name == str(file)), file)
    restored = restore(home, file, utc_now())
    held = (count(restored.rows.get(f"{noun}s", 0), noun) for noun in ("reading", "forecast"))
    print(f"Restored {' and '.join(held)} from {file}.")
    if restored.replaced:
        print(f"What stood there before is in {restored.replaced}.")
    print("Once started, the daemon fetches what the services still have of the time since.")


def _newest(backups: list[Archive], *, ask: bool) -> Path:
    # What an earlier restore replaced may be the damaged file.
    sound = [each.path for each in backups if each.kind != "replaced" and each.made_at <= utc_now()]
    if not sound:
        remedy = "If you have one elsewhere: `microcast restore FILE`."
        raise MicrocastError("There is no backup to go back to.", remedy)
    if ask and not sys.stdin.isatty():
        raise MicrocastError(f"The newest backup is {sound[-1]}.", "Add --yes to go back to it, or name another.")
    if ask:
        typer.confirm(f"Go back to {sound[-1]}?", abort=True, err=True)
    return sound[-1]
