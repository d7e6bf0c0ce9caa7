"""What every command shares."""

from typing import Annotated

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def command_app() -> typer.Typer:
    """The `app` of a command's module. Completion is installed once, by `microcast` itself."""
    return typer.Typer(add_completion=False)
