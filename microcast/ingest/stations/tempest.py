"""WeatherFlow's Tempest. A reading is a row of metric values, known by their positions."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.times import DAY, from_epoch
from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import as_list, good_rows, metric, number
from microcast.ingest.stations.station import Device

POSITIONS = {
    "temperature": 7,
    "humidity": 8,
    "pressure": 6,
    "wind_speed": 2,
    "wind_gust": 3,
    "wind_direction": 4,
    "solar_radiation": 11,
    "rain": 12,
}


class Tempest(Cloud):
    """`latest` reads a window, since the newest row alone holds only one minute's rain."""

    url = "https://swd.weatherflow.com"
    limits = (Limit(90, seconds=60),)
    span = 4 * DAY  # Past five days, rows are coarser than a minute.

    def _between(self, start: datetime, end: datetime) -> Series:
        window = {"time_start": int(start.timestamp()), "time_end": int(end.timestamp())}
        reply = self._call(f"observations/device/{quote(self.device, '')}", **window)
        if not reply.get("obs") or (reply.get("bucket_step_minutes") or 1) > 60:
            return Series()
        if reply["type"] != "obs_st":
            raise self.no_such_device()
        return Series.from_records(good_rows(_record, reply["obs"]))

    def _devices(self) -> list[Device]:
        return [
            Device(
                f"{station['name']} ({device['serial_number']})",
                {"device": str(device["device_id"])},
                number(station.get("latitude")),
                number(station.get("longitude")),
                number(station.get("station_meta", {}).get("elevation")),
                station.get("timezone"),
            )
            for station in as_list(self._call("stations")["stations"])
            for device in station.get("devices", [])
            if device.get("device_type") == "ST"
        ]

    def _call(self, path: str, **params: int) -> Any:
        reply = self.get(f"/swd/rest/{path}", {"token": self.key, **params})
        match int(reply["status"]["status_code"]):
            case 0:
                return reply
            case 401:
                raise self.rejected("the token")
            case 429:
                raise self.throttled()
            case _ if reply.get("obs"):  # One empty minute among good ones gives status 2, "data error".
                return reply
            case code:
                raise self.failed(code)


def _record(row: Any) -> tuple[datetime, Values]:
    values = {name: metric(name, STATION_VARIABLES[name], as_list(row)[place]) for name, place in POSITIONS.items()}
    return from_epoch(row[0]), values
