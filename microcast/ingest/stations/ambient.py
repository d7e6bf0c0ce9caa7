"""Ambient Weather. History comes newest first, a page at a time."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.thermometers import Sensor
from microcast.core.times import HOUR, from_epoch
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.dialects import IMPERIAL
from microcast.ingest.stations.fields import as_list, good_rows, number
from microcast.ingest.stations.station import SECOND, Device

PAGE = 288


class Ambient(Cloud):
    url = "https://rt.ambientweather.net"
    limits = (Limit(1, seconds=1.1),)  # One a second, with room for a request that is held up on its way.
    span = 23 * HOUR  # Less than a page of five-minute rows.
    has_sensors = True

    def _latest(self, now: datetime) -> Series:
        return Series.from_records([self._record(row)] if (row := self._newest_row()) else [])

    def _sensors(self) -> list[Sensor]:
        return IMPERIAL.sensors(self._newest_row())

    def _newest_row(self) -> dict[str, Any]:
        for device in self._call(""):
            if device["macAddress"].upper() == self.device.upper():
                return {**(device.get("lastData") or {})}
        raise self.no_such_device()

    def _between(self, start: datetime, end: datetime) -> Series:
        records: dict[datetime, Values] = {}
        while True:
            rows = self._call(f"/{quote(self.device.upper(), ':')}", endDate=int(end.timestamp()) * 1000, limit=PAGE)
            page = dict(good_rows(self._record, rows))
            records |= page
            if len(rows) < PAGE or not start < min(page) < end:
                return Series.from_records(record for record in records.items() if record[0] >= start)
            end = min(page) - SECOND

    def _devices(self) -> list[Device]:
        return [_device(device) for device in self._call("")]

    def _call(self, path: str, **params: Any) -> list[Any]:
        keys = {"applicationKey": self.config.application_key.get_secret_value(), "apiKey": self.key}
        return as_list(self.get(f"/v1/devices{path}", keys | params))

    def _record(self, row: dict[str, Any]) -> tuple[datetime, Values]:
        return from_epoch(int(row["dateutc"]) // 1000), IMPERIAL.read(row, self.config.thermometer)


def _device(device: dict[str, Any]) -> Device:
    info = device.get("info", {})
    position = info.get("coords", {}).get("coords", {})
    return Device(
        f"{info.get('name', 'Station')} ({device['macAddress']})",
        {"device": device["macAddress"]},
        number(position.get("lat")),
        number(position.get("lon")),
        timezone=device.get("lastData", {}).get("tz"),
    )
