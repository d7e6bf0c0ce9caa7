"""Set-up, the largest cloud reply, and pushed readings: `python -m benchmarks.stations [--readings N]`."""

import argparse
import json
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import requests

from benchmarks.measure import microcast, print_table
from microcast.config.settings import parse_settings
from microcast.core.home import Home
from microcast.core.http_server import serving
from microcast.core.times import utc_now
from microcast.core.variables import STATION_VARIABLES
from microcast.daemon.serve import push
from microcast.ingest.stations import open_station
from microcast.ingest.stations.licor import MEASUREMENTS
from microcast.store import spool

SITE = {"latitude": 46.6, "longitude": 15.88, "elevation": 291, "timezone": "Europe/Ljubljana"}
MINUTE = timedelta(minutes=1)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def read_licor(home: Home, readings: int) -> str:
    rows = [
        {"sensor_sn": f"1-{channel}", "timestamp": f"{utc_now() - age * MINUTE:%Y-%m-%d %H:%M}:00Z", "value": 10}
        | {"data_type": "CURRENT", "sensor_measurement_type": kind, "unit": STATION_VARIABLES[variable]}
        for age in range(readings)
        for channel, (kind, variable) in enumerate(MEASUREMENTS.items())
    ]
    body, port = json.dumps({"data": rows}).encode(), free_port()

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        start_response("200 OK", [])
        return [body]

    keys = {"source": "licor", "api_key": "a-token", "device": "1", "base_url": f"http://127.0.0.1:{port}"}
    station = open_station(parse_settings({"site": SITE, "station": keys}), home)
    assert station is not None
    with serving(answer, "127.0.0.1", port, remedy=""):
        began = time.perf_counter()
        found = len(station.latest())
        return f"{time.perf_counter() - began:.2f} s for {found:,} readings"


def acknowledge(home: Home, idle_connections: int = 0) -> str:
    port, seconds = free_port(), []
    station = {"source": "push", "listen": f"127.0.0.1:{port}", "passkey": "K"}
    with push.serve(home, parse_settings({"site": SITE, "station": station})), ExitStack() as idle:
        for _ in range(idle_connections):
            idle.enter_context(socket.create_connection(("127.0.0.1", port)))
        for _ in range(100):
            reply = requests.post(f"http://127.0.0.1:{port}/data/report/", {"PASSKEY": "K", "tempf": 50}, timeout=30)
            reply.raise_for_status()
            seconds.append(reply.elapsed.total_seconds())
    return f"{statistics.median(seconds) * 1000:.1f} ms"


def drain(home: Home, readings: int) -> str:
    now = utc_now()
    for age in range(readings):
        spool.append(home, now - age * MINUTE, dict.fromkeys(STATION_VARIABLES, 10 + age % 9 / 10), now)
    began = time.perf_counter()
    stored = spool.drain(home)
    return f"{time.perf_counter() - began:.2f} s for {stored:,} readings"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=12_500, help="12,500 fill the largest reply of LI-COR.")
    most = parser.parse_args().readings
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = [f"--{key}={value}" for key, value in SITE.items()]
        rows: list[tuple[str, object]] = [
            ("`init --yes`", microcast(folder / "init", "init", *options, "--model=icon_d2", "--yes")),
            ("Acknowledge an upload, median", acknowledge(Home.at(folder / "push"))),
            ("The same beside 200 idle connections", acknowledge(Home.at(folder / "push"), 200)),
        ]
        for size in (most // 10, most):
            rows.append(("Read a LI-COR reply", read_licor(Home.at(folder / "licor"), size)))
            rows.append(("Store spooled uploads", drain(Home.at(folder / f"spool-{size}"), size // 10)))
    print_table(["Task", "Measured"], rows)


if __name__ == "__main__":
    main()
