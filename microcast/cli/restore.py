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
from microcast.operations.backups import list_backups
from microcast.operations.restoring import begin_afresh, best_backup, examine, restore
from microcast.store.archives import Archive

app = command_app()


@app.command("restore", epilog="Example: microcast restore --list")
def restore_command(
    file: Annotated[
        Path | None, typer.Argument(help="A backup's path or name. By default the one with the most readings.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Show the backups and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take that backup without asking.")] = False,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Begin with an empty database instead. All earlier data is set aside.")
    ] = False,
) -> None:
    """Go back to a backup. It is checked first, and what it replaces is kept as another backup."""
    if afresh and (file or only_list):
        raise MicrocastError("--afresh begins with an empty database.", "Give it without a backup's name or --list.")
    home = Home.locate()
    # On a new machine the backup may come before the config.
    settings = load_settings(home) if home.config.exists() else None
    if afresh:
        folders = " and ".join(map(str, begin_afresh(home, settings, utc_now())))
        print("Began afresh with an empty database.", *([f"The earlier data is in {folders}."] if folders else []))
        return
    backups = list_backups(home, settings)
    if only_list:
        _show(home, backups)
        return
    if file is None:
        file = _choose(home, backups, ask=not yes)
    elif not file.exists():
        file = next((each.path for each in backups if each.path.name == str(file)), file)
    restored = restore(home, file, utc_now())
    held = (count(restored.rows.get(f"{noun}s", 0), noun) for noun in ("reading", "forecast"))
    print(f"Restored {' and '.join(held)} from {file}.")
    if restored.replaced:
        print(f"What stood there before is in {restored.replaced}.")
    print("Once started, the daemon fetches what the services still have of the time since.")


def _show(home: Home, backups: list[Archive]) -> None:
    readable = examine(home, backups)
    for each in backups:
        held = count(readable[each].readings, "reading") if each in readable else "cannot be read"
        print(f"{each.path}  {each.path.stat().st_size / 1e6:.1f} MB  {held}")
    if not backups:
        print("There are no backups yet.", file=sys.stderr)


def _choose(home: Home, backups: list[Archive], *, ask: bool) -> Path:
    # What an earlier restore replaced may be the damaged file.
    backups = [each for each in backups if each.kind != "replaced" and each.made_at <= utc_now()]
    readable = examine(home, backups)
    if not (best := best_backup(readable)):
        cause = "None of the backups can be read." if backups else "There is no backup to go back to."
        remedy = "If you have one elsewhere: `microcast restore FILE`. To begin anew: `microcast restore --afresh`."
        raise MicrocastError(cause, remedy)
    if best != (newest := backups[-1]):
        lack = f"holds only {count(readable[newest].readings, 'reading')}" if newest in readable else "cannot be read"
        print(f"The newest backup, {newest.path.name}, {lack}.", file=sys.stderr)
    named = f"{best.path}, with {count(readable[best].readings, 'reading')}"
    if ask and not sys.stdin.isatty():
        raise MicrocastError(f"The best backup is {named}.", "Add --yes to go back to it, or name another.")
    if ask:
        typer.confirm(f"Go back to {named}?", abort=True, err=True)
    return best.path
