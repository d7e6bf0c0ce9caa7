"""Questions at the terminal. A mistake is explained and the question put again."""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import typer

Answer = TypeVar("Answer")


def say(text: str = "") -> None:
    """Names come from services, so anything that could steer the terminal is left out."""
    typer.echo("".join(letter for letter in text if letter.isprintable() or letter == "\n"))


def ask(question: str, read: Callable[[str], Answer], default: str | None = None, *, secret: bool = False) -> Answer:
    """`read` raises a ValueError whose text says what is wrong."""
    hidden = secret and sys.stdin.isatty()
    while True:
        answer = typer.prompt(f"{question} (hidden as you type)" if hidden else question, default, hide_input=hidden)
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
