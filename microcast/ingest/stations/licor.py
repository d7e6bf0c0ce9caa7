"""LI-COR Cloud, formerly HOBOlink: a row for each channel and time."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.thermometers import Sensor
from microcast.core.times import DAY, HOUR, utc_now
from microcast.ingest.stations.cloud import Cloud, bearer
from microcast.ingest.stations.fields import as_list, from_iso, good_rows, metric
from microcast.ingest.stations.station import SECOND, Device

MEASUREMENTS = {
    "Temperature": "temperature",
    "RH": "humidity",
    "Pressure": "pressure",
    "Wind Speed": "wind_speed",
    "Gust Speed": "wind_gust",
    "Wind Direction": "wind_direction",
    "Solar Radiation": "solar_radiation",
    "Rain": "rain",
}
STATISTICS = ("AVERAGE", "CURRENT")
"""The kinds of row that are readings. The later one is preferred."""

Rows = list[dict[str, Any]]


class Licor(Cloud):
    url = "https://api.licor.cloud"
    limits = (Limit(60, seconds=60),)
    span = 7 * DAY
    recent = 3 * HOUR  # Loggers upload in batches, some only hourly.
    has_sensors = True

    def _between(self, start: datetime, end: datetime) -> Series:
        rows = self._readings(start, end)
        channels = self._channels(rows)
        records: dict[datetime, Values] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: STATISTICS.index(row["data_type"])):
            variable = MEASUREMENTS.get(row["sensor_measurement_type"])
            if variable and channels.get(variable) == row["sensor_sn"]:
                records[row["time"]][variable] = metric(variable, row["unit"], row["value"])
        return Series.from_records(records.items())

    def _devices(self) -> list[Device]:
        """The service has no list of loggers, so this can only name the configured one."""
        return [Device(f"Logger {self.device}", {"device": self.device})]

    def _sensors(self) -> list[Sensor]:
        rows = sorted(self._readings(utc_now() - DAY, utc_now()), key=lambda row: row["time"])
        newest = {row["sensor_sn"]: row for row in rows if row["sensor_measurement_type"] == "Temperature"}
        likely = _air_thermometers(rows)
        sensors = [
            Sensor(serial, metric("temperature", row["unit"], row["value"]))
            for serial, row in sorted(newest.items(), key=lambda item: item[0] not in likely)
        ]
        return self.with_main_one_named(sensors) if likely else sensors

    def _readings(self, start: datetime, end: datetime) -> Rows:
        return [row for row in good_rows(_checked, self._rows(start, end)) if row["data_type"] in STATISTICS]

    def _rows(self, start: datetime, end: datetime) -> Rows:
        query = {
            "loggers": self.device,
            "start_date_time": f"{start.astimezone(UTC):%Y-%m-%d %H:%M:%S}",
            "end_date_time": f"{end.astimezone(UTC):%Y-%m-%d %H:%M:%S}",
        }
        reply = self.get("/v1/data", urlencode(query, quote_via=quote), bearer(self.key))
        if not reply.get("max_results"):
            return as_list(reply["data"])
        # The reply was cut off, and there is no paging.
        if end - start < HOUR:
            raise self.client.malformed("even an hour of it is cut off")
        middle = (start + (end - start) / 2).replace(microsecond=0)
        return self._rows(start, middle) + self._rows(middle + SECOND, end)

    def _channels(self, rows: Rows) -> dict[str, str]:
        """Variable -> the serial number of the channel to read, on the thermometer's own probe where there is one."""
        thermometer = self.chosen_id(_air_thermometers(rows)) or ""
        channels = {
            variable: min(serials, key=lambda serial: (_probe(serial) != _probe(thermometer), serial))
            for measurement, variable in MEASUREMENTS.items()
            if (serials := _serials(rows, measurement))
        }
        return channels | {"temperature": thermometer}


def _checked(row: Any) -> dict[str, Any]:
    texts = {name: str(row[name]) for name in ("sensor_sn", "sensor_measurement_type", "data_type", "unit")}
    return texts | {"time": from_iso(row["timestamp"]), "value": row["value"]}


def _air_thermometers(rows: Rows) -> list[str]:
    """A probe that also measures humidity hangs in the air, and one that measures water content lies in the soil."""
    in_air, in_soil = ({_probe(serial) for serial in _serials(rows, kind)} for kind in ("RH", "Water Content"))
    serials = sorted(serial for serial in _serials(rows, "Temperature") if _probe(serial) not in in_soil)
    return [serial for serial in serials if _probe(serial) in in_air] or serials


def _serials(rows: Rows, measurement: str) -> set[str]:
    return {row["sensor_sn"] for row in rows if row["sensor_measurement_type"] == measurement}


def _probe(serial: str) -> str:
    return serial.partition("-")[0]
