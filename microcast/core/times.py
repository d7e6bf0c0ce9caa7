"""Single times are aware `datetime`s; arrays and the database hold UTC without a zone."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(days=7)

ISO_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def floor_hour(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)


def is_repeated(local: datetime) -> bool:
    """Whether a local time lies in the hour that comes twice when the clocks go back."""
    return local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()


def to_stored(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None)


def from_stored(time: datetime) -> datetime:
    return time.replace(tzinfo=UTC)


def iso(time: datetime) -> str:
    """As in JSON and CSV output: `2026-01-31T06:00:00Z`."""
    return time.astimezone(UTC).strftime(ISO_FORMAT)


class Span(NamedTuple):
    start: datetime
    end: datetime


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


def from_epoch(seconds: Any) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))


def midnight(day: date, zone: tzinfo = UTC) -> datetime:
    """The instant, in UTC, at which `day` begins in `zone`."""
    return datetime(day.year, day.month, day.day, tzinfo=zone).astimezone(UTC)
