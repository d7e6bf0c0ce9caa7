"""`microcast doctor`."""

import typer

from microcast.cli.common import JsonOption, command_app
from microcast.core.home import Home
from microcast.core.times import utc_now
from microcast.operations.doctor import findings
from microcast.operations.doctor.checks import diagnose

app = command_app()


@app.command(epilog="Exit code: 1 if there is a fault, otherwise 0.\n\nExample: microcast doctor --json")
def doctor(as_json: JsonOption = False) -> None:
    """Check the config, keys, readings, weather model, disk and clocks, and say how to mend what is wrong."""
    found = []
    for name, finding in diagnose(Home.locate(), utc_now()):
        found.append((name, finding))
        if not as_json:
            print(findings.as_line(name, finding), flush=True)
    if as_json:
        print(findings.as_json(found))
    raise typer.Exit(0 if findings.is_healthy(found) else 1)
