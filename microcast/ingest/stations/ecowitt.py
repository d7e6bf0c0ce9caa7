"""Ecowitt's cloud, version 3. Its errors come with status 200, and it takes times on the station's own clock."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from microcast.core.errors import ServiceError
from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.times import DAY, HOUR, from_epoch, is_repeated, utc_now
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import listed, metric, number, table
from microcast.ingest.stations.station import Device

# Variable -> (group, leaf), best first.
LEAVES = {
    "temperature": [("outdoor", "temperature")],
    "humidity": [("outdoor", "humidity")],
    "pressure": [("pressure", "absolute"), ("pressure", "relative")],
    "wind_speed": [("wind", "wind_speed")],
    "wind_gust": [("wind", "wind_gust")],
    "wind_direction": [("wind", "wind_direction")],
    "solar_radiation": [("solar_and_uvi", "solar")],
    "rain_counter": [("rainfall", "daily"), ("rainfall_piezo", "daily")],
}
READINGS = {
    "call_back": ",".join(dict.fromkeys(group for places in LEAVES.values() for group, _ in places)),
    "temp_unitid": 1,
    "pressure_unitid": 3,
    "wind_speed_unitid": 6,
    "rainfall_unitid": 12,
    "solar_irradiance_unitid": 16,
}
FINE_HISTORY = 89 * DAY
"""Five-minute rows are kept for 90 days, and half-hourly ones for a year."""


class Ecowitt(Cloud):
    url = "https://api.ecowitt.net"
    limits = (Limit(3, seconds=1),)  # None is published.
    history_limit = 365 * DAY

    def _latest(self, now: datetime) -> Series:
        leaves = dict(_leaves(self._call("real_time", **self._identity(), **READINGS)))
        if not leaves:
            return Series()
        time = from_epoch(next(iter(leaves.values()))["time"])
        values = {
            variable: metric(variable, leaf["unit"], leaf["value"])
            for variable, leaf in leaves.items()
            if abs(from_epoch(leaf["time"]) - time) < HOUR / 4  # A sensor that drops out keeps its last value.
        }
        return Series.from_records([(time, values)])

    def _between(self, start: datetime, end: datetime) -> Series:
        data = self._call(
            "history",
            start_date=self._local(start, -HOUR),
            end_date=self._local(end, HOUR),
            cycle_type="5min" if _is_fine(start) else "30min",
            **self._identity(),
            **READINGS,
        )
        records: dict[datetime, Values] = defaultdict(dict)
        for variable, leaf in _leaves(data):
            for time, value in table(leaf["list"]).items():
                records[from_epoch(time)][variable] = metric(variable, leaf["unit"], value)
        # Without a word, the service may answer with means of four hours or a day. Those are not readings.
        steps = [later - earlier for earlier, later in pairwise(sorted(records))]
        coarse = steps and not any(step % (4 * HOUR) for step in steps)
        return Series() if coarse else Series.from_records(records.items())

    def _span_from(self, start: datetime) -> timedelta:
        """A day or a week on the station's clock, with room for that clock to change."""
        return (DAY if _is_fine(start) else 7 * DAY) - 2 * HOUR

    def _devices(self) -> list[Device]:
        return [
            Device(
                f"{device['name']} ({identity})",
                {"device": str(identity)},
                number(device.get("latitude")),
                number(device.get("longitude")),
                timezone=device.get("date_zone_id"),
            )
            for device in listed(self._call("list", limit=50).get("list", []))
            if device.get("type") != 2 and (identity := device.get("mac") or device["imei"])  # 2 is a camera.
        ]

    @cached_property
    def _zone(self) -> ZoneInfo:
        """The zone set at Ecowitt, which an owner may have left on another than the site's."""
        try:
            return ZoneInfo(self._call("info", **self._identity())["date_zone_id"])
        except (KeyError, ServiceError):
            return self.settings.site.timezone

    def _local(self, time: datetime, outwards: timedelta) -> str:
        """A time in the repeated autumn hour would be ambiguous, so the window is widened past it."""
        local = time.astimezone(self._zone)
        if is_repeated(local):
            local += outwards
        return f"{local:%Y-%m-%d %H:%M:%S}"

    def _identity(self) -> dict[str, str]:
        return {"imei" if self.device.isdigit() and len(self.device) == 15 else "mac": self.device}

    def _call(self, name: str, **params: Any) -> dict[str, Any]:
        keys = {"application_key": self.config.application_key.get_secret_value(), "api_key": self.key}
        reply = self.get(f"/api/v3/device/{name}", keys | params)
        match int(reply["code"]):
            case 0:
                return table(reply["data"])
            case 40010:
                raise self.rejected("the application key")
            case 40011:
                raise self.rejected("the API key")
            case 40012 if name != "list":
                raise self.no_such_device()
            case 45001:
                raise self.throttled()
            case code:
                raise self.failed(code)


def _is_fine(start: datetime) -> bool:
    # By whole days, so that a window's length and its resolution are decided alike.
    return start.date() > (utc_now() - FINE_HISTORY).date()


def _leaves(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for variable, places in LEAVES.items():
        found = (table(data.get(group, [])).get(name) for group, name in places)
        if leaf := next(filter(None, found), None):
            yield variable, leaf
