"""`microcast export`."""

from microcast.cli.common import command_app
from microcast.home import Home
from microcast.store.database import reading
from microcast.store.readings import load_readings

app = command_app()


@app.command(epilog="Example: microcast export readings")
def export(what: str) -> None:
    """Write readings as CSV."""
    with reading(Home.locate()) as db:
        rows = load_readings(db)
    print("time", *rows.values, "flags", sep=",")
    for time, *values in zip(rows.time, *rows.values.values(), strict=True):
        print(f"{time}Z", *(f"{value:.6g}" if value == value else "" for value in values), "", sep=",")
