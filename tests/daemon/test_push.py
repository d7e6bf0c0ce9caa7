import hashlib
import signal
import socket
import subprocess
import sys
from datetime import timedelta
from urllib.parse import urlencode

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from microcast.core.errors import ConfigError
from microcast.core.times import HOUR, utc_now
from microcast.daemon.serve import push
from microcast.ingest.stations.upload_fault import recent_fault
from microcast.ingest.stations.uploads import BadUploadError, has_key, read_upload, upload_fields
from microcast.store import spool
from microcast.store.database import reading
from microcast.store.readings import load_readings, readings_span
from tests.support.station_services import MAC

PASSKEY = hashlib.md5(MAC.encode()).hexdigest().upper()
MINUTE = timedelta(minutes=1)


@pytest.fixture
def url(configure, home, listen, clock):
    with push.serve(home, configure(station={"source": "push", "listen": listen, "passkey": MAC.lower()})):
        yield f"http://{listen}"


def upload(time, **fields):
    return {"PASSKEY": PASSKEY, "dateutc": f"{time:%Y-%m-%d %H:%M:%S}", "tempinf": "70", "tempf": "50"} | fields


def post(url, fields):
    return requests.post(f"{url}/data/report/", fields, timeout=30).status_code


def stored(home):
    spool.drain(home)
    with reading(home) as db:
        return load_readings(db)


def test_each_protocol_is_stored(url, home):
    now = utc_now()
    assert post(url, upload(now - 5 * MINUTE, humidity="--", winddir="oops")) == 200
    for minutes, path in enumerate(["/data/report/?", "/data/report/", "/data/&", "/ambient"], 1):
        query = urlencode(upload(now - minutes * MINUTE, PASSKEY=MAC))
        assert requests.get(f"{url}{path}{query}", timeout=30).status_code == 200
    fields = {"ID": "X", "PASSWORD": MAC, "dateutc": "now", "tempf": 50, "humidity": -9999}
    assert requests.get(f"{url}/weatherstation/updateweatherstation.php", fields, timeout=30).text == "success\n"
    readings = stored(home)
    assert list(readings["temperature"]) == [10] * 6
    assert recent_fault(home, now) is None


def test_what_is_refused_is_not_stored(url, home, caplog):
    assert post(url, upload(utc_now(), PASSKEY="someone-else")) == 403
    assert "passkey" in recent_fault(home, utc_now()).remedy
    assert post(url, upload(utc_now(), PASSKEY="")) == 403
    assert post(url, upload(utc_now(), PASSKEY="ü")) == 403
    assert post(url, upload(utc_now(), dateutc="yesterday")) == 400
    assert post(url, upload(utc_now(), tempf="")) == 400
    assert len(stored(home)) == 0
    assert len(caplog.records) == 3, "one line for each kind of fault"
    assert "someone-else" not in caplog.text
    assert PASSKEY not in caplog.text


def test_large_body_is_refused_before_it_is_sent(url, listen):
    with socket.create_connection(listen.split(":"), timeout=30) as console:
        console.sendall(b"POST /data/report/ HTTP/1.1\r\nContent-Length: 100000\r\n\r\n")
        assert b" 413 " in console.recv(100)


def test_rate_is_capped_and_strangers_do_not_use_it_up(configure, home, listen, monkeypatch):
    monkeypatch.setattr(push, "UPLOADS_A_MINUTE", 3)
    with push.serve(home, configure(station={"source": "push", "listen": listen, "passkey": PASSKEY})):
        assert [post(f"http://{listen}", {"PASSKEY": "no"}) for _ in range(4)] == [403, 403, 403, 429]
        assert [post(f"http://{listen}", upload(utc_now())) for _ in range(4)] == [200, 200, 200, 429]


def test_it_is_off_unless_chosen_and_needs_the_passkey(configure, home, listen):
    with (
        push.serve(home, configure(station={"listen": listen, "passkey": MAC})),
        pytest.raises(requests.ConnectionError),
    ):
        post(f"http://{listen}", upload(utc_now()))
    with (
        pytest.raises(ConfigError, match="passkey"),
        push.serve(home, configure(station={"source": "push", "listen": listen})),
    ):
        pass


def test_upload_that_cannot_be_saved_is_not_acknowledged(url, home):
    (home.state / "spool.txt").mkdir(parents=True)
    assert post(url, upload(utc_now())) == 503


def test_packet_from_the_future_is_set_aside_even_if_drained_late(url, home, clock):
    now = utc_now()
    assert [post(url, upload(now + offset)) for offset in (-MINUTE, 9 * HOUR)] == [200] * 2
    assert "console's clock" in recent_fault(home, now).remedy
    assert (post(url, upload(now)), recent_fault(home, now)) == (200, None)
    clock.shift(10 * HOUR)
    assert spool.drain(home) == 2
    with reading(home) as db:
        assert readings_span(db) == (now - MINUTE, now)


def test_clock_that_lost_power_is_reported_and_not_believed(url, home):
    assert post(url, upload(utc_now(), dateutc="2000-1-1 0:3:9")) == 200
    assert "2000-01-01T00:03:09Z" in recent_fault(home, utc_now()).cause
    assert len(stored(home)) == 0


def test_upload_is_acknowledged_while_a_shell_holds_the_database(url, home):
    stored(home)
    script = f"import duckdb; db = duckdb.connect({str(home.database)!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        assert post(url, upload(utc_now())) == 200
        shell.communicate(b"\n")
    assert len(stored(home)) == 1


KILLED_DRAIN = """
import os, signal, sys
from contextlib import contextmanager
from microcast.core.home import Home
from microcast.store import spool

@contextmanager
def dying(home, writing=spool.writing):
    with writing(home) as db:
        yield db
        if sys.argv[1] == "before":
            os.kill(os.getpid(), signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)

spool.writing = dying
spool.drain(Home.locate())
"""


@pytest.mark.parametrize(("moment", "left"), [("before", 5), ("after", 0)])
def test_drain_killed_around_its_commit_stores_each_reading_once(home, monkeypatch, moment, left):
    for minutes in range(5):
        spool.append(home, utc_now() - minutes * MINUTE, {"temperature": 10, "rain": 1}, utc_now())
    killed = subprocess.run([sys.executable, "-c", KILLED_DRAIN, moment], check=False)
    assert killed.returncode == -signal.SIGKILL
    monkeypatch.setattr(spool, "BATCH_BYTES", 200)
    assert spool.drain(home) == left
    assert list(stored(home)["rain"]) == [1] * 5


@given(st.dictionaries(st.sampled_from(["tempf", "humidity", "dateutc", "PASSKEY", "dailyrainin"]), st.text()))
def test_any_fields_are_read_back_and_give_numbers_or_a_refusal(fields):
    sent = upload_fields("/data/" + urlencode(fields), b"")
    assert sent == {name: value for name, value in fields.items() if value}
    assert not has_key(sent, MAC)
    try:
        _, values = read_upload(sent, utc_now())
    except BadUploadError:
        return
    assert all(value is None or isinstance(value, float) for value in values.values())
