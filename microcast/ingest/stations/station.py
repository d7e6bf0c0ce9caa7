"""What every polled source offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from microcast.config import Settings
from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.home import Home
from microcast.core.http import expecting_documented_reply
from microcast.core.secrets import without_secrets
from microcast.core.series import Series, to_stamp
from microcast.core.station_sources import SOURCES
from microcast.core.times import DAY, HOUR, utc_now

SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Device:
    """One outdoor thermometer of an account, and its place as far as the service knows it."""

    name: str
    keys: Mapping[str, str]
    """The `[station]` keys that select it."""
    latitude: float | None = None
    longitude: float | None = None
    elevation: float | None = None
    timezone: str | None = None


class Station(ABC):
    """A source implements the underscored methods, and reads replies as if they were always as documented."""

    history_limit: timedelta | None = None
    """How far back the service goes. None where it states no limit."""
    span = DAY
    """The most history that one request may ask for."""
    recent = HOUR
    """How far `latest` looks back, unless the service has a call for its newest reading."""

    def __init__(self, settings: Settings, home: Home) -> None:
        self.settings = settings
        self.config = settings.station
        self.home = home
        self.source = SOURCES[self.config.source]

    def latest(self, now: datetime | None = None) -> Series:
        """The newest readings. Empty while the station is offline."""
        with self._safe_errors():
            return self._latest(now or utc_now())

    def history(self, start: datetime, end: datetime) -> Iterator[Series]:
        """Readings from `start` to `end` inclusive: a chunk for each request, oldest first, empty for a gap."""
        if self.history_limit is not None:
            start = max(start, utc_now() - self.history_limit)
        for first, last in self._windows(start.astimezone(UTC), end.astimezone(UTC)):
            with self._safe_errors():
                chunk = self._between(first, last)
            yield chunk.take((chunk.time >= to_stamp(start)) & (chunk.time <= to_stamp(end)))

    def devices(self) -> list[Device]:
        with self._safe_errors():
            return self._devices()

    @cached_property
    def device(self) -> str:
        return self.config.device or self._default_device()

    def thermometer(self, found: Sequence[str]) -> str | None:
        """The configured channel, or else the only one. A guess could be a soil or greenhouse probe."""
        if len(found) > 1 and not self.config.sensor:
            raise ConfigError(
                f"The station has several temperature channels: {', '.join(found)}.",
                "Set [station] sensor to the one in the open air, or run `microcast init`.",
            )
        return self.config.sensor or next(iter(found), None)

    def _default_device(self) -> str:
        found = {device.keys["device"] for device in self._devices()}
        if len(found) != 1:
            raise ConfigError(
                f"{self.source.label} lists {len(found)} devices, and [station] device names none.",
                "Run `microcast init` to choose one.",
            )
        return found.pop()

    @abstractmethod
    def _between(self, start: datetime, end: datetime) -> Series:
        """The readings of one window, both ends included. Others may come with them."""

    @abstractmethod
    def _devices(self) -> list[Device]: ...

    def _latest(self, now: datetime) -> Series:
        return self._between(now - self.recent, now)

    def _windows(self, start: datetime, end: datetime) -> Iterator[tuple[datetime, datetime]]:
        while start <= end:
            last = min(start + self._span_from(start), end)
            yield start, last
            start = last + SECOND

    def _span_from(self, start: datetime) -> timedelta:
        return self.span

    @contextmanager
    def _safe_errors(self) -> Iterator[None]:
        """Report a malformed reply clearly, and strike keys from errors, which may quote a unit or a serial number."""
        try:
            with expecting_documented_reply(self.source.label):
                yield
        except MicrocastError as error:
            error.cause = without_secrets(error.cause, self.settings.secrets())
            error.args = error.cause, error.remedy
            raise error from None
