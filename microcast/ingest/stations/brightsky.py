"""DWD's public stations through Bright Sky, for those who have none of their own."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from microcast.core.errors import ServiceError
from microcast.core.files import write_atomically
from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.times import DAY, HOUR, iso, utc_now
from microcast.ingest.stations.cloud import Cloud
from microcast.ingest.stations.fields import Fields, as_list, from_iso, number, read_fields
from microcast.ingest.stations.station import Device

# The first name is that of the hourly history, and the second that of the ten-minute reports.
FIELDS: Fields = {
    "temperature": ("°C", "temperature"),
    "humidity": ("%", "relative_humidity"),
    "pressure": ("hPa", "pressure_msl"),
    "wind_speed": ("km/h", "wind_speed", "wind_speed_10"),
    "wind_gust": ("km/h", "wind_gust_speed", "wind_gust_speed_10"),
    "wind_direction": ("°", "wind_direction", "wind_direction_10"),
    "rain": ("mm", "precipitation", "precipitation_60"),
}
WATTS_PER_KWH = {"solar": 1000, "solar_10": 6000}


class BrightSky(Cloud):
    url = "https://api.brightsky.dev"
    limits = (Limit(5, seconds=1),)  # None is published.
    span = 90 * DAY
    recent = 3 * HOUR

    def _latest(self, now: datetime) -> Series:
        return self._readings("/synop", now - self.recent, now) or super()._latest(now)

    def _between(self, start: datetime, end: datetime) -> Series:
        return self._readings("/weather", start, end)

    def _devices(self) -> list[Device]:
        """The stations that still report, nearest first."""
        site = self.settings.site
        devices: dict[str, Device] = {}
        sources = self._call("/sources", lat=site.latitude, lon=site.longitude)["sources"]
        for source in sorted(as_list(sources), key=lambda source: source["distance"]):
            station = source["dwd_station_id"]
            live = source["observation_type"] in ("current", "synop") and source["last_record"]
            if station and live and from_iso(source["last_record"]) > utc_now() - DAY:
                name = f"{source['station_name']} ({source['distance'] / 1000:.0f} km away)"
                place = number(source["lat"]), number(source["lon"]), number(source["height"])
                devices.setdefault(station, Device(name, {"device": station}, *place))
        if not devices:
            raise ServiceError("No DWD station reports within 50 km of this place.", "Choose another source.")
        return list(devices.values())

    def _default_device(self) -> str:
        """The nearest, chosen once, so that another does not take its place during an outage."""
        chosen = self.home.state / f"brightsky-at-{self.settings.site.latitude},{self.settings.site.longitude}.txt"
        if not chosen.exists():
            write_atomically(chosen, self._devices()[0].keys["device"].encode())
        return chosen.read_text(encoding="utf-8")

    def _readings(self, path: str, start: datetime, end: datetime) -> Series:
        reply = self._call(path, dwd_station_id=self.device.zfill(5), date=iso(start), last_date=iso(end))
        # Bright Sky fills gaps, of whole rows or single values, from DWD's forecast. Those are not readings.
        measured = {source["id"] for source in as_list(reply["sources"]) if source["observation_type"] != "forecast"}
        records = []
        for row in as_list(reply["weather"]):
            origins = row.get("fallback_source_ids") or {}
            if row["source_id"] in measured:
                kept = {name: value for name, value in row.items() if origins.get(name, row["source_id"]) in measured}
                records.append(_record(kept))
        return Series.from_records(records)

    def _call(self, path: str, **params: Any) -> Any:
        reply = self.request(path, params)
        if reply.status_code == HTTPStatus.NOT_FOUND:  # Bright Sky answers 404 when it has no data.
            return {"weather": [], "sources": []}
        return self.client.json(self.client.check(reply))


def _record(row: dict[str, Any]) -> tuple[datetime, Values]:
    time, values = from_iso(row["timestamp"]), read_fields(row, FIELDS)
    if time.minute:
        values["rain"] = None  # Each amount is that of a whole hour.
    for name, factor in WATTS_PER_KWH.items():
        if (energy := number(row.get(name))) is not None:
            values["solar_radiation"] = energy * factor
    return time, values
