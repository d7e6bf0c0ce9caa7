"""Loopback servers that speak Open-Meteo's and LI-COR's documented formats, with synthetic weather.

They use nothing of microcast's, so what they serve can be checked against what it stores.
"""

import json
import math
import threading
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
PUBLISHED_AFTER = timedelta(minutes=85)
REACH_HOURS = {"icon_eu": 120, "icon_global": 180, "ecmwf_ifs": 360, "ncep_gfs_global": 384}
"""Of the models that reach further than 48 hours."""
RUN_HOURS = {"ecmwf_ifs": 6, "meteoswiss_icon_ch2": 6, "icon_global": 6, "ncep_gfs_global": 6, "ncep_nbm_conus": 1}
"""Of the models that do not run every 3 hours."""
FOLDERS = {
    "dwd_icon": "icon_global",
    "ncep_gfs013": "ncep_gfs_global",
    "meteofrance_arome_france0025": "meteofrance_arome_france",
}


def regional(time):
    days = time.timestamp() / 86400
    season, swing = -9 * math.cos(2 * math.pi * days / 365.25), 3 * math.sin(days) + 1.5 * math.sin(2.3 * days)
    return 10 + season + swing + 5 * math.sin(2 * math.pi * (days - 0.33))


def garden(time):
    """Colder than the region, most of all at night."""
    return round(regional(time) - 1.5 - math.cos(2 * math.pi * (time.timestamp() / 86400 - 0.1)), 2)


def modelled(run, time):
    """Each run has a small bias of its own, by which a stored value shows where it came from."""
    return round(regional(time) + 0.1 * (run.hour // 3 % 4), 1)


def floor(time, step):
    return time - (time - datetime.fromtimestamp(0, UTC)) % step


def times(first, last, step):
    return [first + number * step for number in range((last - first) // step + 1)]


def _parse(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


class Request(NamedTuple):
    kind: str
    query: dict
    headers: dict
    at: datetime


def model_of(request):
    """The weather model that a request is about, if any."""
    folder = request.query.get("folder", "")
    return request.query.get("models") or FOLDERS.get(folder, folder.removeprefix("dwd_"))


def refusal(reason, status=400):
    return Reply({"error": True, "reason": reason}, status)


class Service:
    """A context manager. Set `fault` to a function that gives a `Reply` for the requests that it wants to spoil."""

    def __init__(self, clock=lambda: datetime.now(UTC)):
        self.clock, self.requests, self.fault = clock, [], lambda request: None
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                query = dict(parse_qsl(url.query))
                if url.path.endswith("/static/meta.json"):
                    query["folder"] = url.path.split("/")[2]
                request = Request(service.kind(url.path, query), query, dict(self.headers), service.clock())
                service.requests.append(request)
                body, status, headers = service.fault(request) or service.answer(request)
                with suppress(ConnectionError):
                    self.send_response(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def date_time_string(self, timestamp=None):
                return super().date_time_string(service.clock().timestamp())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def asked(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def spoil(self, kind, reply):
        self.fault = lambda request: reply if request.kind == kind else None


class FakeOpenMeteo(Service):
    """All hosts in one, as with `base_url`. It enforces the free limits, and counts its refusals in `throttled`."""

    def __init__(self, *clock):
        super().__init__(*clock)
        self.models = {"icon_d2", "icon_eu", "ecmwf_ifs", "icon_global", "cerra", "era5"}
        self.has_run = lambda run: run >= datetime(2026, 4, 2, tzinfo=UTC)
        self.lacking, self.throttled, self._spent = set(), 0, Counter()

    @property
    def config(self):
        return {"base_url": self.url}

    def newest_run(self, model="icon_d2"):
        return floor(self.clock() - PUBLISHED_AFTER, RUN_HOURS.get(model, 3) * HOUR)

    def kind(self, path, query):
        if path == "/v1/forecast":
            if "_previous_day" in query["hourly"]:
                return "previous"
            kinds = {"run": "run", "start_date": "stitched", "forecast_days": "long"}
            return next((kind for name, kind in kinds.items() if name in query), "live")
        return "meta" if path.endswith("/static/meta.json") else path.rpartition("/")[2]

    def answer(self, request):
        query, newest = request.query, self.newest_run(model_of(request))
        if request.kind == "meta":
            events = {"initialisation": newest, "availability": newest + PUBLISHED_AFTER}
            return Reply({f"last_run_{name}_time": int(time.timestamp()) for name, time in events.items()})
        if request.kind == "elevation":
            return Reply({"elevation": [450.0]})
        if query["models"] not in self.models:
            return refusal("No data is available for this location")
        run = None
        if request.kind == "run":
            run = _parse(query["run"])
            if run > newest or not self.has_run(run):
                return refusal(f"The requested model run is not available. Model: dwd_icon_d2, run: {query['run']}Z")
            first, last = run, run + (int(query.get("forecast_hours", 168)) - 1) * HOUR
        elif request.kind == "long":
            today = floor(request.at, DAY)
            first, last = today - int(query["past_days"]) * DAY, today + int(query["forecast_days"]) * DAY - HOUR
        elif request.kind == "live":
            hour = floor(request.at, HOUR)
            first, last = (
                hour - int(query.get("past_hours", 0)) * HOUR,
                hour + (int(query["forecast_hours"]) - 1) * HOUR,
            )
        else:
            first, last = _parse(query["start_date"]), _parse(query["end_date"]) + 23 * HOUR
        names, hours = query["hourly"].split(","), times(first, last, HOUR)
        before = int(names[0][-1]) * DAY if request.kind == "previous" else 0 * DAY
        every = RUN_HOURS.get(query["models"], 3) * HOUR
        runs = [run or min(floor(time - before, every), newest) for time in hours]
        reach = REACH_HOURS.get(query["models"], 48) * HOUR
        temperatures = [
            modelled(*pair) if pair[1] - pair[0] <= reach else None for pair in zip(runs, hours, strict=True)
        ]
        return self._over_limit(len(names), len(hours)) or Reply(self._table(query, names, hours, temperatures))

    def _table(self, query, names, hours, temperatures):
        wind, unit = (2.0, "m/s") if query.get("wind_speed_unit") == "ms" else (7.2, "km/h")
        steady = {"relative_humidity_2m": 70, "cloud_cover": 40, "wind_speed_10m": wind, "surface_pressure": 980}
        suffix = "".join(names[0].partition("_previous_day")[1:])
        names = [name.removesuffix(suffix) for name in names]
        columns = {name: [None if each is None else steady.get(name, 0) for each in temperatures] for name in names}
        columns |= {"temperature_2m": temperatures} | dict.fromkeys(self.lacking, [None] * len(hours))
        units = {"temperature_2m": "°C", "wind_speed_10m": unit} | dict.fromkeys(self.lacking, "undefined")
        columns, units = ({name + suffix: value for name, value in table.items()} for table in (columns, units))
        place = {"latitude": float(query["latitude"]), "longitude": float(query["longitude"]), "utc_offset_seconds": 0}
        return place | {"hourly_units": units, "hourly": {"time": [f"{t:%Y-%m-%dT%H:%M}" for t in hours], **columns}}

    def _over_limit(self, variables, hours):
        for name, step, limit in (("Daily", DAY, 10_000), ("Hourly", HOUR, 5000), ("Minutely", HOUR / 60, 600)):
            window = name, floor(self.clock(), step)
            self._spent[window] += max(1, variables / 10 * max(1, hours / 24 / 14))
            if self._spent[window] > limit:
                self.throttled += 1
                return refusal(f"{name} API request limit exceeded. Please try again later.", 429)
        return None


class FakeLicor(Service):
    """A logger with a thermometer and a hygrometer. `has(time)` says whether the cloud holds that reading now."""

    KEY = "licor-token-7f3a/9c+e"

    def __init__(self, *clock, days=3, minutes=10):
        super().__init__(*clock)
        self.step = timedelta(minutes=minutes)
        self.installed = floor(self.clock() - days * DAY, HOUR)
        self.has = lambda time: True

    @property
    def config(self):
        return {"source": "licor", "api_key": self.KEY, "device": "1234", "base_url": self.url}

    def kind(self, path, query):
        return "data"

    def held(self, start, end):
        first = floor(max(start, self.installed) + self.step - timedelta(microseconds=1), self.step)
        return [time for time in times(first, min(end, self.clock()), self.step) if self.has(time)]

    def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.KEY}":
            return Reply({"error": "ATH-001", "message": f"Bad token: {request.headers.get('Authorization')}"}, 401)
        rows = [
            {
                "logger_sn": "1234",
                "sensor_sn": f"77-{channel}",
                "timestamp": f"{time:%Y-%m-%d %H:%M:%S}Z",
                "data_type": "CURRENT",
                "value": value,
                "unit": unit,
                "sensor_measurement_type": name,
            }
            for time in self.held(_parse(request.query["start_date_time"]), _parse(request.query["end_date_time"]))
            for channel, name, unit, value in (
                (1, "Temperature", "°C", garden(time)),
                (2, "RH", "%", 80 - garden(time)),
            )
        ]
        return Reply({"max_results": False, "message": f"OK: Found: {len(rows)} results.", "data": rows})
