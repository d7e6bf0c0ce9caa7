"""Questions at the terminal. A mistake is explained and the question put again."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import typer

from microcast.core.text import fitted, printable

Answer = TypeVar("Answer")
ConfigTable = dict[str, Any]
"""Answers, as a table of the config."""

_ROOM_FOR_YES = len(" [Y/n]: yes")


def say(text: str = "") -> None:
    typer.echo(fitted(printable(text), sys.stdout))


def confirm(question: str, default: bool) -> bool:
    return typer.confirm(fitted(question, sys.stdout, _ROOM_FOR_YES), default)


def ask(question: str, read: Callable[[str], Answer], default: str | None = None, *, secret: bool = False) -> Answer:
    """`read` raises a ValueError whose text says what is wrong."""
    hidden = secret and sys.stdin.isatty()
    shown = question + " (hidden as you type)" * hidden + (f" [{default}]" if default else "")
    while True:
        answer = typer.prompt(fitted(shown, sys.stdout, 2), default, hide_input=hidden, show_default=False)
        try:
            return read(answer.strip())
        except ValueError as mistake:
            say(f"  {mistake}")


def choose(question: str, options: Sequence[str], default: int | None = 1) -> int:
    """Return the index of the option that is picked, by its number or by a part of its text."""
    for number, option in enumerate(options, 1):
        say(f"  {number:2}. {option}")

    def read(answer: str) -> int:
        numbers = [str(number) for number in range(1, len(options) + 1)]
        if answer.rstrip(".") in numbers:
            return numbers.index(answer.rstrip("."))
        matches = [index for index, option in enumerate(options) if answer.casefold() in option.casefold()]
        if len(matches) != 1 or (answer.isdecimal() and len(answer) < 3):
            raise ValueError(f"Type a number from 1 to {len(options)}.")
        return matches[0]

    return ask(question, read, str(default) if default else None)
