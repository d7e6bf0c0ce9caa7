"""The database of a WeeWX that runs on the same machine."""

from datetime import datetime
from pathlib import Path

from microcast.core.series import Series
from microcast.core.times import DAY, HOUR
from microcast.ingest.files.weewx import read_archive
from microcast.ingest.stations.station import Device, Station


class Weewx(Station):
    span = 90 * DAY
    recent = 2 * HOUR  # Its archive interval may be as long as an hour.

    def _between(self, start: datetime, end: datetime) -> Series:
        return read_archive(Path(str(self.config.path)).expanduser(), start, end)

    def _devices(self) -> list[Device]:
        path = Path(str(self.config.path)).expanduser().absolute()
        return [Device(path.name, {"path": str(path)})]
