"""The database of a WeeWX that runs on the same machine."""

from datetime import datetime
from pathlib import Path

from microcast.core.series import Series
from microcast.core.thermometers import Sensor
from microcast.core.times import DAY, HOUR
from microcast.ingest.files.weewx import latest_temperatures, read_archive
from microcast.ingest.stations.station import Device, Station


class Weewx(Station):
    span = 90 * DAY
    recent = 2 * HOUR  # Its archive interval may be as long as an hour.
    has_sensors = True

    def _between(self, start: datetime, end: datetime) -> Series:
        return read_archive(self._path, start, end, self.config.thermometer)

    def _devices(self) -> list[Device]:
        return [Device(self._path.name, {"path": str(self._path)})]

    def _sensors(self) -> list[Sensor]:
        return [Sensor(*found) for found in latest_temperatures(self._path).items()]

    @property
    def _path(self) -> Path:
        return Path(str(self.config.path)).expanduser().absolute()
