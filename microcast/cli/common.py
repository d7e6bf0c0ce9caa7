"""What every command shares."""

from datetime import date
from typing import Annotated

import typer

from microcast.errors import MicrocastError

_DAYS = date(1970, 1, 1), date(2199, 12, 31)

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def command_app() -> typer.Typer:
    """The `app` of a command's module. Completion is installed once, by `microcast` itself."""
    return typer.Typer(add_completion=False)


def parse_day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise MicrocastError(f"{text!r} is not a date.", "Write it as 2026-10-19, or a week as 2026-W43.") from None
    if not _DAYS[0] <= day <= _DAYS[1]:
        raise MicrocastError(f"{text} is out of range.", f"Choose a day from {_DAYS[0]} to {_DAYS[1]}.")
    return day
