"""Stretches of time, each from its start up to but not including its end."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple


class Span(NamedTuple):
    start: datetime
    end: datetime


def midnight(day: date) -> datetime:
    """00:00 UTC of a date, or of the day of a time in UTC."""
    return datetime(day.year, day.month, day.day, tzinfo=UTC)


def merged(spans: Iterable[Span], within: timedelta = timedelta(0)) -> list[Span]:
    """Oldest first, with those joined that overlap or are at most `within` apart."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start - joined[-1].end <= within:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def without(wanted: Span, taken: Iterable[Span]) -> list[Span]:
    """What is left of `wanted`, oldest first."""
    edges = [wanted.start, *(edge for span in merged(taken) for edge in span), wanted.end]
    gaps = (
        Span(max(start, wanted.start), min(end, wanted.end)) for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    return [gap for gap in gaps if gap.start < gap.end]


def pieces(spans: Iterable[Span], longest: timedelta) -> list[Span]:
    """The same time, newest first, cut to at most `longest`."""
    return [
        Span(max(start, end - (number + 1) * longest), end - number * longest)
        for start, end in sorted(spans, reverse=True)
        for number in range(-((start - end) // longest))
    ]
