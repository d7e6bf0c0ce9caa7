"""Davis WeatherLink, version 2: a list of sensors, each with its own kind of record."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from microcast.core.errors import UnauthorisedError
from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.times import DAY, from_epoch
from microcast.core.units import to_metric
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import Fields, last_known, listed, number, read_fields
from microcast.ingest.stations.station import SECOND, Device

# By `data_structure_type`. Indoor, soil and leaf sensors have other types, though some of the same field names.
OUTDOOR = {1, 2, 3, 4, 6, 7, 10, 11, 23, 24}
SIXTEEN_POINTS = {3, 4, 7}
BAROMETERS = {12, 13, 19, 20}

FIELDS: Fields = {
    "temperature": ("°F", "temp_out", "temp", "temp_last", "temp_avg"),
    "humidity": ("%", "hum_out", "hum", "hum_last"),
    "pressure": ("inHg", "bar"),
    "wind_speed": ("mph", "wind_speed_avg", "wind_speed_avg_last_10_min", "wind_speed_10_min_avg", "wind_speed"),
    "wind_gust": ("mph", "wind_speed_hi", "wind_speed_hi_last_10_min", "wind_gust_10_min"),
    "wind_direction": (
        "°",
        "wind_dir_of_prevail",
        "wind_dir_scalar_avg_last_10_min",
        "wind_dir",
        "wind_speed_hi_dir",
    ),
    "solar_radiation": ("W/m²", "solar_rad_avg", "solar_rad"),
    "rain": ("mm", "rainfall_mm"),
    "rain_counter": ("mm", "rain_day_mm", "rainfall_daily_mm", "rainfall_day_mm"),
}
BAROMETER_FIELDS: Fields = {"pressure": ("inHg", "bar_sea_level", "bar_absolute")}
NO_SENSOR_BELOW = to_metric("temperature", "°F", -98.0)

Sensor = dict[str, Any]


class WeatherLink(Cloud):
    url = "https://api.weatherlink.com"
    limits = (Limit(8, seconds=1), Limit(950, seconds=3600))
    span = DAY - SECOND

    def history(self, start: datetime, end: datetime) -> Iterator[Series]:
        try:
            yield from super().history(start, end)
        except UnauthorisedError:
            # The free plan has no history. That is no fault, as long as the same key gets current readings.
            self.latest()

    def _latest(self, now: datetime) -> Series:
        return self._readings(self._sensors("current", self.device))

    def _between(self, start: datetime, end: datetime) -> Series:
        window = {"start-timestamp": int(start.timestamp()) - 1, "end-timestamp": int(end.timestamp())}
        return self._readings(self._sensors("historic", self.device, **window))

    def _devices(self) -> list[Device]:
        devices = []
        for station in listed(self._call("stations")["stations"]):
            name, keys = station["station_name"], {"device": str(station["station_id"])}
            sensors = _thermometers(self._sensors("current", keys["device"]))
            choices = {f"{name}, sensor {lsid}": keys | {"sensor": lsid} for lsid in sensors}
            place = number(station.get("latitude")), number(station.get("longitude"))
            for label, chosen in (choices if len(choices) > 1 else {name: keys}).items():
                devices.append(Device(label, chosen, *place, timezone=station.get("time_zone")))
        return devices

    def _readings(self, sensors: list[Sensor]) -> Series:
        thermometer = self.thermometer(_thermometers(sensors))
        # An anemometer or a rain gauge may have a transmitter of its own.
        others = [sensor for sensor in sensors if sensor["data_structure_type"] in OUTDOOR | BAROMETERS]
        own = [_series(sensor) for sensor in others if str(sensor["lsid"]) == thermometer]
        if not own:
            return Series()
        times, values = own[0].time, dict(own[0].values)
        for other in map(_series, others):
            for variable in other.values.keys() - values.keys() - {"temperature", "humidity"}:
                longest = timedelta(minutes=0 if variable == "rain" else 15)
                values[variable] = last_known(other, variable, times, longest)
        return Series(times, values)

    def _sensors(self, kind: str, station: str, **params: int) -> list[Sensor]:
        sensors = listed(self._call(f"{kind}/{quote(station, '')}", **params)["sensors"])
        return [sensor for sensor in sensors if sensor["data"]]

    def _call(self, path: str, **params: int) -> Any:
        secret = {"X-Api-Secret": self.config.api_secret.get_secret_value()}
        return self.get(f"/v2/{path}", {"api-key": self.key, **params}, secret)


def _thermometers(sensors: list[Sensor]) -> list[str]:
    outdoor = (sensor for sensor in sensors if sensor["data_structure_type"] in OUTDOOR)
    return [str(sensor["lsid"]) for sensor in outdoor if "temperature" in _series(sensor).values]


def _series(sensor: Sensor) -> Series:
    """With only the variables that the sensor has."""
    kind = sensor["data_structure_type"]
    return Series.from_records((from_epoch(row["ts"]), _values(row, kind)) for row in listed(sensor["data"]))


def _values(row: dict[str, Any], kind: int) -> Values:
    fields = BAROMETER_FIELDS if kind in BAROMETERS else FIELDS
    values = {variable: value for variable, value in read_fields(row, fields).items() if value is not None}
    if values.get("temperature", 0) < NO_SENSOR_BELOW:
        del values["temperature"]
    if kind in SIXTEEN_POINTS and (point := values.pop("wind_direction", 16)) < 16:
        values["wind_direction"] = point * 22.5
    return {**values}
