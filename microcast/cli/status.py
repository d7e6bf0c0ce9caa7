"""`microcast status`, which is also `microcast daemon status`."""

import typer

from microcast.cli.common import JsonOption, command_app

EXIT_CODES = "Exit code: 0 if all is well, 1 if something needs attention, 3 if the daemon is not running."

app = command_app()


@app.command(epilog=f"{EXIT_CODES}\n\nExample: microcast status --json")
def status(as_json: JsonOption = False) -> None:
    """Show whether everything is running."""
    # `microcast --help` imports this module through the daemon's commands.
    from microcast.config import load_settings
    from microcast.core.home import Home
    from microcast.core.times import utc_now
    from microcast.operations.status import read_status
    from microcast.presentation.status_text import status_json, status_text

    home, now = Home.locate(), utc_now()
    settings = load_settings(home)
    found = read_status(home, settings, now)
    print(status_json(found) if as_json else status_text(found, settings, now))
    raise typer.Exit(found.exit_code)
