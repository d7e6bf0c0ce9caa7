"""Uploads and replies in the shape of public bug reports. They are made up, and so are their values.

In an upload `{NOW}` is the time in UTC. In a reply `"@-60"` is the Unix time a minute ago, and `"ms@-60"` that in ms.
"""

import json
import re
import socket
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

from microcast.config.station import split_address
from microcast.core.errors import ServiceError
from microcast.core.times import utc_now
from microcast.daemon.serve import push
from microcast.ingest.station_polls import poll_station
from microcast.operations.doctor.station import check_readings, check_station
from microcast.store import spool
from tests.support.station_services import MAC

FIELD = Path(__file__).with_name("field")


@pytest.fixture
def stored(home, query):
    def column(name):
        spool.drain(home)
        return [value for (value,) in query(f"SELECT {name} FROM readings WHERE {name} IS NOT NULL ORDER BY time")]

    return column


@pytest.fixture
def cloud(server, configure, home, clock):
    def resolve(match):
        return str((int(utc_now().timestamp()) + int(match[2])) * (1000 if match[1] else 1))

    def poll(name, **keys):
        case = json.loads(re.sub(r'"(ms)?@(-?\d+)"', resolve, (FIELD / f"{name}.json").read_text()))
        server.answer = lambda request: next(
            reply for path, reply in case["routes"].items() if request.path.startswith(path)
        )
        settings = configure(station=case["station"] | {"base_url": server.url} | keys)
        poll_station(home, settings, utc_now())
        return settings

    return poll


AMBIENT = {"temperature": 10, "humidity": 70, "pressure": 982.05, "wind_speed": 2, "rain_counter": 2.54}
METRIC = {"temperature": 7.5, "humidity": 77, "wind_speed": 2, "wind_direction": 200}


@pytest.mark.parametrize(
    ("name", "line_break", "expected"),
    [
        ("ambient-line-break", b"\n", AMBIENT),
        ("ambient-line-break", b"\r\n", AMBIENT),
        ("observer-metric", b"\n", METRIC | {"pressure": 990.1, "wind_gust": 3, "rain_counter": 1.2}),
        ("wslink", b"\n", METRIC | {"pressure": 1020.1}),
    ],
    ids=["ambient-lf", "ambient-crlf", "observer", "wslink"],
)
def test_upload(configure, home, listen, clock, stored, name, line_break, expected):
    request = (FIELD / f"{name}.http").read_bytes().replace(b"\n&", line_break + b"&")
    settings = configure(station={"source": "push", "listen": listen, "passkey": MAC})
    with push.serve(home, settings), socket.create_connection(split_address(listen), timeout=30) as console:
        console.sendall(request.replace(b"{NOW}", quote(f"{utc_now():%Y-%m-%d %H:%M:%S}").encode()))
        assert b" 200 " in console.recv(1000)
    assert [check(home, settings, utc_now()).status for check in (check_station, check_readings)] == ["ok", "ok"]
    for variable, value in expected.items():
        assert stored(variable) == pytest.approx([value], abs=0.01)


def test_tempest_rows_beside_a_warning(cloud, stored):
    cloud("tempest-status-2")
    assert stored("temperature") == pytest.approx([7.5, 7.4, 7.3])


def test_weatherlink_gauge_on_its_own_transmitter(cloud, stored):
    cloud("weatherlink-own-rain-transmitter")
    found = np.ravel([stored(name) for name in ("temperature", "wind_speed", "rain_counter")])
    assert found == pytest.approx([10, 2.24, 6.4], abs=0.01)


def test_ambient_station_with_channels_only(cloud, stored, home):
    with pytest.raises(ServiceError, match=r"ch1 at 7\.5 °C.*ch2 at 17\.8 °C.*sensor = ") as caught:
        check_station(home, cloud("ambient-channel-only"), utc_now())
    assert "batteries" not in str(caught.value)
    assert "reads 7.5 °C" in check_station(home, cloud("ambient-channel-only", sensor="1"), utc_now()).detail
    assert (stored("temperature"), stored("humidity")) == ([7.5], [77])


def test_wunderground_dead_sensor(cloud, home):
    with pytest.raises(ServiceError, match=r"-1838\.3 °C.*batteries"):
        check_station(home, cloud("wunderground-dead-sensor"), utc_now())
