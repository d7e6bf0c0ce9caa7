"""`microcast daemon`. `microcast --help` imports this module, so each command imports what it needs as it runs."""

import sys
from typing import Annotated

import typer

from microcast.cli.common import command_app
from microcast.cli.status import EXIT_CODES, status

from . import service_commands

app = command_app()


@app.callback(epilog="Example: microcast daemon start", no_args_is_help=True)
def daemon() -> None:
    """Poll, forecast and train in the background."""


@app.command(epilog="Example: microcast daemon start")
def start(
    foreground: Annotated[bool, typer.Option("--foreground", help="Stay in this terminal, as for systemd.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Run each job once in this terminal, then end.")] = False,
    detached: Annotated[bool, typer.Option("--detached", hidden=True)] = False,
) -> None:
    """Start the daemon."""
    from microcast.core.home import Home

    if foreground or once or detached:
        from .process import run

        run(Home.locate(), once=once, detached=detached)
    else:
        from .control import start_in_background

        pid, warnings = start_in_background(Home.locate())
        print(f"The daemon is running (pid {pid}). `microcast status` shows how it is doing.")
        print(warnings, end="", file=sys.stderr)


@app.command(epilog="Example: microcast daemon stop")
def stop() -> None:
    """Stop the daemon."""
    from microcast.core.home import Home

    from .control import stop_daemon

    print("The daemon has stopped." if stop_daemon(Home.locate()) else "The daemon is not running.")


app.command(epilog=f"{EXIT_CODES}\n\nExample: microcast daemon status --json")(status)


@app.command(epilog="Example: microcast daemon logs -f")
def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many of the last lines to print.")] = 50,
) -> None:
    """Print the daemon's log."""
    from microcast.core.home import Home

    from .logs import read_log

    for line in read_log(Home.locate(), lines, follow=follow):
        print(line, end="", flush=True)


service_commands.register(app)
