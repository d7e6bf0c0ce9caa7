"""What every polled source offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from microcast.config import Settings
from microcast.core.errors import ConfigError, MicrocastError, ServiceError
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.http import expecting_documented_reply
from microcast.core.secrets import without_secrets
from microcast.core.series import Series, to_stamp
from microcast.core.station_sources import SOURCES
from microcast.core.thermometers import OUTDOOR, Sensor
from microcast.core.times import DAY, HOUR, utc_now

SECOND = timedelta(seconds=1)


class HistoryRefusedError(ServiceError):
    """The owner's plan includes current readings, but no history. That may change any day."""


@dataclass(frozen=True)
class Device:
    """One station of an account, and its place as far as the service knows it."""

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
    renewed_every = timedelta(0)
    """How long the service may go on showing the same newest reading, where that is longer than between polls."""
    has_sensors = False
    """Whether one device may have several thermometers, which `_sensors` then lists."""
    names_show_values = False
    """Whether the names of its devices include their present temperatures."""

    def __init__(self, settings: Settings, home: Home) -> None:
        self.settings = settings
        self.config = settings.station
        self.home = home
        self.source = SOURCES[self.config.source]
        self.refuses_history = False
        if self.config.thermometer != OUTDOOR and not self.has_sensors:
            raise ConfigError(
                f"{self.source.label} has one thermometer for each device, so [station] sensor cannot choose one.",
                "Remove that line, or run `microcast init`.",
            )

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

    def sensors(self) -> list[Sensor]:
        """The device's thermometers with their present values. Empty where there is nothing to choose."""
        with self._safe_errors():
            return self._sensors()

    @cached_property
    def device(self) -> str:
        return self.config.device or self._default_device()

    def chosen_id(self, found: Sequence[str]) -> str | None:
        """Which thermometer to read, where they go by ids: the configured one, or else the only one.

        That one is remembered, so that another does not take its place when it falls silent.
        """
        if wanted := (self._remembered_id() if self.config.thermometer == OUTDOOR else self.config.thermometer):
            return wanted if wanted in found else next(filter(self.config.was_called, found), wanted)
        if len(found) > 1:  # A guess could be a soil or greenhouse probe.
            raise ConfigError(
                f"The station has several temperature channels: {', '.join(found)}.",
                "Set [station] sensor to the one in the open air, or run `microcast init`.",
            )
        if found:
            with suppress(OSError):  # A full disk should not keep `doctor` from showing a reading.
                write_atomically(self._id_file, found[0].encode())
        return next(iter(found), None)

    def with_main_one_named(self, sensors: list[Sensor]) -> list[Sensor]:
        """Of thermometers that go by ids, the one that is read by default needs no line in the config."""
        if len(sensors) == 1 and self._remembered_id() in ("", sensors[0].name):
            return [Sensor(OUTDOOR, sensors[0].celsius, sensors[0].name)]
        return sensors

    def _remembered_id(self) -> str:
        return self._id_file.read_text(encoding="utf-8") if self._id_file.exists() else ""

    @property
    def _id_file(self) -> Path:
        return self.home.state / f"{self.config.source}-{quote(self.device, '')}-thermometer.txt"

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

    def _sensors(self) -> list[Sensor]:
        return []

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
