"""Numbers as text, for any message."""

import math

DASH = "–"
"""Stands for a value that is missing or undefined."""


def number(value: float, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return DASH
    return f"{value:{'+' if signed and round(value, digits) else ''}z.{digits}f}"


def percent(share: float, *, signed: bool = False) -> str:
    return f"{number(100 * share, 0, signed=signed)} %" if math.isfinite(share) else DASH


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
