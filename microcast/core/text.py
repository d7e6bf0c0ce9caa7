"""Numbers as text, and text as lines, for any message."""

import math
import re
import shutil
import textwrap
from collections.abc import Iterable
from typing import TextIO

DASH = "–"
"""Stands for a value that is missing or undefined."""
_NO_BREAK = "\N{NO-BREAK SPACE}"


def number(value: float, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return DASH
    return f"{value:{'+' if signed and round(value, digits) else ''}z.{digits}f}"


def percent(share: float, *, signed: bool = False) -> str:
    return f"{number(100 * share, 0, signed=signed)} %" if math.isfinite(share) else DASH


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def unbroken(text: str) -> str:
    """Tie each figure to its unit with a space at which no line breaks."""
    return re.sub(r"(?<=\d) (?=°|%|[ap]m\b)", _NO_BREAK, text)


def wrapped(text: str, width: int) -> str:
    """Break each line between words only, and keep its indent. A path or an address stays whole, to be copied."""

    def fill(line: str) -> str:
        indent = line[: len(line) - len(line.lstrip())]
        return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)

    return "\n".join(map(fill, unbroken(text).split("\n"))).replace(_NO_BREAK, " ")


def fitted(text: str, stream: TextIO, spare: int = 0) -> str:
    """Wrapped if `stream` is a terminal, which would itself break lines within words. `spare` columns stay free."""
    return wrapped(text, max(shutil.get_terminal_size().columns - spare, 20)) if stream.isatty() else text


def listed(names: Iterable[str]) -> str:
    """`IFS, AROME and GFS`."""
    *others, last = [*names] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Names come from files and services, which must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
