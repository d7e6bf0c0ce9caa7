"""Davis WeatherLink, version 2: a list of sensors, each with its own kind of record."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

import numpy as np

from microcast.core.errors import UnauthorisedError
from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.thermometers import INDOOR, Sensor
from microcast.core.times import DAY, from_epoch
from microcast.core.units import to_metric
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import Fields, air, as_list, good_rows, last_known, number, read_fields
from microcast.ingest.stations.station import SECOND, Device, HistoryRefusedError

# By `data_structure_type`. Indoor, soil and leaf sensors have other types, though some of the same field names.
OUTDOOR = {1, 2, 3, 4, 6, 7, 10, 11, 23, 24}
SIXTEEN_POINTS = {3, 4, 7}
BAROMETERS = {12, 13, 19, 20}

OWN_THERMOMETER = air("°F", ["temp_out", "temp", "temp_last", "temp_avg"], ["hum_out", "hum", "hum_last"])
# The older consoles report these in one record with the outdoor sensor.
CONSOLE_THERMOMETERS = {
    **{f"ch{n}": air("°F", [f"temp_extra_{n}"], [f"hum_extra_{n}"]) for n in range(1, 8)},
    **{f"{kind}{n}": air("°F", [f"temp_{kind}_{n}"]) for kind in ("soil", "leaf") for n in range(1, 5)},
    INDOOR: air("°F", ["temp_in", "temp_in_last"], ["hum_in", "hum_in_last"]),
}
PORTS = {port: air("°F", [f"temp_{port}", f"temp_last_{port}"]) for port in range(1, 5)}
"""The probes of a leaf and soil station."""

WEATHER: Fields = {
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
FROM_ONE_INSTRUMENT = (
    ("wind_speed", "wind_gust", "wind_direction"),
    *((name,) for name in ("pressure", "solar_radiation", "rain", "rain_counter")),
)

Transmitter = dict[str, Any]
"""What the service calls a sensor: an `lsid`, a `data_structure_type`, and rows of `data`."""


class WeatherLink(Cloud):
    url = "https://api.weatherlink.com"
    limits = (Limit(8, seconds=1), Limit(950, seconds=3600))
    span = DAY - SECOND
    renewed_every = timedelta(minutes=15)  # On the free plan.
    has_sensors = True

    def history(self, start: datetime, end: datetime) -> Iterator[Series]:
        try:
            yield from super().history(start, end)
        except UnauthorisedError:
            self.latest()  # This fails too if it is the key that is wrong.
            raise HistoryRefusedError("WeatherLink's free plan has no history.") from None

    def _latest(self, now: datetime) -> Series:
        return self._readings(self._transmitters("current"))

    def _between(self, start: datetime, end: datetime) -> Series:
        window = {"start-timestamp": int(start.timestamp()) - 1, "end-timestamp": int(end.timestamp())}
        return self._readings(self._transmitters("historic", **window))

    def _devices(self) -> list[Device]:
        return [
            Device(
                station["station_name"],
                {"device": str(station["station_id"])},
                number(station.get("latitude")),
                number(station.get("longitude")),
                timezone=station.get("time_zone"),
            )
            for station in as_list(self._call("stations")["stations"])
        ]

    def _sensors(self) -> list[Sensor]:
        transmitters = self._transmitters("current")
        outdoor, others = (
            [Sensor(name, float(series["temperature"][-1])) for name, series in found.items()]
            for found in (_outdoor_thermometers(transmitters), _other_thermometers(transmitters))
        )
        return self.with_main_one_named(outdoor) + sorted(others, key=lambda sensor: sensor.name == INDOOR)

    def _readings(self, transmitters: list[Transmitter]) -> Series:
        outdoor = _outdoor_thermometers(transmitters)
        name = self.chosen_id(list(outdoor)) or ""
        if not (thermometer := outdoor.get(name) or _other_thermometers(transmitters).get(name)):
            return Series()
        # An anemometer or a rain gauge may have a transmitter of its own.
        weather = [
            _series(each, BAROMETER_FIELDS if each["data_structure_type"] in BAROMETERS else WEATHER)
            for each in sorted(transmitters, key=lambda each: str(each["lsid"]) != name)
            if each["data_structure_type"] in OUTDOOR | BAROMETERS
        ]
        values = dict(thermometer.values)
        for variables in FROM_ONE_INSTRUMENT:
            if fitted := _with_instrument(weather, variables):
                for variable in fitted.values.keys() & variables:
                    longest = timedelta(minutes=0 if variable == "rain" else 15)
                    values[variable] = last_known(fitted, variable, thermometer.time, longest)
        return Series(thermometer.time, values)

    def _transmitters(self, kind: str, **params: int) -> list[Transmitter]:
        sent = self._call(f"{kind}/{quote(self.device, '')}", **params)["sensors"]
        return [each for each in good_rows(_checked, sent) if each["data"]]

    def _call(self, path: str, **params: int) -> Any:
        secret = {"X-Api-Secret": self.config.api_secret.get_secret_value()}
        return self.get(f"/v2/{path}", {"api-key": self.key, **params}, secret)


def _checked(sent: Any) -> Transmitter:
    rows = good_rows(lambda row: row | {"ts": from_epoch(row["ts"])}, sent["data"] or [])
    return {"lsid": sent["lsid"], "data_structure_type": rows and sent["data_structure_type"], "data": rows}


def _outdoor_thermometers(transmitters: list[Transmitter]) -> dict[str, Series]:
    outdoor = (each for each in transmitters if each["data_structure_type"] in OUTDOOR)
    return _reporting((str(each["lsid"]), each, OWN_THERMOMETER) for each in outdoor)


def _other_thermometers(transmitters: list[Transmitter]) -> dict[str, Series]:
    return _reporting(
        (name, each, fields)
        for each in transmitters
        for name, fields in (CONSOLE_THERMOMETERS | {f"{each['lsid']}-{n}": PORTS[n] for n in PORTS}).items()
    )


def _reporting(possible: Iterable[tuple[str, Transmitter, Fields]]) -> dict[str, Series]:
    found = ((name, _series(transmitter, fields)) for name, transmitter, fields in possible)
    return {name: series for name, series in found if "temperature" in series.values}


def _with_instrument(transmitters: list[Series], variables: tuple[str, ...]) -> Series | None:
    """A transmitter without a gauge or an anemometer may send 0, so one that has measured something comes first."""
    offered = [each for each in transmitters if each.values.keys() & variables]
    amounts = set(variables) - {"wind_direction"}
    return max(offered, key=lambda each: any(np.any(each[name] > 0) for name in amounts), default=None)


def _series(transmitter: Transmitter, fields: Fields) -> Series:
    """With only the variables that the transmitter has."""
    kind = transmitter["data_structure_type"]
    return Series.from_records((row["ts"], _values(row, fields, kind)) for row in transmitter["data"])


def _values(row: dict[str, Any], fields: Fields, kind: int) -> Values:
    values = {variable: value for variable, value in read_fields(row, fields).items() if value is not None}
    if values.get("temperature", 0) < NO_SENSOR_BELOW:
        del values["temperature"]
    if kind in SIXTEEN_POINTS and (point := values.pop("wind_direction", 16)) < 16:
        values["wind_direction"] = point * 22.5
    return {**values}
