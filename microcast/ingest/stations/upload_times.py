"""When an upload was measured. Consoles send each reading at once, but their clocks are often hours off."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from time import monotonic

from microcast.core.readings.quality import CLOCK_TOLERANCE
from microcast.core.times import iso
from microcast.ingest.stations.uploads import UploadFault

LONGEST_DELAY = timedelta(minutes=5)
"""A date that is at most this old is believed, so an upload that is sent twice is stored once."""
BURST = timedelta(seconds=5)


class UploadClock:
    def __init__(self) -> None:
        self._previous: tuple[Mapping[str, str], datetime] | None = None
        self._agreed: tuple[datetime, float] | None = None
        """The last date on which both clocks agreed, and the `monotonic` time then."""

    def place(self, fields: Mapping[str, str], now: datetime) -> tuple[datetime | None, UploadFault | None]:
        """The reading's time, or None if it is no new reading, and what is wrong with the console's date."""
        earlier, earlier_at = self._previous or ({}, now)
        dated, earlier_dated = _date_of(fields), _date_of(earlier)
        # Only a date shows that the same values are the same reading. WSLink's is in a zone that it does not name.
        if fields == earlier and (dated or "datetime" in fields):
            return None, _stuck(earlier_at) if now - earlier_at > LONGEST_DELAY else None
        self._previous = fields, now
        if dated is None:
            return now, None
        # A program such as WeeWX sends what it has missed in a burst, and each of those readings has its right date.
        is_backlog = earlier_dated and now - earlier_at <= BURST and dated - earlier_dated >= timedelta(minutes=1)
        is_off = abs(dated - now) > CLOCK_TOLERANCE.item()
        if not is_off:
            self._agreed = dated, monotonic()
        elif self._has_kept_time(dated):
            return dated, _clocks_differ(dated, now, "the console's time, since it is this computer's that jumped")
        if dated <= now and (is_backlog or now - dated <= LONGEST_DELAY):
            return dated, None
        return now, _clocks_differ(dated, now, "this computer's time") if is_off else None

    def _has_kept_time(self, dated: datetime) -> bool:
        if self._agreed is None:
            return False
        date, ticks = self._agreed
        return abs(dated - date - timedelta(seconds=monotonic() - ticks)) <= LONGEST_DELAY


def _date_of(fields: Mapping[str, str]) -> datetime | None:
    try:
        return datetime.strptime(fields.get("dateutc", "").replace("+", " "), "%Y-%m-%d %H:%M:%S").replace(tzinfo=UTC)
    except ValueError:
        return None


def _clocks_differ(dated: datetime, now: datetime, used: str) -> UploadFault:
    return UploadFault(
        "clock",
        f"The console dated an upload {iso(dated)}, when this computer's clock said {iso(now)}. Readings take {used}.",
        "If the second is the right time in UTC, nothing is lost. If not, correct this computer's clock.",
        is_loss=False,
    )


def _stuck(since: datetime) -> UploadFault:
    cause = f"The console has sent the very same upload, date included, since {iso(since)}. It is stored only once."
    return UploadFault("repeated", cause, "Restart the console, or the program that uploads for it.")
