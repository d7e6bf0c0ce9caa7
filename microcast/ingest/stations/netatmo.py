"""Netatmo: an indoor base, which has the barometer, and modules that each keep their own times."""

import hashlib
import time
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from filelock import FileLock
from pydantic import BaseModel, ValidationError
from requests import Response

from microcast.core.files import write_atomically
from microcast.core.rate_limits import Limit
from microcast.core.series import Series, Values
from microcast.core.thermometers import INDOOR, OUTDOOR, Sensor
from microcast.core.times import DAY, from_epoch
from microcast.ingest.stations.cloud import Cloud, bearer
from microcast.ingest.stations.fields import Fields, air, as_list, as_table, last_known, number, read_fields
from microcast.ingest.stations.station import SECOND, Device

BASE, THERMOMETER, RAIN_GAUGE = "NAMain", "NAModule1", "NAModule3"
# Whichever module is chosen as the thermometer takes the place of the outdoor one.
MODULES: dict[str, Fields] = {
    THERMOMETER: air("°C", ["Temperature"], ["Humidity"]),
    BASE: {"pressure": ("hPa", "Pressure")},
    "NAModule2": {
        "wind_speed": ("km/h", "WindStrength"),
        "wind_direction": ("°", "WindAngle"),
        "wind_gust": ("km/h", "GustStrength"),
    },
    RAIN_GAUGE: {"rain": ("mm", "Rain")},
}
# The dashboard shows only every other reading, so its amounts would miss half the rain. This total is since midnight.
DASHBOARDS = MODULES | {RAIN_GAUGE: {"rain_counter": ("mm", "sum_rain_24")}}
PAGE = 1024
BAD_TOKEN, THROTTLED, NO_DEVICE = (2, 3), 26, 9


class Netatmo(Cloud):
    url = "https://api.netatmo.com"
    limits = (Limit(45, seconds=10), Limit(480, seconds=3600))
    span = 3 * DAY  # Less than a page of five-minute rows.
    has_sensors = True

    def _latest(self, now: datetime) -> Series:
        parts = {
            kind: Series.from_records([(from_epoch(shown["time_utc"]), read_fields(shown, DASHBOARDS[kind]))])
            for kind, module in self._read_modules().items()
            if (shown := module.get("dashboard_data")) and "time_utc" in shown
        }
        # Modules report within seconds of each other, in no fixed order.
        return _joined(parts, early=60 * SECOND)

    def _between(self, start: datetime, end: datetime) -> Series:
        parts = {kind: self._measures(kind, module, start, end) for kind, module in self._modules.items()}
        rain = parts.pop(RAIN_GAUGE, Series())
        # Amounts keep their own times, since holding them would count some twice.
        records: dict[datetime, Values] = defaultdict(dict)
        for series in (_joined(parts), rain):
            for row, stamp in enumerate(series.time.astype(int)):
                records[from_epoch(stamp)] |= {name: column[row] for name, column in series.values.items()}
        return Series.from_records(records.items())

    def _devices(self) -> list[Device]:
        return [_device(base) for base in self._bases()]

    @cached_property
    def _modules(self) -> dict[str, Any]:
        return self._read_modules()

    def _sensors(self) -> list[Sensor]:
        sensors = []
        for name, module in _thermometers(self._base_and_modules()).items():
            shown = read_fields(module.get("dashboard_data", {}), MODULES[THERMOMETER])
            sensors.append(Sensor(name, shown["temperature"], module.get("module_name", "")))
        return sensors

    def _read_modules(self) -> dict[str, Any]:
        modules = self._base_and_modules()
        chosen = _thermometers(modules).get(self.config.thermometer.lower())
        others = {module["type"]: module for module in modules if module["type"] in MODULES.keys() - {THERMOMETER}}
        return others | ({THERMOMETER: chosen} if chosen else {})

    def _base_and_modules(self) -> list[Any]:
        for base in self._bases():
            if base["_id"].lower() == self.device.lower():
                return [*base.get("modules", []), base]
        raise self.no_such_device()

    def _bases(self) -> list[Any]:
        return as_list(self._call("getstationsdata", {})["devices"])

    def _measures(self, kind: str, module: dict[str, Any], start: datetime, end: datetime) -> Series:
        fields = MODULES[kind]
        names = [name for _, name in fields.values()]
        query = {"device_id": self.device.lower(), "scale": "max", "type": ",".join(names), "optimize": "false"}
        if module["type"] != BASE:
            query["module_id"] = module["_id"]
        records: dict[datetime, Values] = {}
        while True:
            window = {"date_begin": int(start.timestamp()), "date_end": int(end.timestamp()), "limit": PAGE}
            measures = self._call("getmeasure", {**query, **window}, may_be_gone=kind != THERMOMETER)
            page = {
                from_epoch(time): read_fields(dict(zip(names, as_list(row), strict=False)), fields)
                for time, row in as_table(measures).items()
            }
            records |= page
            if len(page) < PAGE or not start < max(page) < end:
                return Series.from_records(records.items())
            start = max(page) + SECOND

    def _call(self, name: str, params: dict[str, Any], *, may_be_gone: bool = False) -> Any:
        token = access_token(self)
        reply = self.request(f"/api/{name}", params, bearer(token))
        if _error_code(reply) in BAD_TOKEN:
            reply = self.request(f"/api/{name}", params, bearer(access_token(self, refused=token)))
        if (code := _error_code(reply)) == THROTTLED:
            raise self.throttled()
        if code == NO_DEVICE and may_be_gone:  # A lost anemometer should not cost the temperatures.
            return []
        if code == NO_DEVICE and params:
            raise self.no_such_device()
        self.client.check(reply)
        if code is not None:
            raise self.failed(code)
        return self.client.json(reply)["body"]


def _error_code(reply: Response) -> int | None:
    try:
        return int(reply.json()["error"]["code"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _thermometers(modules: list[Any]) -> dict[str, Any]:
    """A base has one outdoor module at most. The extra indoor ones, which owners also put in frames, go by id."""
    names = {THERMOMETER: OUTDOOR, "NAModule4": "", BASE: INDOOR}
    return {names[module["type"]] or module["_id"].lower(): module for module in modules if module["type"] in names}


def _joined(parts: dict[str, Series], early: timedelta = timedelta()) -> Series:
    """Every module's values at the times of the thermometer."""
    times = parts.get(THERMOMETER, Series()).time
    values = {
        variable: last_known(part, variable, times + np.timedelta64(early), timedelta(minutes=15))
        for part in parts.values()
        for variable in part.values
    }
    return Series(times, values)


def _device(base: dict[str, Any]) -> Device:
    place = base.get("place", {})
    longitude, latitude = map(number, place.get("location", (None, None)))
    name = f"{base.get('station_name', 'Station')} ({base['_id']})"
    return Device(
        name, {"device": base["_id"]}, latitude, longitude, number(place.get("altitude")), place.get("timezone")
    )


class Tokens(BaseModel):
    """A refresh spends the old pair, so the new one is saved before anything else happens."""

    refresh: str
    access: str = ""
    expires_at: float = 0


def access_token(cloud: Cloud, *, refused: str = "") -> str:
    """Give a valid token. The lock keeps the daemon and a command from both spending the same refresh token."""
    first = cloud.config.refresh_token.get_secret_value()
    # Named after the configured token, so that pasting a new one starts afresh.
    path = cloud.home.state / f"netatmo-{hashlib.sha256(first.encode()).hexdigest()[:16]}.json"
    with FileLock(path.with_suffix(".lock")):
        try:
            tokens = Tokens.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            tokens = Tokens(refresh=first)
        if tokens.access == refused or time.time() > tokens.expires_at - 300:
            granted = _refresh(cloud, tokens.refresh)
            successor = Tokens(refresh=granted["refresh_token"])
            write_atomically(path, successor.model_dump_json().encode())
            expires_at = time.time() + granted.get("expires_in", 10_800)
            tokens = Tokens(refresh=successor.refresh, access=granted["access_token"], expires_at=expires_at)
            write_atomically(path, tokens.model_dump_json().encode())
        return tokens.access


def _refresh(cloud: Cloud, token: str) -> Any:
    # This writes a file, so a full disk stops the refresh before the token is spent.
    cloud.limiter.take()
    form = {
        "grant_type": "refresh_token",
        "refresh_token": token,
        "client_id": cloud.config.client_id.get_secret_value(),
        "client_secret": cloud.config.client_secret.get_secret_value(),
    }
    reply = cloud.client.request("/oauth2/token", form=form)
    if reply.status_code == 400:
        spent = b"invalid_grant" in reply.content
        raise cloud.rejected("the refresh token, which works only once" if spent else "the client ID or secret")
    return cloud.client.json(cloud.client.check(reply))
