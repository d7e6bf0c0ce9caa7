"""Single times are aware `datetime`s; arrays and the database hold UTC without a zone."""

from datetime import UTC, datetime, timedelta

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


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
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
