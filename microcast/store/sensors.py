"""Which thermometer the stored readings came from, so that two are never mixed into one history unnoticed."""

from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from microcast.config import Settings
from microcast.config.station import StationSettings
from microcast.core.errors import ConfigError
from microcast.core.thermometers import OUTDOOR, describe
from microcast.core.times import from_stored, to_stored
from microcast.store.arrays import EARLIEST, LATEST
from microcast.store.database import Connection


class OtherThermometerError(ConfigError):
    """The history that microcast learns from holds readings of another thermometer than the configured one."""

    def __init__(self, summary: str, old_name: str, last_day: date) -> None:
        super().__init__(
            f"{summary} No more are stored, so that the two are not mixed.",
            f"To start afresh with the new one, set [training] history_from = {last_day}. If it is the same "
            f'thermometer in the same spot, set [station] same_as = "{old_name}". Or go back to the old one.',
        )
        self.summary, self.old_name, self.last_day = summary, old_name, last_day


class Thermometer(NamedTuple):
    sensor: str
    source: str = ""
    device: str = ""

    @classmethod
    def of(cls, station: StationSettings) -> Self:
        return cls(station.thermometer, station.source, station.device)

    def told_apart_by(self, other: "Thermometer") -> str:
        """This one's sensor or device, whichever differs from the other's. Empty if they are one thermometer.

        Devices are compared only within a source, since the same console has another id in each.
        """
        if self.sensor.casefold() != other.sensor.casefold():
            return self.sensor
        same_source = self.source == other.source and other.device
        return self.device if same_source and self.device.casefold() != other.device.casefold() else ""


class ThermometerPeriod(NamedTuple):
    since: datetime
    thermometer: Thermometer


def claim_history(db: Connection, settings: Settings) -> datetime:
    """Call this before storing readings. It records the configured thermometer as the one that they come from.

    Gives the time from which its readings may be stored: what lies before belongs to another thermometer.
    """
    periods = _periods_with(db, settings)
    if periods != _recorded(db):
        db.execute("DELETE FROM thermometers")
        rows = [[to_stored(since), *thermometer] for since, thermometer in periods]
        db.executemany("INSERT INTO thermometers (since, sensor, source, device) VALUES (?, ?, ?, ?)", rows)
    return periods[-1].since


def check_history(db: Connection, settings: Settings) -> datetime:
    """As `claim_history`, but it writes nothing."""
    return _periods_with(db, settings)[-1].since


def stored_thermometer(db: Connection) -> Thermometer:
    """The one that the newest readings came from."""
    return (_recorded(db) or [_unrecorded(db)])[-1].thermometer


def _periods_with(db: Connection, settings: Settings) -> list[ThermometerPeriod]:
    """The record as it is once the configured thermometer has been added."""
    wanted = Thermometer.of(settings.station)
    recorded = _recorded(db) or [_unrecorded(db)]
    others: list[ThermometerPeriod] = []
    last_of_others = None
    for count, end in enumerate([*(period.since for period in recorded[1:]), LATEST], 1):
        since, thermometer = recorded[count - 1]
        name = thermometer.told_apart_by(wanted)
        if name and not settings.station.was_called(name) and (last := _last_temperature(db, since, end)):
            others, last_of_others = recorded[:count], last
    if last_of_others is None:
        return [ThermometerPeriod(EARLIEST, _with_known_device(wanted, recorded[-1].thermometer))]
    day = last_of_others.astimezone(settings.site.timezone).date()
    if settings.training.history_from is None or settings.training.history_from < day:
        other = others[-1].thermometer
        name = other.told_apart_by(wanted)
        was, chosen = (
            describe(each.sensor) if name == other.sensor else f"device {each.device}" for each in (other, wanted)
        )
        summary = f"The readings up to {day} come from {was}, and the config now names {chosen}."
        raise OtherThermometerError(summary, name, day)
    return [
        *others,
        ThermometerPeriod(last_of_others + timedelta(seconds=1), _with_known_device(wanted, recorded[-1][1])),
    ]


def _with_known_device(wanted: Thermometer, newest: Thermometer) -> Thermometer:
    """Leaving the device out of the config for a while must not hide a later change of it."""
    return wanted._replace(device=newest.device) if not wanted.device and wanted.source == newest.source else wanted


def _recorded(db: Connection) -> list[ThermometerPeriod]:
    rows = db.execute("SELECT since, sensor, source, device FROM thermometers ORDER BY since").fetchall()
    return [ThermometerPeriod(from_stored(since), Thermometer(*names)) for since, *names in rows]


def _unrecorded(db: Connection) -> ThermometerPeriod:
    """0.1.0 kept no record. It read the main outdoor thermometer, or the chosen one at WeatherLink and LI-COR.

    Its notes of what a service was asked for do name the source, the device and the sensor.
    """
    asked = db.execute("SELECT source FROM asked WHERE source LIKE 'station %' ORDER BY end_time DESC LIMIT 1")
    for (note,) in asked.fetchall():
        source, device, sensor = [*note.split(" ", 3), "", ""][1:4]
        chosen = sensor if source in StationSettings.NAMED_BY_ID else ""
        return ThermometerPeriod(EARLIEST, Thermometer(chosen or OUTDOOR, source, device))
    return ThermometerPeriod(EARLIEST, Thermometer(OUTDOOR))


def _last_temperature(db: Connection, start: datetime, end: datetime) -> datetime | None:
    [(last,)] = db.execute(
        "SELECT max(time) FROM readings WHERE temperature IS NOT NULL AND time >= ? AND time < ?",
        [to_stored(start), to_stored(end)],
    ).fetchall()
    return from_stored(last) if last else None
