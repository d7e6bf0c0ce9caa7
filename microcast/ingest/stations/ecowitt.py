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
from microcast.core.thermometers import INDOOR, OUTDOOR, Sensor
from microcast.core.times import DAY, HOUR, from_epoch, is_repeated, utc_now
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.dialects import CHANNELS
from microcast.ingest.stations.fields import as_list, as_table, best_of, metric, number
from microcast.ingest.stations.station import Device

THERMOMETER_GROUPS = {
    OUTDOOR: "outdoor",
    **{f"ch{n}": f"temp_and_humidity_ch{n}" for n in CHANNELS},
    **{f"probe{n}": f"temp_ch{n}" for n in CHANNELS},
    INDOOR: "indoor",
}
# Variable -> (group, leaf), best first.
WEATHER_LEAVES = {
    "pressure": [("pressure", "absolute"), ("pressure", "relative")],
    "wind_speed": [("wind", "wind_speed")],
    "wind_gust": [("wind", "wind_gust")],
    "wind_direction": [("wind", "wind_direction")],
    "solar_radiation": [("solar_and_uvi", "solar")],
    "rain_counter": [("rainfall", "daily"), ("rainfall_piezo", "daily")],
}
METRIC_UNITS = {
    "temp_unitid": 1,
    "pressure_unitid": 3,
    "wind_speed_unitid": 6,
    "rainfall_unitid": 12,
    "solar_irradiance_unitid": 16,
}
FINE_BUCKET, COARSE_BUCKET = timedelta(minutes=5), timedelta(minutes=30)
FINE_HISTORY = 89 * DAY
"""Five-minute rows are kept for 90 days, and half-hourly ones for a year."""


class Ecowitt(Cloud):
    url = "https://api.ecowitt.net"
    limits = (Limit(3, seconds=1),)  # None is published.
    history_limit = 365 * DAY
    has_sensors = True

    def _latest(self, now: datetime) -> Series:
        leaves = list(self._leaves(self._readings("real_time")))
        if not leaves:
            return Series()
        time = from_epoch(leaves[0][1]["time"])
        values: Values = {}
        for variable, leaf in leaves:
            if abs(from_epoch(leaf["time"]) - time) < HOUR / 4:  # A sensor that drops out keeps its last value.
                _offer(values, variable, leaf["unit"], leaf["value"])
        return Series.from_records([(time, values)])

    def _between(self, start: datetime, end: datetime) -> Series:
        bucket = FINE_BUCKET if _is_fine(start) else COARSE_BUCKET
        data = self._readings(
            "history",
            start_date=self._local(start - bucket, -HOUR),
            end_date=self._local(end, HOUR),
            cycle_type=f"{bucket.seconds // 60}min",
        )
        leaves = list(self._leaves(data))
        keys = sorted({from_epoch(key) for _, leaf in leaves for key in as_table(leaf["list"])})
        steps = [later - earlier for earlier, later in pairwise(keys)]
        # Without a word, the service may answer with longer buckets. Means of four hours or a day are not readings.
        if steps and not any(step % (4 * HOUR) for step in steps):
            return Series()
        if len(steps) > 1 and not any(step % COARSE_BUCKET for step in steps):
            bucket = COARSE_BUCKET
        records: dict[datetime, Values] = defaultdict(dict)
        for variable, leaf in leaves:
            # A key is the start of its bucket. A mean belongs to the middle, and the rain so far to the end.
            later = bucket if variable == "rain_counter" else bucket / 2
            for key, value in as_table(leaf["list"]).items():
                _offer(records[from_epoch(key) + later], variable, leaf["unit"], value)
        return Series.from_records(records.items())

    def _sensors(self) -> list[Sensor]:
        data = self._call("real_time", **self._identity(), **METRIC_UNITS, call_back="all")
        return [
            Sensor(name, metric("temperature", leaf["unit"], leaf["value"]))
            for name, group in THERMOMETER_GROUPS.items()
            if (leaf := as_table(data.get(group, [])).get("temperature"))
        ]

    def _readings(self, name: str, **params: str) -> dict[str, Any]:
        groups = dict.fromkeys(group for places in self._places.values() for group, _ in places)
        return self._call(name, **params, **self._identity(), **METRIC_UNITS, call_back=",".join(groups))

    @cached_property
    def _places(self) -> dict[str, list[tuple[str, str]]]:
        group = THERMOMETER_GROUPS.get(self.config.thermometer)
        return {name: [(group, name)] if group else [] for name in ("temperature", "humidity")} | WEATHER_LEAVES

    def _leaves(self, data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for variable, places in self._places.items():
            yield from ((variable, leaf) for group, name in places if (leaf := as_table(data.get(group, [])).get(name)))

    def _span_from(self, start: datetime) -> timedelta:
        """A day or a week on the station's clock, with room for that clock to change and for one more bucket."""
        return (DAY if _is_fine(start) else 7 * DAY) - 3 * HOUR

    def _devices(self) -> list[Device]:
        return [
            Device(
                f"{device['name']} ({identity})",
                {"device": str(identity)},
                number(device.get("latitude")),
                number(device.get("longitude")),
                timezone=device.get("date_zone_id"),
            )
            for device in as_list(self._call("list", limit=50).get("list", []))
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
                return as_table(reply["data"])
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


def _offer(values: Values, variable: str, unit: str, sent: Any) -> None:
    values[variable] = best_of(variable, [values.get(variable), metric(variable, unit, sent)])
