"""Synthetic station services, written from their documentation, that all report the same weather.

Each is a function from a request to a reply. It holds its client to the service's keys and window limits.
"""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from werkzeug import Response

KEY, SECOND_KEY = "first-key-5f3a9c", "second-key-77d1e0"
MAC = "AA:BB:CC:00:11:22"
ZONE = ZoneInfo("Europe/Ljubljana")
DAY = 86_400


def celsius(epoch):
    return round(8 + 6 * math.sin(epoch / DAY * 2 * math.pi) + epoch // 300 % 7 / 10, 1)


def fahrenheit(epoch):
    return celsius(epoch) * 1.8 + 32


def now():
    return int(datetime.now(UTC).timestamp())


def newest():
    return now() // 300 * 300


def logged(start, end, step=300):
    return range(-(-int(start) // step) * step, min(int(end), now()) + 1, step)


def reported(source, start, end):
    """The times of a source's history. Ecowitt's are the middles of its five minutes."""
    shift = 150 if source == "ecowitt" else 0
    return [time + shift for time in logged(start.timestamp() - shift, end.timestamp() - shift)]


def epoch_of(text, zone=UTC):
    time = datetime.fromisoformat(text)
    return int(time.replace(tzinfo=time.tzinfo or zone).timestamp())


def stamp(epoch):
    return datetime.fromtimestamp(epoch, UTC).isoformat()


def licor_row(epoch, sensor, kind, value, unit, statistic="CURRENT"):
    timestamp = f"{datetime.fromtimestamp(epoch, UTC):%Y-%m-%d %H:%M:%S}Z"
    row = {"sensor_sn": sensor, "timestamp": timestamp, "data_type": statistic, "value": value, "unit": unit}
    return row | {"sensor_measurement_type": kind}


def licor(request):
    if request.headers.get("Authorization") != f"Bearer {KEY}":
        return Response(status=401)
    assert b"+" not in request.query_string
    rows = [
        row
        for time in logged(epoch_of(request.args["start_date_time"]), epoch_of(request.args["end_date_time"]))
        for row in (
            licor_row(time, "7-1", "Temperature", 3.0, "°C"),
            licor_row(time, "8-1", "Temperature", fahrenheit(time), "°F"),
            licor_row(time, "8-2", "RH", 70, "%"),
        )
    ]
    return {"max_results": len(rows) > 2000, "data": rows[:2000]}


def ecowitt(request):
    args = request.args
    if (args["application_key"], args["api_key"]) != (SECOND_KEY, KEY):
        return {"code": 40011, "msg": f"Illegal Api_Key {args['api_key']}", "data": []}
    device = {"name": "Garden", "mac": MAC, "type": 1, "latitude": 46.6, "longitude": 15.88, "date_zone_id": ZONE.key}
    match request.path.removeprefix("/api/v3/device/"):
        case "list":
            data = {"list": [device, {"name": "Camera", "mac": "AA:BB:CC:00:11:33", "type": 2}]}
        case "info":
            data = device
        case "real_time":
            data = {"outdoor": {"temperature": {"time": str(newest()), "unit": "℃", "value": str(celsius(newest()))}}}
        case "history":
            start, end = (datetime.fromisoformat(args[name]) for name in ("start_date", "end_date"))
            step, longest, kept = {"5min": (300, 1, 90), "30min": (1800, 7, 365)}[args["cycle_type"]]
            first, last = epoch_of(args["start_date"], ZONE), epoch_of(args["end_date"], ZONE)
            if max(end - start, timedelta(seconds=last - first)) > timedelta(days=longest):
                step = 4 * 3600
            # A bucket is known by its start, and holds the mean, which is the value at its middle.
            starts = logged(max(first, now() - kept * DAY), min(last, now() - step // 2), step)
            values = {str(time): str(celsius(time + step // 2)) for time in starts}
            data = {"outdoor": {"temperature": {"unit": "℃", "list": values}}} if values else []
    return {"code": 0, "msg": "success", "data": data}


def wunderground(request):
    if request.args["apiKey"] != KEY:
        return Response(status=401)
    assert (request.args["units"], request.args["numericPrecision"]) == ("m", "decimal")
    if request.path.endswith("current"):
        return {"observations": [{"epoch": newest(), "lat": 46.6, "lon": 15.88, "metric": {"temp": celsius(newest())}}]}
    day = datetime.fromisoformat(request.args.get("date") or f"{datetime.now(ZONE):%Y%m%d}").replace(tzinfo=ZONE)
    # At least 24 hours, so the spring's short day runs into the next.
    end = max(day.timestamp() + DAY, (day + timedelta(days=1)).timestamp())
    times = logged(day.timestamp(), end - 1)
    return {"observations": [{"epoch": time, "metric": {"tempAvg": celsius(time)}} for time in times]}


def ambient(request, step=300):
    if (request.args["applicationKey"], request.args["apiKey"]) != (SECOND_KEY, KEY):
        return Response(status=401)
    end = min(int(request.args.get("endDate", now() * 1000)) // 1000, now())
    times = logged(end - 2 * DAY, end, step)[::-1][: min(288, int(request.args.get("limit", 1)))]
    rows = [{"dateutc": time * 1000, "tempf": fahrenheit(time), "tempinf": 70} for time in times]
    if request.path == "/v1/devices":
        return [{"macAddress": MAC, "info": {"name": "Garden"}, "lastData": rows[0]}]
    return rows


def weatherlink(request):
    if (request.args["api-key"], request.headers.get("X-Api-Secret")) != (KEY, SECOND_KEY):
        return Response(status=401)
    if request.path == "/v2/stations":
        return {"stations": [{"station_id": 9, "station_name": "Garden", "latitude": 46.6, "longitude": 15.88}]}
    if request.path == "/v2/current/9":
        kinds, name, times = (23, 19), "temp", [newest()]
    else:
        start, end = int(request.args["start-timestamp"]), int(request.args["end-timestamp"])
        assert 0 < end - start <= DAY
        kinds, name, times = (24, 20), "temp_last", logged(start + 1, end)
    sensors = [
        (9, [{"ts": time, "temp_last": 40} for time in times]),
        (kinds[0], [{"ts": time, name: fahrenheit(time)} for time in times]),
        (kinds[1], [{"ts": time, "bar_sea_level": 30} for time in times]),
    ]
    return {
        "sensors": [{"lsid": n, "data_structure_type": kind, "data": data} for n, (kind, data) in enumerate(sensors)]
    }


def tempest(request):
    if request.args["token"] != KEY:
        return {"status": {"status_code": 401, "status_message": f"UNAUTHORIZED {request.args['token']}"}}
    success = {"status": {"status_code": 0}}
    if request.path.endswith("stations"):
        devices = [{"device_id": 9, "device_type": "ST", "serial_number": "ST-9"}, {"device_id": 8}]
        return success | {"stations": [{"name": "Garden", "devices": devices}]}
    start, end = int(request.args["time_start"]), int(request.args["time_end"])
    assert end - start <= 5 * DAY
    rows = [[time, 0, 1, 2, 90, 3, 980, celsius(time), 70, 0, 0, None, 0] for time in logged(start, end)]
    return success | {"type": "obs_st", "obs": rows}


def netatmo(request):
    if request.path == "/oauth2/token":
        if request.form["refresh_token"] != KEY:
            return Response('{"error":"invalid_grant"}', 400)
        return {"access_token": "access", "refresh_token": KEY, "expires_in": 10_800}
    assert request.headers["Authorization"] == "Bearer access"
    if request.path == "/api/getstationsdata":
        shown = {"time_utc": newest(), "Temperature": celsius(newest())}
        outdoor = {"_id": "02:00", "type": "NAModule1", "dashboard_data": shown}
        indoors = {"_id": MAC.lower(), "type": "NAMain", "dashboard_data": shown | {"Temperature": 21, "Pressure": 990}}
        return {"body": {"devices": [indoors | {"modules": [outdoor]}]}}
    times = logged(int(request.args["date_begin"]), int(request.args["date_end"]))[:1024]
    if "module_id" in request.args:
        return {"body": {str(time): [celsius(time), 70] for time in times} or []}
    return {"body": {str(time - 7): [990] for time in times} or []}


def state(entity, epoch, value, unit="°C"):
    attributes = {"unit_of_measurement": unit, "device_class": "temperature" if "°" in unit else "humidity"}
    return {"entity_id": entity, "state": str(value), "last_changed": stamp(epoch), "attributes": attributes}


def homeassistant(request):
    if request.headers.get("Authorization") != f"Bearer {KEY}":
        return Response(status=401)
    if request.path == "/api/config":
        return {"latitude": 46.6, "longitude": 15.88, "time_zone": ZONE.key}
    if request.path == "/api/states":
        return [state("sensor.outdoor_temperature", now(), 8), state("sensor.outdoor_humidity", now(), 70, "%")]
    times = logged(epoch_of(request.path.rpartition("/")[2]), epoch_of(request.args["end_time"]))
    return [[state("sensor.outdoor_temperature", time - 20, fahrenheit(time), "°F") for time in times]]


def brightsky(request):
    if request.path == "/sources":
        near = {"dwd_station_id": "00044", "station_name": "Near", "distance": 9000, "lat": 52.9, "lon": 8.2}
        near |= {"height": 44, "observation_type": "synop", "last_record": stamp(newest())}
        closed = near | {"dwd_station_id": "00001", "distance": 10, "observation_type": "historical"}
        return {
            "sources": [closed, near, near | {"dwd_station_id": "00099", "station_name": "Far", "distance": 30_000}]
        }
    assert request.args["dwd_station_id"] == "00044"
    times = logged(epoch_of(request.args["date"]), epoch_of(request.args["last_date"]))
    rows = [{"timestamp": stamp(time), "source_id": 1, "temperature": celsius(time)} for time in times]
    return {"weather": rows, "sources": [{"id": 1, "observation_type": "current"}]}


class Service(NamedTuple):
    answer: object
    keys: dict
    empty: object
    """Its documented way of saying that there are no readings, in answer to a request for history."""


SERVICES = {
    "licor": Service(licor, {"api_key": KEY, "device": "9"}, {"max_results": False, "data": []}),
    "ecowitt": Service(
        ecowitt, {"api_key": KEY, "application_key": SECOND_KEY, "device": MAC}, {"code": 0, "data": []}
    ),
    "wunderground": Service(wunderground, {"api_key": KEY, "device": "IGARDEN1"}, Response(status=204)),
    "ambient": Service(ambient, {"api_key": KEY, "application_key": SECOND_KEY, "device": MAC}, []),
    "weatherlink": Service(
        weatherlink,
        {"api_key": KEY, "api_secret": SECOND_KEY, "device": "9"},
        {"sensors": [{"lsid": 1, "data_structure_type": 24, "data": []}]},
    ),
    "tempest": Service(tempest, {"api_key": KEY, "device": "9"}, {"status": {"status_code": 0}, "obs": None}),
    "netatmo": Service(
        netatmo,
        {"refresh_token": KEY, "client_id": "app-id-1", "client_secret": SECOND_KEY, "device": MAC},
        {"body": []},
    ),
    "homeassistant": Service(homeassistant, {"api_key": KEY, "device": "sensor.outdoor_temperature"}, []),
    "brightsky": Service(brightsky, {"device": "44"}, Response('{"detail": "No sources match your criteria"}', 404)),
}


def open_meteo(request):
    """As much of it as `init` and `doctor` ask for. ICON-D2 stops at the Atlantic, and HRRR starts there."""
    if request.path == "/v1/search":
        town = {"name": "Radlje", "latitude": 46.61, "longitude": 15.22, "elevation": 9999, "timezone": ZONE.key}
        found = [town | {"country": "Slovenia"}, town | {"country": "Elsewhere", "latitude": 50.0}]
        return {"results": found} if request.args["name"].lower() == "radlje" else {}
    if request.path == "/v1/elevation":
        return {"elevation": [291.0]}
    if request.args["models"] != ("icon_d2" if float(request.args["longitude"]) > 0 else "ncep_hrrr_conus"):
        return Response('{"error": true, "reason": "No data is available for this location"}', 400)
    times = [now() // 3600 * 3600 + hour * 3600 for hour in range(6)]
    return {"utc_offset_seconds": 0, "hourly": {"time": times, "temperature_2m": [5.0] * 6}}
