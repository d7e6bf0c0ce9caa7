"""Weather Underground's personal weather stations. History comes a local day at a time."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any

from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.times import DAY, from_epoch, midnight, utc_now
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import Fields, as_list, good_rows, number, read_fields
from microcast.ingest.stations.station import SECOND, Device

# Its history has only the highest solar radiation of each interval, which is not taken for the mean.
NAMES = {
    "temperature": ("temp", "tempAvg"),
    "humidity": ("humidity", "humidityAvg"),
    "pressure": ("pressure", "pressureMax"),
    "wind_speed": ("windSpeed", "windspeedAvg"),
    "wind_gust": ("windGust", "windgustHigh"),
    "wind_direction": ("winddir", "winddirAvg"),
    "solar_radiation": ("solarRadiation",),
    "rain_counter": ("precipTotal",),
}
UNITS = {
    "metric": ("°C", "%", "hPa", "km/h", "km/h", "°", "W/m²", "mm"),
    "imperial": ("°F", "%", "inHg", "mph", "mph", "°", "W/m²", "in"),
}
FIELDS: Mapping[str, Fields] = {
    system: {variable: (unit, *names) for (variable, names), unit in zip(NAMES.items(), units, strict=True)}
    for system, units in UNITS.items()
}


class Wunderground(Cloud):
    url = "https://api.weather.com"
    # Short of 30 and 1,500, since passing them suspends the key.
    limits = (Limit(25, seconds=60), Limit(1400, seconds=86_400))

    def _latest(self, now: datetime) -> Series:
        return Series.from_records(good_rows(_record, self._observations("observations/current")))

    def _between(self, start: datetime, end: datetime) -> Series:
        zone = self.settings.site.timezone
        day = start.astimezone(zone).date()
        if day == utc_now().astimezone(zone).date():
            rows = self._observations("observations/all/1day")
        else:
            rows = self._observations("history/all", date=f"{day:%Y%m%d}")
        return Series.from_records(good_rows(_record, rows))

    def _span_from(self, start: datetime) -> timedelta:
        """To the end of the local day, which may have 23 or 25 hours."""
        zone = self.settings.site.timezone
        return midnight(start.astimezone(zone).date() + DAY, zone) - start - SECOND

    def _devices(self) -> list[Device]:
        """A key belongs to no station, so this can only look up the configured one."""
        newest: dict[str, Any] = next(iter(self._observations("observations/current")), {})
        return [Device(self.device, {"device": self.device}, number(newest.get("lat")), number(newest.get("lon")))]

    def _observations(self, path: str, **params: str) -> list[Any]:
        query = {"stationId": self.device, "format": "json", "units": "m", "numericPrecision": "decimal"}
        reply = self.client.check(self.request(f"/v2/pws/{path}", query | params | {"apiKey": self.key}))
        if reply.status_code == HTTPStatus.NO_CONTENT:
            return []
        return as_list(self.client.json(reply)["observations"])


def _record(row: dict[str, Any]) -> tuple[datetime, Values]:
    # qcStatus is passed over: it compares a station with its neighbours, and how it differs is what microcast learns.
    system = "metric" if "metric" in row else "imperial"
    return from_epoch(row["epoch"]), read_fields(row | row[system], FIELDS[system])
